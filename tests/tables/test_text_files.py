import pytest

from hrassist.errors import Refusal
from hrassist.text_files import decode

WESTERN = "id,name\n1,Zoë Muñoz\n2,Søren O’Neill\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_western_names_survive_each_encoding(encoding):
    assert decode(WESTERN.encode(encoding), "a.csv") == WESTERN


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Сотрудник имеет право на ежегодный оплачиваемый отпуск продолжительностью двадцать восемь дней.", "cp1251"),
        ("従業員は毎年二十日の有給休暇を取得することができます。申請は上司に提出してください。", "cp932"),
        (
            "Pracownik złożył wniosek o urlop, a przełożona Małgorzata Wałęsa wyraziła zgodę na dłuższą podróż.",
            "cp1250",
        ),
    ],
)
def test_other_legacy_encodings_are_detected(text, encoding):
    assert decode(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize("data", [b"%PDF-1.7 text", b"PK\x03\x04abc", bytes(range(256)) * 4, b"a\x00\x00\x00bc\x00d"])
def test_binary_files_are_refused_by_name(data):
    with pytest.raises(Refusal, match=r"^a\.txt is .*not a text file"):
        decode(data, "a.txt")

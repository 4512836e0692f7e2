import pytest

from hrassist.errors import Refusal
from hrassist.files.text_files import decode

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


@pytest.mark.parametrize("names", [["Åsa Lindström"], ["Zoë Muñoz", "María Núñez"], ["João Gonçalves", "£25"]])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_a_few_accents_at_the_end_of_a_long_file_are_kept(names, encoding):
    text = "id,name\n" + "1,Ann Lee\n" * 30_000 + "".join(f"2,{name}\n" for name in names)

    assert decode(text.encode(encoding), "a.csv") == text


def test_a_file_in_two_encodings_is_refused():
    with pytest.raises(Refusal, match="mixes UTF-8 with another encoding"):
        decode((WESTERN * 3).encode() + "3,José\n".encode("cp1252"), "a.csv")


def test_an_empty_file_is_empty_text():
    assert decode(b"", "a.txt") == ""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.text import sentences
from policies.passages import windows

passages = st.lists(
    st.sampled_from(["Leave", "is paid", ". ", "? ", "\n", "\n- ", " | ", "e.g. ", "1.5", " ", "x" * 90])
).map("".join)


def test_abbreviations_and_decimals_do_not_end_a_sentence():
    found = sentences.split("Ask Dr. Imai, e.g. By phone. It costs 1.5 days.\n- A list item")

    assert [item.text for item in found] == ["Ask Dr. Imai, e.g. By phone.", "It costs 1.5 days.", "A list item"]


@given(passages)
def test_sentences_are_verbatim_in_order_and_lose_no_word(passage):
    found = sentences.split(passage)

    assert all(passage[item.start : item.end] == item.text for item in found)
    assert [*filter(str.isalnum, "".join(item.text for item in found))] == [*filter(str.isalnum, passage)]


@given(passages)
def test_every_sentence_is_in_exactly_one_window(passage):
    spans = windows.split(passage)

    assert all(sum(start <= item.start < end for start, end in spans) == 1 for item in sentences.split(passage))


@pytest.mark.parametrize(
    ("message", "pieces"),
    [
        ("i said no. he went on; why?help", ["i said no.", "he went on;", "why?", "help"]),
        ("ask Dr. Imai, e.g. by phone\nthanks", ["ask Dr. Imai, e.g. by phone", "thanks"]),
        ("ask the dr.\nthanks", ["ask the dr.", "thanks"]),
        ("休みたい。何日ありますか？", ["休みたい。", "何日ありますか？"]),
        (" \n", []),
    ],
)
def test_a_typed_sentence_needs_no_capital(message, pieces):
    assert sentences.split_message(message) == pieces


@given(passages | st.text())
def test_cutting_a_message_loses_only_spaces(message):
    assert "".join("".join(sentences.split_message(message)).split()) == "".join(message.split())


@given(st.lists(st.sampled_from(["Leave is paid.", "Ask Dr. Imai.", "Is it 1.5 days?", "休みます。"]), min_size=1))
def test_a_paragraph_is_cut_only_after_its_sentences(written):
    text = " ".join([*written, "End"])

    assert [text[:end] for end in sentences.ends(text)] == [" ".join(written[: n + 1]) for n in range(len(written))]

from hypothesis import given
from hypothesis import strategies as st

from hrassist.text import sentences
from policies import windows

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

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.text import negation, words

NEGATING = ["not", "No", "never", "cannot", "can't", "CAN’T", "dont", "mustn't", "wasnt", "won’t", "neither", "nor"]
OTHERS = ["rent", "want", "notice", "note", "restaurant", "cantine", "nothing-else", "North", "can", "november"]


@given(st.lists(st.sampled_from(NEGATING + OTHERS)))
def test_each_negation_counts_once_however_it_is_typed(said):
    text, expected = " ".join(said), sum(word in NEGATING for word in said)

    assert negation.count(text) == negation.count(words.fold(text)) == expected


@pytest.mark.parametrize("word", ["rent", "spent", "restaurant", "equipment"])
def test_a_word_that_ends_like_a_contraction_is_none(word):
    assert negation.count(f"{word} including tax") == 0

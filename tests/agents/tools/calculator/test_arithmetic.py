import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.reasoners.builtin.prefill.sums.arithmetic import expression_in
from hrassist.text.arithmetic import Expression

SUMS = {
    "what's 15 percent of £1,280?": 192,
    "I was up all night. What is seven times 19": 133,
    "52000 plus 2.5%": 53300,
    "take 25% off 88": 66,
    "60 hrs divided by 7.5": 8,
    "split 96 between 4 people": 24,
    "two fifths of 45": 18,
    "1/12 of 2400": 200,
    "average of 3, 4 and 11.": 6,
    "(410 - 10) x 2 + 5": 805,
    "10 * 20 + 5%": 200.05,
}


@pytest.mark.parametrize("text", SUMS)
def test_spoken_arithmetic_is_read_whole(text):
    expression, is_whole = expression_in(text)
    assert (float(Expression(expression).evaluate()), is_whole) == (SUMS[text], True)


def test_a_figure_outside_the_sum_is_noticed():
    assert expression_in("4 x 30 and then the 12 from before") == ("4 * 30", False)
    assert expression_in("just 12") is None


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(" ".join(SUMS).split()), max_size=10))
def test_whatever_is_read_can_be_parsed(pieces):
    if found := expression_in(" ".join(pieces)):
        assert not Expression(found[0]).names

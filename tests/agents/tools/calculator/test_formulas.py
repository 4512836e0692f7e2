from hypothesis import given, settings
from hypothesis import strategies as st

from hrassist.text.arithmetic import Expression
from policies.models import Rule
from policies.rules import describe
from policies.rules.formulas import read_passage
from policies.rules.variables import stored

PIECES = [
    "is",
    "your annual salary",
    "hourly rate",
    "divided by",
    "times",
    "days sold",
    "20",
    "0",
    "5%",
    "1/0",
    "of",
    "$40",
    "per mile",
    "up to",
    "10 days",
    ",",
    ".",
    "(",
    ")",
    "plus",
    "two weeks' pay",
    "for each year of service",
    "matches",
    "carry over",
    "accrues",
    "a month",
    "at least",
    "half",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_whatever_is_read_is_arithmetic_over_its_own_variables(pieces):
    text = " ".join(pieces)

    for draft in read_passage(text, ["Selling leave"], [], []):
        assert draft.clause in text
        assert set(Expression(draft.term.expression).names) <= set(draft.term.variables)
        assert describe(Rule(expression=draft.term.expression, variables=stored(draft.term.variables)))

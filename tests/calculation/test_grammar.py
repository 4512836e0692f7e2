import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.arithmetic import Expression
from policies.rules import grammar


def read(sentence):
    formula = grammar.read(sentence, sentence)
    return formula and formula.expression


@pytest.mark.parametrize(
    ("sentence", "expression"),
    [
        ("The payment is your monthly salary divided by 21.75, times the days sold.", "pay / 21.75 * leave"),
        ("Payout = unused days x annual salary / 260", "leave * pay / 260"),
        ("The gift is your annual salary multiplied by 2%.", "pay * 2%"),
    ],
)
def test_products_and_quotients_are_read(sentence, expression):
    assert read(sentence) == expression


@pytest.mark.parametrize(
    "sentence",
    [
        "The payment is your salary divided by 20, times the days sold, up to 10 days.",
        "The payment is your salary divided by 20, times the days sold, plus a handling fee.",
        "The payment is your salary multiplied by the company factor.",
        "You may work from home three times a week.",
    ],
)
def test_a_clause_that_is_only_partly_understood_gives_no_formula(sentence):
    assert read(sentence) is None


@given(st.lists(st.sampled_from(["is", "salary", "divided by", "times", "days sold", "20", "%", ",", "the"])))
def test_whatever_is_read_is_valid_arithmetic(tokens):
    sentence = " ".join(tokens)

    formula = grammar.read(sentence, sentence)

    assert formula is None or set(Expression(formula.expression).names) == set(formula.variables)

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.errors import Refusal
from hrassist.text.arithmetic import Expression


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1 + 0.2", Fraction(3, 10)),
        ("1000 / 3 * 9", 3000),
        ("12.5% * 1,200", 150),
        ("min(18, 10) × 100", 1000),
        ("round(2.675, 2)", Fraction("2.68")),
        ("2^10 − 24", 1000),
    ],
)
def test_sums_are_exact(text, value):
    assert Expression(text).evaluate() == value


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "(1).real",
        "'a' * 3",
        "[1]",
        "1 if 1 else 2",
        "True",
        "1e9",
        "pay",
        "9**9**9",
        "1/0",
        "2**0.5",
        "",
        "-" * 400 + "1",
        "1+" * 300,
        "min(1,200, 5)",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(Refusal):
        Expression(text).evaluate()


def combine(left, sign, right):
    values = {"+": left[1] + right[1], "-": left[1] - right[1], "*": left[1] * right[1]}
    if sign == "/" and right[1]:
        return f"({left[0]}) / ({right[0]})", left[1] / right[1]
    sign = sign.replace("/", "+")
    return f"({left[0]}) {sign} ({right[0]})", values[sign]


sums = st.recursive(
    st.integers(0, 999).map(lambda n: (str(n), Fraction(n))),
    lambda inner: st.builds(combine, inner, st.sampled_from("+-*/"), inner),
    max_leaves=8,
)


@given(sums)
def test_the_working_shown_has_the_same_value(case):
    text, value = case

    assert Expression(text).evaluate() == value
    assert Expression(Expression(text).show({})).evaluate() == value


@given(st.text("0123456789.,+-*/^%() minx", max_size=20))
def test_any_text_gives_a_number_or_a_refusal(text):
    try:
        assert isinstance(Expression(text).evaluate(), Fraction)
    except Refusal as refusal:
        assert str(refusal)

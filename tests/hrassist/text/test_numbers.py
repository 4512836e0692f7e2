from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.text import numbers


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("12,500.00 or 12500", [12500, 12500]),
        ("4.250,75 €", [Fraction("4250.75")]),
        ("twenty-five days, then two hundred and ten", [25, 210]),
        ("two and a half times 40k", [Fraction(5, 2), 40000]),
        ("someone is often alone", []),
    ],
)
def test_figures_are_read_as_written(text, values):
    assert [figure.value for figure in numbers.find(text)] == values


@given(st.decimals(0, 10**12, places=3))
def test_a_written_figure_reads_back(value):
    assert [figure.value for figure in numbers.find(f"about {numbers.plain(value)}.")] == [value]


@pytest.mark.parametrize(
    ("value", "currency", "text"),
    [
        ("1234.505", "EUR", "1,234.51 EUR"),
        ("1234", "EUR", "1,234 EUR"),
        ("99.5", "JPY", "100 JPY"),
        ("0.5", "", "0.50"),
    ],
)
def test_money_is_rounded_half_up_to_its_currency(value, currency, text):
    assert numbers.money(Fraction(value), currency) == text

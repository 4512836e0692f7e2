from contextlib import suppress
from datetime import date
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from hrassist.files.tables import currencies, dates, numbers
from hrassist.files.tables.cells import BadValue


@pytest.mark.parametrize(
    "cell",
    [
        *("2014-11-09", "2014-11-09T00:00:00+01:00", "20141109", "09.11.2014", "9/11/14", "9/11/2014 12:00:00 AM"),
        *("09-Nov-14", "November 9th, 2014", "Sunday, 9 November 2014", "9 de noviembre de 2014", "41952"),
    ],
)
def test_dates_are_read_as_written(cell):
    assert dates.parse(cell, "dmy") == date(2014, 11, 9)


@pytest.mark.parametrize("cell", ["31/02/2020", "2020", "March 2020", "soon", "2020-13-01", "1 Smarch 2020"])
def test_a_partial_or_impossible_date_is_not_completed(cell):
    with pytest.raises(BadValue):
        dates.parse(cell, "dmy")


@given(
    st.dates(date(1900, 1, 1), date(2200, 1, 1)),
    st.sampled_from([("%d/%m/%Y", "dmy"), ("%m/%d/%Y", "mdy"), ("%Y-%m-%d", "mdy"), ("%d %b %Y", "mdy")]),
)
def test_any_date_reads_back_and_never_suggests_the_wrong_order(day, form):
    pattern, order = form
    assert dates.parse(day.strftime(pattern), order) == day
    assert dates.order_clue(day.strftime(pattern)) in ("", "?", order)


@pytest.mark.parametrize(
    ("cell", "mark", "value", "label"),
    [
        ("4.250,75 €", ",", "4250.75", "€"),
        ("$1,200", ".", "1200", "$"),
        ("CHF 1’234’567.50", ".", "1234567.5", "CHF"),
        ("($12.50)", ".", "-12.5", "$"),
        ("12.50-", ".", "-12.5", ""),
        ("Rs.500", ".", "500", "Rs."),
        ("1.200,-", ",", "1200", ""),
        (".5", ".", "0.5", ""),
        ("１２．５", ".", "12.5", ""),
    ],
)
def test_numbers_keep_their_sign_and_label(cell, mark, value, label):
    assert numbers.parse(cell, mark) == (Decimal(value), label)


@pytest.mark.parametrize("cell", ["1,23", "1.2.3", "10-12", "12:30", "inf", "#DIV/0!", "--3"])
def test_malformed_numbers_are_refused(cell):
    with pytest.raises(BadValue):
        numbers.parse(cell, ".")


@given(
    st.decimals(-(10**9), 10**9, places=2),
    st.sampled_from([("en_US", "."), ("de_DE", ","), ("fr_FR", ","), ("en_IN", "."), ("sv_SE", ",")]),
)
def test_any_amount_reads_back_from_any_locale(value, form):
    locale, mark = form
    cell = format_decimal(value, locale=locale)
    assert numbers.parse(cell, mark).value == value
    assert numbers.mark_clue(cell) in ("", mark, "?.", "?,")


@given(st.text("0123456789.,-/ ()eE$T:٣²Mar", max_size=14))
def test_any_text_is_a_value_or_a_bad_value(cell):
    with suppress(BadValue):
        assert numbers.fitted(numbers.parse(cell, ".").value, 15, 4).is_finite()
    with suppress(BadValue):
        assert dates.parse(cell, "dmy").year >= 1900


@pytest.mark.parametrize(
    ("written", "fallback", "expected"),
    [
        (("€", "EUR"), "USD", ("EUR", False)),
        (("$",), "CAD", ("CAD", False)),
        (("$",), "EUR", ("USD", True)),
        (("",), "GBP", ("GBP", False)),
    ],
)
def test_the_file_names_the_currency_before_the_option_does(written, fallback, expected):
    assert currencies.resolve(written, fallback) == expected


def test_currencies_that_disagree_are_refused():
    with pytest.raises(BadValue, match="two currencies"):
        currencies.resolve(("$", "EUR"), "")

"""Which fields are pay, and what period a figure could be the pay for."""

import re
from decimal import Decimal

from hrassist.employees.fields import Field, Kind

PAY_WORDS = re.compile(r"\b(?:pay|salary|wages?|bonus|commission|compensation|earnings|ctc|hourly rate)\b")

# The order of size of a month's pay. It only rules periods out, and never enters a sum.
_USUAL_MONTH = {
    code: amount
    for amount, codes in {
        3_000: "EUR GBP",
        4_000: "USD CAD NZD SGD BRL MYR",
        6_000: "AUD CHF PLN RON",
        12_000: "AED SAR ILS CNY MXN",
        25_000: "HKD ZAR PHP THB",
        40_000: "SEK NOK DKK CZK INR TWD",
        350_000: "JPY HUF",
        5_000_000: "KRW IDR",
    }.items()
    for code in codes.split()
}
_LOWEST_USUAL_MONTH = 1_600
_MONTHS = {"week": 12 / 52, "fortnight": 12 / 26, "half_month": 0.5, "month": 1, "year": 12}
_SPREAD = 8


def could_be_hourly(amount: Decimal, currency: str) -> bool:
    return amount < _USUAL_MONTH.get(currency, _LOWEST_USUAL_MONTH) / 16


def is_absurd(amount: Decimal, currency: str, period: str) -> bool:
    """Whether the figure is far more likely the pay for another period: 23 USD a year, or 82,000 USD a month."""
    if period not in _MONTHS:
        return False
    monthly, usual = float(amount) / _MONTHS[period], _USUAL_MONTH.get(currency)
    is_too_high = usual is not None and period != "year" and monthly > usual * _SPREAD
    return is_too_high or monthly < (usual or _LOWEST_USUAL_MONTH) / _SPREAD


def is_pay(field: Field) -> bool:
    """The pay field, and a company's own figures beside it, such as a bonus."""
    is_figure = field.is_company_column and field.kind == Kind.NUMBER
    return field.kind == Kind.MONEY or (is_figure and bool(PAY_WORDS.search(field.label.lower().replace("_", " "))))

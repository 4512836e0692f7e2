"""How units, currencies and the occasions for a payment are written, in clauses and in questions alike."""

import re
from fractions import Fraction

from hrassist.files.tables import currencies
from hrassist.text import calendar_names

UNIT = r"(?:hours?|hrs?|days?|nights?|weeks?|wks?|months?|years?|yrs?|miles?|kilomet(?:re|er)s?|kms?|shifts?)"
PERCENT = r"(?:%|percent\b|per cent\b|pct\b)"
_CODES = "usd|eur|gbp|cad|aud|nzd|sgd|hkd|inr|php|chf|jpy|zar|aed|myr|sek|nok|dkk|pln|mxn|brl"
SIGN = rf"(?:(?:\b(?:us|au?|ca?|nz|s|hk))?\$|[€£₱₹¥]|\b(?:{_CODES}|rs\.?)(?![a-z]))"
CURRENCY_AFTER = rf"(?:(?:{_CODES}|dollars?|bucks|euros?|pounds?|quid|pesos?|rupees?)\b|[€$£])"
_SPOKEN = {"dollar": "$", "buck": "$", "euro": "€", "pound": "£", "quid": "£", "peso": "peso", "rupee": "rs", "r": "rs"}
_SHORT = {"h": "hour", "hr": "hour", "wk": "week", "yr": "year", "km": "kilometre", "kilometer": "kilometre"}
# Only conversions that hold everywhere: hours and working days in a year differ by company.
TIMES_A_YEAR = {"year": 1, "month": 12, "half_month": 24, "fortnight": 26, "week": 52}

# "May" is more often the verb, unless a day stands before it.
_MONTH = rf"(?!may\b){calendar_names.MONTH}"
# Digits that name a plan, a date or a time of day.
NOT_A_FIGURE = re.compile(
    r"\b40[13] ?\(?[kb]\b\)?|\b457\(b\)|\b1[34]th\b(?<!/1[34]th)|\bq[1-4]\b"
    r"|\b\d{1,2}(?::\d\d)? ?[ap]\.?m\b\.?|\b\d{1,2}:\d\d\b"
    rf"|\b\d{{1,2}}(?:st|nd|rd|th)? (?:of )?{calendar_names.MONTH}(?:,? 20\d\d)?"
    rf"|\b{_MONTH} \d{{1,2}}(?:st|nd|rd|th)?\b(?![.,]\d| ?(?:{UNIT}|%))(?:,? 20\d\d)?"
    rf"|(?<=\bin )20\d\d\b(?! ?{UNIT})|\b{_MONTH} 20\d\d\b",
    re.IGNORECASE,
)

SELLING = re.compile(
    r"\b(?:sell\w*|sold|sale|encash\w*|cash(?:ed|ing|es)?[- ](?:\w+ )?(?:out|in)|cashout|buy[- ]?back|monetis\w+"
    r"|monetiz\w+|commut(?:ed|ation)|(?:in)?to cash|cash (?:conversion|equivalent))\b",
    re.IGNORECASE,
)
PAYING_OUT = re.compile(r"\b(?:pa(?:y|id|ying)[- ]?out|untaken|unused)\b", re.IGNORECASE)

_COUNTED = re.compile(r"\b(?:how many (?:[a-z]+ ){0,3}?|(?<!think )in (?:working )?)(hours|hrs|days|weeks|months)\b")
_PRICED = re.compile(r"(?<!\d )\b(?:dollar|euro|pound|peso|rupee)s?\b")
_EACH = re.compile(r"\b(?:per|an?|each) (hour|hr|day|week|month|year|yr|mile|km|kilomet(?:re|er))\b")
_EVERY = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "annually": "year"}


def wanted(question: str) -> str:
    """The unit that a question names for its result: "money", a plural such as "days", or nothing."""
    found = max(_COUNTED.finditer(question.lower()), key=lambda match: match[0].startswith("how"), default=None)
    return plural(found[1]) if found else "money" if _PRICED.search(question.lower()) else ""


def each(question: str) -> str:
    """The stretch in "per day" or "monthly", in the singular."""
    if found := _EACH.search(question.lower()):
        return plural(found[1]).removesuffix("s")
    return next((_EVERY[word] for word in re.findall(r"[a-z]+", question.lower()) if word in _EVERY), "")


def plural(unit: str) -> str:
    single = unit.lower().removesuffix("s")
    return _SHORT.get(single, single) + "s"


def currency(written: str) -> str:
    """The sign or code as a rule stores it."""
    key = written.lower().rstrip(".")
    return _SPOKEN.get(key.removesuffix("s"), key).upper()


def currencies_in(text: str) -> set[str]:
    return set(map(currency, re.findall(f"{SIGN}|{CURRENCY_AFTER}", text.lower())))


def currency_code(written: str, usual: str) -> str:
    """A sign that several currencies share is taken as the usual one, where that uses it."""
    if written == "PESO":
        return usual if usual in ("PHP", "MXN", "ARS", "CLP", "COP") else "PHP"
    if written == "RS" and usual not in ("PKR", "LKR", "NPR", "MUR"):
        return "INR"
    return currencies.resolve((written,), usual)[0] if currencies.is_currency(written) else written


def scaled(factor: Fraction) -> str:
    """The steps that multiply by a factor, as the working shows them."""
    return "".join(
        f" {sign} {count}" for sign, count in (("×", factor.numerator), ("÷", factor.denominator)) if count != 1
    )

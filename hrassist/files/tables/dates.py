"""Dates as exports write them. A time of day and its offset are dropped: the date is the one written."""

import re
from datetime import date, timedelta
from functools import cache, lru_cache

from hrassist.files.tables.cells import BadValue
from hrassist.files.tables.headers import fold
from hrassist.text.calendar_names import month_names, weekday_names

_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl")
_TIME = re.compile(
    r"(?:T|,? )\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\s?(?:[AP]M)?\s?(?:Z|UTC|GMT)?(?:[+-]\d\d(?::?\d\d)?)?$", re.IGNORECASE
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[.日]?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/. ] ?(\d\d?)[-/. ] ?(\d{4}|\d\d)")
_SERIAL = re.compile(r"([1-6]\d{4})(?:[.,]\d+)?")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_ZERO = re.compile(r"[0\-/. :]+")
_MAX_CHARACTERS = 60
_YEARS_AHEAD = 10


def is_zero(cell: str) -> bool:
    """Whether the cell is a date of zeros, which is how SAP and MySQL write a missing one."""
    return bool(_ZERO.fullmatch(cell))


def order_in(header: str) -> str:
    """The order that a header such as "Start (DD/MM/YYYY)" states."""
    stated = re.search(r"(dd\W?mm|mm\W?dd)\W?yy", header.lower())
    return {"d": "dmy", "m": "mdy"}[stated[1][0]] if stated else ""


@lru_cache(maxsize=32768)
def order_clue(cell: str) -> str:
    """The order that the cell proves, "?" if it reads two ways, or nothing."""
    match = _YEAR_LAST.fullmatch(_TIME.sub("", cell[:_MAX_CHARACTERS]))
    if not match:
        return ""
    first, second = int(match[1]), int(match[2])
    if first == second or not 1 <= min(first, second) <= 12 or max(first, second) > 31:
        return ""
    return "dmy" if first > 12 else "mdy" if second > 12 else "?"


@lru_cache(maxsize=32768)
def parse(cell: str, order: str) -> date:
    text = _TIME.sub("", cell) if len(cell) <= _MAX_CHARACTERS else ""
    try:
        if match := _YEAR_FIRST.fullmatch(text):
            year, month, day = (part for part in match.groups() if part)
        elif match := _YEAR_LAST.fullmatch(text):
            day, month, year = match.groups() if order == "dmy" else (match[2], match[1], match[3])
        elif match := _SERIAL.fullmatch(text):
            return _SPREADSHEET_EPOCH + timedelta(days=int(match[1]))
        else:
            year, month, day = _with_month_name(text)
        return date(_full_year(year), int(month), int(day))
    except ValueError:
        raise BadValue("is not a date") from None


def is_date(cell: str) -> bool:
    """Whether the cell is a date even without a header that says so, which digits alone are not."""
    if cell.isdigit() or _SERIAL.fullmatch(cell):
        return False
    try:
        parse(cell, "mdy" if order_clue(cell) == "mdy" else "dmy")
    except BadValue:
        return False
    return True


def _full_year(digits: str) -> int:
    year = int(digits)
    if len(digits) == 2:
        return 2000 + year if 2000 + year <= date.today().year + _YEARS_AHEAD else 1900 + year
    if year < 1900:
        raise ValueError(digits)
    return year


def _with_month_name(text: str) -> tuple[str, str, str]:
    months, ignored = _names()
    (month,) = [months.get(word, 0) for word in re.findall(r"[^\W\d]+", fold(text)) if word not in ignored]
    first, second = re.findall(r"\d+", text)
    return (first, str(month), second) if len(first) == 4 else (second, str(month), first)


@cache
def _names() -> tuple[dict[str, int], set[str]]:
    months, ignored = {"sept": 9, "mrz": 3}, {"st", "nd", "rd", "th", "er", "of", "de"}
    for language in _LANGUAGES:
        for width in ("wide", "abbreviated"):
            months |= {fold(name).rstrip("."): n for n, name in month_names(language, width).items()}
            ignored |= {fold(name).rstrip(".") for name in weekday_names(language, width).values()}
    return months, ignored - months.keys()

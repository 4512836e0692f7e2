"""The names of months and weekdays. Months count from 1, and weekdays from 0 for Monday."""

from collections.abc import Iterable
from functools import cache
from typing import Literal

from babel.dates import get_day_names, get_month_names

from hrassist.text.words import unaccented

Width = Literal["wide", "abbreviated"]

LANGUAGES = ("en", "de", "es", "fil", "fr", "it", "nl", "pt")


def month_names(language: str, width: Width = "wide") -> dict[int, str]:
    return dict(get_month_names(width, locale=language))


def weekday_names(language: str, width: Width = "wide") -> dict[int, str]:
    return dict(sorted(get_day_names(width, locale=language).items()))


def _any_of(names: Iterable[str]) -> str:
    return f"(?:{'|'.join(names)})"


MONTHS, WEEKDAYS = month_names("en"), weekday_names("en")
_SHORT_MONTHS = {"Sept": 9} | {name[:3]: number for number, name in MONTHS.items()}
_WEEKDAY_NUMBERS = {name[:3].lower(): number for number, name in WEEKDAYS.items()}

# Patterns for the English names. They are capitalised, so most readers compile them with re.IGNORECASE.
MONTH = rf"{_any_of([*MONTHS.values(), *_SHORT_MONTHS])}\b"
FULL_WEEKDAY = _any_of(WEEKDAYS.values())
MONDAY_TO_FRIDAY = _any_of([*(WEEKDAYS[number] for number in range(5)), "Mon|Tues?|Weds?|Thu(?:rs?)?|Fri"])
# In lower case, "sat" and "sun" are other words.
WEEKDAY = _any_of([FULL_WEEKDAY, MONDAY_TO_FRIDAY, "(?-i:Sat|Sun)"])


def month_number(word: str) -> int | None:
    """The month that a word names: in full in any of LANGUAGES, or shortened in English."""
    return _month_numbers().get(unaccented(word))


def weekday_number(name: str) -> int:
    """The number of a name that WEEKDAY matched."""
    return _WEEKDAY_NUMBERS[name[:3].lower()]


@cache
def _month_numbers() -> dict[str, int]:
    full = {name: number for language in LANGUAGES for number, name in month_names(language).items()}
    return {unaccented(name): number for name, number in (_SHORT_MONTHS | full).items()}

"""Reads the words of a span as a period."""

import re
from datetime import date

from django.utils import timezone

from hrassist.text import calendar_names, periods, words
from hrassist.text.periods import Period, Prefer

SHORT_FORMS = {"yr": "year", "mth": "month", "mo": "month", "qtr": "quarter", "wk": "week"}
THE_UNIT = re.compile(
    r"\b(?:the (last |whole |full )?|whole )(week|month|quarter|year)\b(?! (?:\d|to|before|after))", re.I
)
NAMES_YEAR = re.compile(r"\d{4}|year", re.I)


def period(said: str, prefer: Prefer = "past", year: int | None = None) -> Period | None:
    """None unless the words are exactly one period. A month or a quarter that names no year is in `year`."""
    text = words.LETTERS.sub(lambda word: _in_english(word[0]), words.POSSESSIVE.sub("", said))
    text = THE_UNIT.sub(lambda unit: f"{'past' if unit[1] == 'last ' else 'this'} {unit[2]}", text)
    today = timezone.localdate()
    # The reader has said that this is a time, so a bare "may" is one.
    found = periods.find(f"in {text}", today, prefer=prefer)
    if len(found) == 1 and year and not NAMES_YEAR.search(text):
        dated = periods.find(f"in {found[0].label} {year}", today, prefer=prefer)
        found = dated if len(dated) == 1 else found
    return found[0] if len(found) == 1 else None


def several(spans: list[str], year: int | None = None) -> list[Period | None]:
    """ "Q1 vs Q2 2024" are in one year, and the "last" of "this month vs last" is a month."""
    found = [period(said) for said in spans]
    years = {item.first.year for item in found if item and NAMES_YEAR.search(item.label) and item.first != date.min}
    year = years.pop() if len(years) == 1 else None if years else year
    for at, said in enumerate(spans):
        moved = period(said, year=year) or period(f"{said} {spans[at - 1].split()[-1]}" if at else "")
        if moved and all(other is None or other[:2] != moved[:2] for other in found):
            found[at] = moved
    return found


def _in_english(word: str) -> str:
    month = calendar_names.month_number(word)
    return calendar_names.MONTHS[month] if month else SHORT_FORMS.get(word.lower(), word)

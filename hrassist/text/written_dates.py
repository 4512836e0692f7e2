"""Reads a date as it is written: 2027-03-25, 25/03/2027, 25th of March, March 25.

It does not know what day it is. `periods` and `when` build on these patterns, and supply a missing year.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from hrassist.text import calendar_names

ORDINAL_ENDING = r"(?:st|nd|rd|th)"
_GAP = r"\s{1,3}"

# Patterns whose matches `read` understands. A reader may append a group named `year`.
DAY = rf"(?P<day>\d\d?)(?P<ending>{ORDINAL_ENDING})?"
MONTH = rf"(?P<month>{calendar_names.MONTH})"
YEAR_FIRST = r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)"
DAY_FIRST = rf"{DAY}\.?\s{{0,3}}(?:of{_GAP})?{MONTH}"
MONTH_FIRST = rf"{MONTH}\.?{_GAP}(?:the{_GAP})?{DAY}\b"
_TWO_NUMBERS = r"(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark)"
YEAR_LAST = rf"{_TWO_NUMBERS}(?P<year>\d{{4}})"
WITH_SLASH = r"(?P<one>\d\d?)(?P<mark>/)(?P<other>\d\d?)(?:/(?P<year>\d\d))?"

ISO = re.compile(r"\b(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)\b")
_YEAR = rf"(?:,?{_GAP}(?P<year>\d{{4}}))?"
_FORMS = [
    re.compile(rf"(?<!\w)(?a:{form})(?!\w)", re.IGNORECASE)
    for form in (YEAR_FIRST, YEAR_LAST, rf"{_TWO_NUMBERS}(?P<year>\d\d)", DAY_FIRST + _YEAR, MONTH_FIRST + _YEAR)
]
_LEAP_YEAR = 2000


@dataclass(frozen=True)
class WrittenDate:
    """The numbers as they were written, which may name no real day: 31 June."""

    start: int
    end: int
    year: int | None
    month: int
    day: int
    # 03/04 may also be read with day and month swapped.
    is_ambiguous: bool = False

    def readings(self) -> Iterator[tuple[int, int]]:
        """Each month and day that it may mean, of those that exist."""
        for month, day in [(self.month, self.day), (self.day, self.month)][: 1 + self.is_ambiguous]:
            with suppress(ValueError):
                date(_LEAP_YEAR if self.year is None else self.year, month, day)
                yield month, day


def find(text: str) -> list[WrittenDate]:
    """In order. Where two overlap, the one that starts first wins, and then the longer."""
    matches = [match for form in _FORMS for match in form.finditer(text)]
    found: list[WrittenDate] = []
    for match in sorted(matches, key=lambda match: (match.start(), -match.end())):
        if not found or match.start() >= found[-1].end:
            found.append(read(match))
    return found


def read(match: re.Match[str]) -> WrittenDate:
    """A year of two digits is in this century."""
    parts = match.groupdict()
    year = int(parts["year"]) + 2000 * (len(parts["year"]) == 2) if parts.get("year") else None
    if parts.get("month"):
        month = calendar_names.month_number(parts["month"]) or int(parts["month"])
        return WrittenDate(*match.span(), year, month, int(parts["day"]))
    one, other = int(parts["one"]), int(parts["other"])
    month, day = (one, other) if other > 12 else (other, one)
    # With full stops the day comes first.
    is_ambiguous = parts["mark"] != "." and one != other and max(one, other) <= 12
    return WrittenDate(*match.span(), year, month, day, is_ambiguous)

"""The periods of a spending question, where one year or one unit is often said for several."""

import re
from datetime import date

from hrassist.text import calendar_names, periods
from hrassist.text.periods import Period

UNIT = "week|month|quarter|year"
ELIDED = re.compile(
    rf"\b((?:this|last) ({UNIT}),? (?:vs\.?|versus|than|or|and|against|to|with|compared? (?:to|with)) (?:this|last))"
    rf"\b(?! (?:{UNIT}))",
    re.IGNORECASE,
)
SHORTHAND = {r"\b(this|last) yr\b": r"\1 year", r"\b(this|last) (?:mth|mo)\b": r"\1 month"}
SHORTHAND |= {r"\b(this|last) qtr\b": r"\1 quarter", r"\bquarter ([1-4])\b": r"Q\1"}
SHORTHAND |= {r"\b(?:for|over|during) the (?:whole |full |entire )?year\b(?! \d| to| before)": "this year"}
SHORTHAND |= {r"\b(in|over|during|for) the last (week|month|year)\b": r"\1 the past \2"}
BARE_MONTH = re.compile(rf"\b(?!may (?:i|we|you|be|have)\b){calendar_names.MONTH}(?!['’])", re.IGNORECASE)
NAMES_YEAR = re.compile(r"\d{4}|year", re.IGNORECASE)
RELATIVE = re.compile(r"\b(?:this|last|past|previous|current|next|today|yesterday|[yqm]td|date|since)\b", re.IGNORECASE)


def spelled_out(text: str) -> str:
    for pattern, replacement in SHORTHAND.items():
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return ELIDED.sub(r"\1 \2", text)


def find(text: str, today: date, people: list[tuple[int, int]]) -> list[Period]:
    """Here a bare "june" is a month, unless it is within one of the spans that name `people`."""
    found = periods.find(text, today, prefer="past")
    for month in BARE_MONTH.finditer(text):
        spans = [*people, *((period.start, period.end) for period in found)]
        if not any(start <= month.start() < end for start, end in spans):
            rest = periods.find(f"in {text[month.start() :]}", today, prefer="past")
            shift = month.start() - len("in ")
            found += [period._replace(start=period.start + shift, end=period.end + shift) for period in rest[:1]]
    return sorted(found, key=lambda period: period.start)


def stated_year(found: list[Period]) -> int | None:
    years = {period.first.year for period in found if NAMES_YEAR.search(period.label) and period.first != date.min}
    return years.pop() if len(years) == 1 else None


def in_year(found: list[Period], year: int | None, today: date) -> list[Period]:
    """ "Q1 vs Q2 2024" and "in 2024, in March" are in one year; "Q1 vs Q1 last year" is not."""
    if year is None:
        return found
    moved = []
    for period in found:
        if not NAMES_YEAR.search(period.label) and not RELATIVE.search(period.label):
            again = periods.find(f"in {period.label} {year}", today, prefer="past")
            if len(again) == 1 and all(again[0][:2] != other[:2] for other in found):
                period = period._replace(first=again[0].first, last=again[0].last)
        moved.append(period)
    has_part = any(not NAMES_YEAR.search(period.label) and not RELATIVE.search(period.label) for period in found)
    return [period for period in moved if not (has_part and period[:2] == (date(year, 1, 1), date(year, 12, 31)))]

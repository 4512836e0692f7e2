"""Finds the periods that an English sentence names: "last quarter", "since 3 March", "between May and July 2026".

Quarters and halves are the calendar's, and weeks begin on Monday. A date that reads two ways (03/04/2026) is skipped.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

from dateutil.relativedelta import relativedelta

from hrassist.text import calendar_names, numbers, written_dates
from hrassist.text.written_dates import ORDINAL_ENDING

Prefer = Literal["past", "future"]
Days = tuple[date, date]


class Period(NamedTuple):
    """Both days are included; an open end is `date.min` or `date.max`. `label` is `text[start:end]`."""

    first: date
    last: date
    label: str
    start: int
    end: int


DAY = timedelta(days=1)
# With no word such as "in" before it, a number further than this from the present year is an amount.
NEARBY_YEARS = 10

_ALSO_PEOPLE = {"april", "may", "june", "august"}
_FIRST_TO_FOURTH = "|".join([*list(numbers.ORDINALS)[:4], f"[1-4]{ORDINAL_ENDING}"])
_STEPS = {"this": 0, "current": 0, "last": -1, "previous": -1, "next": 1, "coming": 1}
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}

_S = r"\s{1,3}"
_STEP = "|".join(_STEPS)
_NOT_AMOUNT = (
    rf"(?![.,]\d)(?!(?:\s?(?:and|to|-|–)\s?\d{{1,9}})?\s?(?:[%$€£¥₱₹]|(?:dollars?|euros?|pounds?|pesos?|rupees?|yen"
    rf"|francs?|bucks|usd|eur|gbp|php|inr|chf|cad|aud|hours?|hrs|days?|miles?|km|words|points|percent|(?:a|per){_S}"
    r"(?:day|week|month|year))\b))"
)
_YEAR = rf"(?P<year>(?:19|20)\d\d)\b{_NOT_AMOUNT}"
_OF_YEAR = rf"(?:,?{_S}(?:of{_S})?(?:{_YEAR}|(?P<year_step>{_STEP}){_S}year))"
_MONTH = written_dates.MONTH
_DAY = rf"{written_dates.DAY}\b"
_COUNT = rf"(?P<count>[1-9]\d{{0,3}}|(?!zero){numbers.IN_WORDS})"

_CUE = re.compile(rf"\b(?:in|on|during|since|before|after|until|till|from|between|year|starting){_S}$", re.I)
_WEAK_CUE = re.compile(rf"\b(?:for|of|by|through|early|late|mid){_S}$", re.I)
_MONEY = re.compile(r"(?:[$€£¥₱₹#]|\b(?:usd|eur|gbp|php|inr|chf|cad|aud|rs|room|form|id))\s?$", re.I)
_LEAD = re.compile(
    rf"\b(since|before|after|until|till|between|from|starting(?:{_S}(?:from|in|on))?){_S}(?:the{_S})?$", re.I
)
_JOIN = re.compile(rf"{_S}(and|to|until|till|through){_S}(?:the{_S})?|\s?[-–]\s?", re.I)
_ONWARDS = re.compile(rf"{_S}onwards?\b", re.I)


@dataclass(frozen=True)
class _Mention:
    """Either `days`, or for a mention without a year, the days it would mean `in_year`."""

    start: int
    end: int
    days: Days | None = None
    in_year: Callable[[int], Days] | None = None
    # False for "May" or "2000" with nothing around it to show that a time is meant.
    sure: bool = True

    def near(self, day: date, prefer: Prefer) -> Days | None:
        if self.in_year is None:
            return self.days
        # Nine years always hold a 29 February.
        for offset in range(9):
            with suppress(ValueError):
                first, last = self.in_year(day.year + (offset if prefer == "future" else -offset))
                if last >= day if prefer == "future" else first <= day:
                    return first, last
        return None


def find(text: str, today: date, *, prefer: Prefer) -> list[Period]:
    """In order, without overlaps. `prefer` says which March "in March" is, unless it is March now."""
    mentions, periods, index = _mentions(text, today), list[Period](), 0
    while index < len(mentions):
        mention, following = mentions[index], mentions[index + 1 : index + 2]
        lead = _LEAD.search(text, max(mention.start - 30, periods[-1].end if periods else 0), mention.start)
        word = lead[1].lower().split()[0] if lead else ""
        start, end, days = mention.start, mention.end, None
        if following and (days := _range(text, word, mention, following[0], today, prefer)):
            start, end = lead.start() if lead and word in ("between", "from") else start, following[0].end
            index += 1
        elif mention.sure and (days := mention.near(today, "past" if word == "since" else prefer)):
            onwards = _ONWARDS.match(text, end)
            # "Expenses from March" are March's; a rule "from March" goes on.
            goes_on = word == "from" and (prefer == "future" or days[0] > today)
            if opened := _open_ended("starting" if onwards or goes_on else word, days, today):
                start, end, days = lead.start() if lead else start, onwards.end() if onwards else end, opened
        if days:
            periods.append(Period(*days, text[start:end], start, end))
        index += 1
    return periods


def _open_ended(word: str, days: Days, today: date) -> Days | None:
    first, last = days
    return {
        "since": (first, today if first <= today else date.max),
        "before": (date.min, first - DAY),
        "after": (last + DAY, date.max),
        "until": (date.min, last),
        "till": (date.min, last),
        "starting": (first, date.max),
    }.get(word)


def _range(text: str, word: str, one: _Mention, other: _Mention, today: date, prefer: Prefer) -> Days | None:
    join = _JOIN.fullmatch(text, one.end, other.start)
    if not join or ((join[1] or "").lower() == "and" and word != "between") or not (one.sure or other.sure):
        return None
    opening = one.near(other.days[1], "past") if other.days else one.near(today, prefer)
    closing = opening and other.near(opening[0], "future")
    return (min(opening[0], closing[0]), max(opening[1], closing[1])) if opening and closing else None


def _mentions(text: str, today: date) -> list[_Mention]:
    """Where two readings overlap, the one that starts first wins, and then the longer."""
    kept: list[_Mention] = []
    for mention in sorted(_candidates(text, today), key=lambda each: (each.start, -each.end)):
        if not kept or mention.start >= kept[-1].end:
            kept.append(mention)
    return kept


def _candidates(text: str, today: date) -> Iterator[_Mention]:
    for pattern, read in _GRAMMAR:
        for match in pattern.finditer(text):
            try:
                mention = read(match, today)
            except (ValueError, OverflowError):
                # It still takes up its words, so that "31 June 2026" is not read as June.
                mention = _Mention(*match.span())
            if mention:
                yield mention


def _months(year: int, month: int, count: int) -> Days:
    first = date(year, month, 1)
    return first, first + relativedelta(months=count) - DAY


def _follows(cue: re.Pattern[str], match: re.Match[str]) -> bool:
    return cue.search(match.string, max(match.start() - 15, 0), match.start()) is not None


def _with_year(match: re.Match[str], today: date, in_year: Callable[[int], Days], sure: bool = True) -> _Mention:
    parts = match.groupdict()
    if parts.get("year"):
        return _Mention(*match.span(), in_year(int(parts["year"])))
    if parts.get("year_step"):
        return _Mention(*match.span(), in_year(today.year + _STEPS[parts["year_step"].lower()]))
    return _Mention(*match.span(), in_year=in_year, sure=sure)


def _month_number(match: re.Match[str]) -> int:
    return calendar_names.month_number(match["month"]) or 0


def _date_in_digits(match: re.Match[str], today: date) -> _Mention | None:
    written = written_dates.read(match)
    if written.year not in range(1900, 2100):
        return None
    day = date(int(match["year"]), written.month, written.day)
    return _Mention(*match.span(), None if written.is_ambiguous else (day, day))


def _date_with_month_name(match: re.Match[str], today: date) -> _Mention:
    written = written_dates.read(match)
    month, day = written.month, written.day
    sure = match["month"] != "may" or bool(match["ending"]) or _follows(_CUE, match)
    return _with_year(match, today, lambda year: (date(year, month, day), date(year, month, day)), sure)


def _days_of_month(match: re.Match[str], today: date) -> _Mention:
    month, (first, last) = _month_number(match), sorted((int(match["first"]), int(match["day"])))
    return _with_year(match, today, lambda year: (date(year, month, first), date(year, month, last)))


def _month(match: re.Match[str], today: date) -> _Mention:
    month, name = _month_number(match), match["month"].lower()
    plain = name == calendar_names.MONTHS[month].lower() and name not in _ALSO_PEOPLE and match["month"] != "march"
    sure = plain or _follows(_CUE, match) or _follows(_WEAK_CUE, match)
    return _with_year(match, today, lambda year: _months(year, month, 1), sure)


def _stepped_month(match: re.Match[str], today: date) -> _Mention | None:
    month, step = _month_number(match), _STEPS[match["step"].lower()]
    if match["month"] == "may" and step == 0:
        return None
    passed = (month - today.month) * step <= 0
    return _Mention(*match.span(), _months(today.year + step * passed, month, 1))


def _part_of_year(match: re.Match[str], today: date) -> _Mention:
    length = 3 if match["part"][0] in "qQ" else 6
    number = numbers.ORDINALS.get(match["number"].lower()) or int(match["number"][0])
    return _with_year(match, today, lambda year: _months(year, (number - 1) * length + 1, length))


def _year(match: re.Match[str], today: date) -> _Mention | None:
    if _follows(_MONEY, match):
        return None
    year = int(match["year"])
    sure = abs(year - today.year) <= NEARBY_YEARS or _follows(_CUE, match)
    return _Mention(*match.span(), _months(year, 1, 12), sure=sure)


def _calendar_unit(unit: str, step: int, today: date) -> Days:
    if unit == "week":
        monday = today + timedelta(days=7 * step - today.weekday())
        return monday, monday + 6 * DAY
    length = _MONTHS_IN[unit]
    first = date(today.year, (today.month - 1) // length * length + 1, 1) + relativedelta(months=step * length)
    return _months(first.year, first.month, length)


def _stepped_unit(match: re.Match[str], today: date) -> _Mention:
    return _Mention(*match.span(), _calendar_unit(match["unit"].lower(), _STEPS[match["step"].lower()], today))


def _to_date(match: re.Match[str], today: date) -> _Mention:
    unit = {"y": "year", "q": "quarter", "m": "month"}[match[0][0].lower()]
    return _Mention(*match.span(), (_calendar_unit(unit, 0, today)[0], today))


def _rolling(match: re.Match[str], today: date) -> _Mention:
    count, unit = int(numbers.value_of(match.groupdict().get("count") or "")), match["unit"].lower()
    days = {"day": 1, "week": 7}.get(unit, 0)
    length = relativedelta(days=count * days, months=count * _MONTHS_IN.get(unit, 0))
    if match["step"].lower() in ("next", "coming"):
        return _Mention(*match.span(), (today, today + length - DAY))
    return _Mention(*match.span(), (today - length + DAY, today))


def _named_day(match: re.Match[str], today: date) -> _Mention:
    day = today + DAY * (("yesterday", "today", "tomorrow").index(match[0].lower()) - 1)
    return _Mention(*match.span(), (day, day))


_Read = Callable[[re.Match[str], date], _Mention | None]
_RULES: list[tuple[str, _Read]] = [
    (written_dates.YEAR_FIRST, _date_in_digits),
    (written_dates.YEAR_LAST, _date_in_digits),
    (rf"{written_dates.DAY_FIRST}{_OF_YEAR}?", _date_with_month_name),
    (rf"{written_dates.MONTH_FIRST}{_NOT_AMOUNT}{_OF_YEAR}?", _date_with_month_name),
    (rf"(?P<first>\d\d?){ORDINAL_ENDING}?(?:\s?[-–]\s?|{_S}to{_S}){_DAY}{_S}{_MONTH}{_OF_YEAR}?", _days_of_month),
    (rf"{_MONTH}{_S}(?P<first>\d\d?)(?:\s?[-–]\s?|{_S}to{_S}){_DAY}{_NOT_AMOUNT}{_OF_YEAR}?", _days_of_month),
    (rf"{_MONTH}{_OF_YEAR}?", _month),
    (rf"(?P<step>{_STEP}){_S}{_MONTH}", _stepped_month),
    (rf"(?P<part>[qh])(?P<number>[1-4])(?!-?b\b|{_S}visa){_OF_YEAR}?", _part_of_year),
    (rf"{_YEAR}[ -]?(?P<part>[qh])(?P<number>[1-4])", _part_of_year),
    (
        rf"(?P<number>{_FIRST_TO_FOURTH}){_S}(?P<part>quarter|half)"
        rf"(?:{_OF_YEAR}|{_S}of{_S}the{_S}year|(?![ -](?:of|day)\b))",
        _part_of_year,
    ),
    (rf"(?<![.,/]){_YEAR}", _year),
    # "My last month of employment" is no calendar month.
    (
        rf"(?<!\bmy )(?P<step>{_STEP}){_S}(?:calendar{_S})?(?P<unit>week|month|quarter|year)(?!{_S}of\b)",
        _stepped_unit,
    ),
    (r"(?:year|quarter|month)[ -]to[ -]date|[yqm]td", _to_date),
    (rf"(?P<step>last|past|previous|next|coming){_S}{_COUNT}{_S}(?P<unit>day|week|month|quarter|year)s?", _rolling),
    (rf"(?P<step>past){_S}(?P<unit>week|month|quarter|year)", _rolling),
    (r"yesterday|today|tomorrow", _named_day),
]
# ASCII case folding, so that a matched word is always a key of the tables above.
_GRAMMAR = [(re.compile(rf"(?<!\w)(?a:{pattern})(?!\w)", re.I), read) for pattern, read in _RULES]

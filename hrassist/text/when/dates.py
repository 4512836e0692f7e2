"""The days that one word or phrase stands for."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from fractions import Fraction

from dateutil.easter import easter
from dateutil.relativedelta import relativedelta

from hrassist.errors import Refusal
from hrassist.text import calendar_names, numbers, written_dates
from hrassist.text.calendar_names import MONTHS, WEEKDAYS
from hrassist.text.periods import DAY, Days
from hrassist.text.when.clock import EVENING
from hrassist.text.when.tokens import FEASTS, PLACES, Token

WorksOn = Callable[[date], bool]

WEEK = 7 * DAY
RECENT = 30 * DAY
MAX_DAYS = 400
YEARS = range(1900, 2200)
EXACT_DAYS = "I need the exact days for that."

_STEPS = {"last": -1, "next": 1, "after next": 2}
# The weekdays, from and to, that "early next week" and the like stand for.
_EDGES = {"early": (0, 1), "start": (0, 1), "beginning": (0, 1), "mid": (1, 3), "middle": (1, 3)}
_EDGES |= dict.fromkeys(("late", "end"), (3, 4))


def spelled(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()]} {numbers.day(day)}"


def between(first: date, last: date) -> list[date]:
    if (last - first).days >= MAX_DAYS:
        raise too_long()
    return [first + offset * DAY for offset in range((last - first).days + 1)]


def too_long() -> Refusal:
    return Refusal(f"That is more than {MAX_DAYS} days, which is as many as I take at once.")


def monday_of(day: date) -> date:
    return day - day.weekday() * DAY


def weekday_of(token: Token) -> int:
    return calendar_names.weekday_number(token["weekday"])


def on_or_after(day: date, weekday: int) -> date:
    return day + (weekday - day.weekday()) % 7 * DAY


def weekday(token: Token, today: date) -> date:
    number, step = weekday_of(token), "after next" if token["after"] else token["step"]
    if step == "last":
        return on_or_after(today - WEEK, number)
    if step in _STEPS:
        return monday_of(today) + _STEPS[step] * WEEK + number * DAY
    return on_or_after(today if step == "this" else today + DAY, number) + WEEK * bool(token["later"])


def relative(token: Token, anchor: Sequence[date], works_on: WorksOn) -> Days:
    """ "The day before", "the following Monday" or "that week", counted from the days that were spoken of."""
    side = {"before": -1, "previous": -1, "after": 1, "following": 1, "next": 1}.get(token["side"], 0)
    if not anchor or (len(anchor) > 1 and token.text.lower() == "that day"):
        raise Refusal(f"I could not tell from which day to count “{token.text}”.")
    anchor = list(filter(works_on, anchor)) or anchor
    day, count = anchor[0 if side < 0 or token["side"] == "first" else -1], int(token.count) if token["count"] else 1
    if token["weekday"]:
        day = on_or_after(day + DAY if side > 0 else day - WEEK, weekday_of(token))
    elif token["unit"] == "week":
        monday = monday_of(day) + WEEK * (count * side if side < 0 else side)
        return monday, monday + count * WEEK - DAY
    elif side:
        days = working_days(day + side * DAY, count, side, works_on)
        return min(days), max(days)
    return day, day


def working_days(since: date, count: int, sign: int, works_on: WorksOn) -> list[date]:
    days = list(filter(works_on, (since + sign * offset * DAY for offset in range(MAX_DAYS))))
    if not 0 < count <= len(days):
        raise Refusal(EXACT_DAYS)
    return days[:count]


def near(token: Token, today: date) -> date:
    words = token.text.lower()
    step = -1 if "yesterday" in words else 1 if "after" in words or words.startswith(("tom", "tm")) else 0
    return today + step * DAY * (2 if "after" in words or "before" in words else 1)


def feast(token: Token, today: date) -> date:
    rule = next(rule for name, rule in FEASTS.items() if re.fullmatch(name, token.text, re.I))
    years = (today.year + step for step in (-1, 0, 1))
    days = (easter(year) + rule * DAY if isinstance(rule, int) else date(year, *rule) for year in years)
    return next(day for day in days if day >= today - RECENT)


def exact(year: int, month: int, day: int) -> date:
    if year in YEARS:
        with suppress(ValueError):
            return date(year, month, day)
    raise Refusal(f"There is no such date as {day} {MONTHS.get(month, f'of month {month} in')} {year}.")


def written(token: Token, today: date, after: date | None = None) -> date:
    """A date with its month. `after` is the start of the range that it ends."""
    found = written_dates.read(token.match)
    month, day = found.month, found.day
    if token.kind == "numeric" and not (1 <= month <= 12 and day):
        raise Refusal(f"There is no such date as {token.text}.")
    if found.is_ambiguous:
        raise Refusal(
            f"{token.text} could be {day} {MONTHS[month]} or {month} {MONTHS[day]}, so please name the month."
        )
    if year := found.year or _year(token, today):
        return exact(year, month, day)
    earliest = after or today - RECENT
    return exact(earliest.year + ((month, day) < (earliest.month, earliest.day)), month, day)


def _year(token: Token, today: date) -> int | None:
    if token["year"]:
        return int(token["year"])
    return today.year + _STEPS.get(token["year_step"], 0) if token["year_step"] else None


def in_month(day: int, of: date, step: int = 0) -> date:
    month = of.replace(day=1) + relativedelta(months=step)
    return exact(month.year, month.month, day)


def ordinal(token: Token, earliest: date) -> date:
    """ "The 28th": the first one from `earliest` on."""
    day = int(token["day"])
    return in_month(day, earliest, _STEPS.get(token["step"], 0) if token["step"] else day < earliest.day)


def month(token: Token, today: date) -> Days:
    number = calendar_names.month_number(token["month"]) or 0
    first = exact(_year(token, today) or today.year + (number < today.month), number, 1)
    return _from_today(first, first + relativedelta(day=31), today)


def nth(token: Token, today: date, works_on: WorksOn) -> Days:
    """ "The first Monday in June", or "the last week of June" if no week straddles that end of the month."""
    number = calendar_names.month_number(token["month"]) or 0
    first, place = exact(_year(token, today) or today.year + (number < today.month), number, 1), PLACES[token["nth"]]
    days = between(first, first + relativedelta(day=31))
    weekday = weekday_of(token) if token["weekday"] else 0
    day = [day for day in days if (works_on(day) if token["day"] else day.weekday() == weekday)][place]
    if token["weekday"] or token["day"]:
        return day, day
    if days[-1].weekday() < 4 if place < 0 else 0 < first.weekday() < 5:
        raise Refusal(f"“{token.text}” could be either of two weeks, so please give the dates.")
    return day, day + 6 * DAY


def period(token: Token, now: datetime, works_on: WorksOn) -> Days:
    """The first and last day of a named week, weekend or month, even if some have passed."""
    today, step = now.date(), _STEPS.get(token["step"], 0)
    if token["unit"] == "month":
        first = in_month(1, today, step)
        return first, first + relativedelta(day=31)
    monday = monday_of(today) + step * WEEK
    if token["unit"] == "weekend":
        return monday + 5 * DAY, monday + 6 * DAY
    left = between(today + DAY * (now.time() >= EVENING), monday_of(today) + 6 * DAY)
    if "coming" in token["step"] or (step == 0 and not any(map(works_on, left))):
        monday += WEEK
    return monday, monday + 6 * DAY


def narrowed(token: Token, days: Days, today: date) -> Days:
    """What is left of a period, or of its beginning, middle or end."""
    first, last = days
    edge = token["edge"].removesuffix(" of")
    if edge in _EDGES and token["unit"] == "week":
        first, last = (first + number * DAY for number in _EDGES[edge])
    elif edge in _EDGES and token["unit"] != "weekend":
        third = min(_EDGES[edge][0], 2)
        first, last = first + 10 * third * DAY, last if third == 2 else first + (10 * third + 9) * DAY
    return _from_today(first, last, today + DAY * (edge == "later" and today < last))


def _from_today(first: date, last: date, today: date) -> Days:
    return (max(first, today) if last >= today else first), last


def ahead(token: Token, today: date) -> date:
    return today + timedelta(days=int(token.count * (7 if token["unit"] == "week" else 1)) + bool(token["more"]))


def lasting(first: date, count: Fraction, unit: str, works_on: WorksOn) -> date:
    """The last day of so many months, weeks or working days. Half a day at the end counts as one."""
    if count > MAX_DAYS:
        raise too_long()
    if unit != "day":
        span = relativedelta(months=int(count)) if unit == "month" else max(int(count * 7), 1) * DAY
        return first + span - DAY
    for day in between(first, first + (MAX_DAYS - 1) * DAY):
        count -= works_on(day)
        if count <= 0:
            return day
    raise too_long()

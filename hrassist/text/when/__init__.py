"""Reads the days, times and lengths that a request names, looking forward: "Monday to Wednesday", "at 3".

The rules, where people differ:

- Weeks begin on Monday. "Next Thursday" is the Thursday of next week, whatever today is. A plain "Thursday" is the
  first one after today, and "this Thursday" may be today.
- "This week" is what is left of it. Once its last working day is over, it is the week that comes.
- A date without a year is the next one, unless it passed in the last 30 days: then it is that day, to be refused.
- 03/04 is refused, since it reads two ways; 25/04 and 04/25 are not.
- An hour from 1 to 7 is in the afternoon, unless the words say otherwise.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time

from hrassist.errors import Refusal
from hrassist.text.periods import DAY
from hrassist.text.when import clock, dates, days, tokens
from hrassist.text.when.dates import WorksOn
from hrassist.text.when.tokens import Half, Token

__all__ = ["Half", "When", "read", "read_near"]

# "The 2nd" is in the card's month, unless another month's is within so many days of the card.
NEAR = 10
# The words that may stand between the days and times of a phrase.
JOINING = (
    "a|after|all|also|and|any|as|at|before|beginning|being|between|both|by|days?|during|either|ending|every|for|from|in"
    "|including|inclusive|is|just|n|of|off|on|only|or|plus|right|starting|the|through|thru|till?|to|too|until|up|well"
    "|whole|with"
)


@dataclass(frozen=True)
class When:
    # Sorted, with weekends. A past day that was named is kept, for the caller to refuse.
    days: tuple[date, ...] = ()
    halves: dict[date, Half] = field(default_factory=dict)
    # Half a day, without saying which half; `unsaid_halves` are the days that it was said of.
    is_half_day: bool = False
    unsaid_halves: tuple[date, ...] = ()
    # "The morning" or "the afternoon", when only one of them was named. It is there even if no day was.
    part: Half | None = None
    earliest: time | None = None
    latest: time | None = None
    at: time | None = None
    # A time of day was given by the clock, and not only as "morning".
    has_clock: bool = False
    minutes: int | None = None
    # Only weekdays are named, and no week.
    is_weekly: bool = False
    # The days are to be chosen from, not all meant: "Monday or Tuesday", "before Friday", "in May".
    is_window: bool = False
    # The text, with spaces in place of what was understood.
    rest: str = ""

    @property
    def unread(self) -> list[str]:
        """With any of these words the rest may be half a reading: ask, do not act."""
        return [word for word in re.findall(r"\w+", self.rest) if not re.fullmatch(JOINING, word, re.I)]


def _is_weekday(day: date) -> bool:
    return day.weekday() < 5


def read(text: str, now: datetime, *, works_on: WorksOn = _is_weekday, anchor: Sequence[date] = ()) -> When:
    """`now` is in the asker's zone, and "the day after" counts from `anchor`.

    Raises Refusal for a date or time that does not exist or reads two ways.
    """
    found = tokens.scan(text)
    named = days.read(text, found, now, works_on, anchor)
    times = clock.read(found)
    ignored = [token.span for token in found if token.kind == "ignored"]
    return When(
        days=tuple(sorted(named.days)),
        halves=named.halves,
        is_half_day=named.is_half_day,
        unsaid_halves=tuple(sorted(named.unsaid_halves)),
        part=times.part,
        earliest=times.earliest,
        latest=times.latest,
        at=times.at,
        has_clock=times.has_clock,
        minutes=times.minutes,
        is_weekly=named.is_weekly,
        is_window=named.is_window,
        rest=tokens.blanked(text, [*named.spans, *times.spans, *ignored]),
    )


def read_near(
    text: str,
    now: datetime,
    card: Sequence[date],
    *,
    works_on: WorksOn = _is_weekday,
    anchor: Sequence[date] = (),
    is_inside: bool = False,
) -> When:
    """As `read`, for a correction: what the words lack, a week, month, year or the days of a month, is the card's."""
    found = tokens.scan(text)
    if 0 < len(card) < 28 and found and found[0]["month"] == text.lower():
        text = f"{card[0].day} {text} to {card[-1].day} {text}"
    readings, refusal = [], Refusal()
    for today in _vantages(found, card, now.date(), is_inside):
        try:
            then = datetime.combine(today, time(), now.tzinfo) if today else now
            readings.append(read(text, then, works_on=works_on, anchor=anchor or card))
        except Refusal as error:
            refusal = error
    if not readings:
        raise refusal
    if len(readings) == 1 or not all(each.days for each in readings):
        return readings[0]
    # Only days that have begun are corrected to others in the past.
    earliest = card[0] - NEAR * DAY if card[0] <= now.date() else now.date()
    readings = [each for each in readings if each.days[0] >= earliest] or readings
    nearest = min(readings, key=lambda each: distance(each.days[0], card))
    return nearest if distance(nearest.days[0], card) <= NEAR or any(token["month"] for token in found) else readings[0]


def distance(day: date, card: Sequence[date]) -> int:
    return max((card[0] - day).days, (day - card[-1]).days, 0)


def _vantages(found: list[Token], card: Sequence[date], today: date, is_inside: bool) -> list[date | None]:
    """The days from which to look ahead, the likeliest first. None is today."""
    kinds = {token.kind for token in found}
    if not card or any(token["step"] or token["later"] for token in found) or kinds & {"near", "ahead", "coming"}:
        return [None]
    first = card[0]
    if kinds & {"date", "iso", "numeric", "month", "feast", "nth"}:
        return [None, first]
    if "ordinal" in kinds:
        return [first] if is_inside else [first.replace(day=1), first - NEAR * DAY, first]
    # A weekday is in the card's week, unless that day has passed.
    return [first - DAY if is_inside else max(dates.monday_of(first) - DAY, min(first - DAY, today))]

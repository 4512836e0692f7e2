"""Reads the days, times and lengths that a request names, looking forward: "next week but not Monday", "at 3".

The rules, where people differ:

- Weeks begin on Monday. "Next Thursday" is the Thursday of next week, whatever today is. A plain "Thursday" is the
  first one after today, and "this Thursday" may be today.
- "This week" is what is left of it. Once its last working day is over, it is the week that comes.
- A date without a year is the next one, unless it passed in the last 30 days: then it is that day, to be refused.
- 03/04 is refused, since it reads two ways; 25/04 and 04/25 are not.
- An hour from 1 to 7 is in the afternoon, unless the words say otherwise.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, datetime, time

from hrassist.text.when import clock, days, tokens
from hrassist.text.when.tokens import Half

__all__ = ["Half", "When", "read"]


@dataclass(frozen=True)
class When:
    # Sorted, with weekends and without what was excluded. A past day that was named is kept, for the caller to refuse.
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
    excluded_weekdays: frozenset[int] = frozenset()
    excluded_days: frozenset[date] = frozenset()
    # The days are to be chosen from, not all meant: "Monday or Tuesday", "before Friday", "in May".
    is_window: bool = False
    # Two dates are joined by no words that make them a range or a list.
    has_loose_dates: bool = False
    spans: tuple[tuple[int, int], ...] = ()
    # Words about time that were not understood. With any of these the rest may be half a reading: ask, do not act.
    unread: tuple[str, ...] = ()

    def rest(self, text: str) -> str:
        """The text that was read, with spaces in place of what was understood."""
        return tokens.blanked(text, self.spans)


def _is_weekday(day: date) -> bool:
    return day.weekday() < 5


def read(text: str, now: datetime, *, works_on: Callable[[date], bool] = _is_weekday) -> When:
    """`now` is in the asker's zone. Raises Refusal for a date or time that does not exist or reads two ways."""
    found = tokens.scan(text)
    named = days.read(text, found, now, works_on)
    times = clock.read(text, found)
    spans = tuple(sorted({*named.spans, *times.spans}))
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
        excluded_weekdays=frozenset(named.excluded_weekdays),
        excluded_days=frozenset(named.excluded_days),
        is_window=named.is_window,
        has_loose_dates=named.has_loose_dates,
        spans=spans,
        unread=tokens.unread(text, found, spans),
    )

"""A working week as it is stored: for each day worked, its start, its end and its unpaid break."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import time
from decimal import Decimal
from itertools import groupby
from typing import Any

from django.utils.dates import WEEKDAYS, WEEKDAYS_ABBR
from django.utils.translation import gettext as _

from hrassist.errors import Refusal
from hrassist.schedule.worktime import public_holidays

LONGEST_HALF_DAY_MINUTES = 330
MORNING_ENDS, AFTERNOON_STARTS = time(13, 30), time(12)


@dataclass(frozen=True)
class Day:
    starts: time
    ends: time
    break_minutes: int = 0

    @property
    def minutes(self) -> int:
        return (self.ends.hour - self.starts.hour) * 60 + self.ends.minute - self.starts.minute - self.break_minutes

    @property
    def hours(self) -> Decimal:
        return round(Decimal(self.minutes) / 60, 4) if self.minutes % 3 else Decimal(self.minutes) / 60

    @property
    def half(self) -> str:
        """For a short day that lies within the morning, "am", or within the afternoon, "pm". Otherwise empty."""
        if self.minutes > LONGEST_HALF_DAY_MINUTES:
            return ""
        return "am" if self.ends <= MORNING_ENDS else "pm" if self.starts >= AFTERNOON_STARTS else ""


# 0 is Monday; a day that is absent is not worked.
Week = Mapping[int, Day]


def usual(country: str = "") -> Week:
    weekend = public_holidays.weekend(country) if country else {5, 6}
    return {weekday: Day(time(9), time(17)) for weekday in range(7) if weekday not in weekend}


def check(week: Week) -> None:
    if not week:
        raise Refusal(_("A week needs at least one working day."))
    for weekday, day in week.items():
        if day.ends <= day.starts:
            raise Refusal(_("%s must end after it starts, and before midnight.") % WEEKDAYS[weekday])
        if day.break_minutes < 0 or day.minutes <= 0:
            raise Refusal(_("The break on %s must be shorter than the day.") % WEEKDAYS[weekday])


def dump(week: Week) -> dict[str, Any]:
    return {str(n): [f"{day.starts:%H:%M}", f"{day.ends:%H:%M}", day.break_minutes] for n, day in week.items()}


def load(stored: Mapping[str, Any]) -> Week:
    return {
        int(weekday): Day(time.fromisoformat(starts), time.fromisoformat(ends), break_minutes)
        for weekday, (starts, ends, break_minutes) in stored.items()
    }


def describe(week: Week) -> str:
    """In one line, with neighbouring days of the same hours joined."""
    first = next((n for n in range(7) if n in week and (n - 1) % 7 not in week), 0)
    order = [(first + step) % 7 for step in range(7)]
    parts = []
    for hours, run in groupby(order, key=lambda n: f"{week[n].starts:%H:%M}–{week[n].ends:%H:%M}" if n in week else ""):
        names = [str(WEEKDAYS_ABBR[weekday]) for weekday in run]
        if hours:
            parts.append(f"{'–'.join(dict.fromkeys([names[0], names[-1]]))} {hours}")
    return ", ".join(parts)

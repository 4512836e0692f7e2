"""Leave as a form gives it, by its first and last day, and as it is counted, day by day."""

from collections.abc import Callable, Mapping
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from django.utils.translation import gettext as _
from pydantic import BaseModel

from hrassist.schedule.leave import counting
from hrassist.schedule.leave.counting import MAX_DAYS, Refused
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.worktime.schedules import Schedule
from hrassist.text.when import Half

DayPart = Literal["whole", "morning", "afternoon"]

HALVES: dict[str | None, Half] = {"morning": "am", "afternoon": "pm"}
PARTS: dict[str | None, DayPart | None] = {"am": "morning", "pm": "afternoon", "": "whole", None: None}


class Period(BaseModel):
    """A value that is None has yet to be given, except for `hours`."""

    start: date | None = None
    end: date | None = None
    # What is taken off of the first day, and of the last. Either can halve a period of one day.
    start_part: DayPart | None = "whole"
    end_part: DayPart | None = "whole"
    # Days in between that are worked.
    skip: list[date] = []
    # Off on each of the days, for less than a whole or half day.
    hours: Decimal | None = None

    @classmethod
    def of_days(
        cls,
        days: list[date],
        halves: Mapping[date, str | None],
        works_on: Callable[[date], bool],
        hours: Decimal | None,
    ) -> "Period":
        """`days` is sorted. A half of None is half a day of which it is not known which half."""
        start, end = days[0], days[-1]
        return cls(
            start=start,
            end=end,
            start_part=PARTS[halves.get(start, "")],
            end_part=PARTS[halves.get(end, "") if end != start else ""],
            skip=[day for day in _between(start, end) if day not in days and works_on(day)],
            hours=hours,
        )

    @classmethod
    def of_request(cls, request: LeaveRequest, schedule: Schedule) -> "Period":
        days, hours = list(request.days.all()), None
        if partial := next((day for day in days if day.part == "hours"), None):
            whole = counting.whole_day(schedule, partial.date, request.unit)
            hours = round(partial.amount * whole.denominator / whole.numerator * schedule.hours_on(partial.date), 2)
        halves = {day.date: day.part for day in days if day.part in HALVES.values()}
        return cls.of_days([day.date for day in days], halves, schedule.works_on, hours)

    def days(self) -> list[date]:
        if self.start is None or self.end is None:
            return []
        if self.end < self.start:
            raise Refused("end", _("The last day is before the first."))
        if (self.end - self.start).days >= MAX_DAYS:
            raise Refused("end", _("One leave request can span at most %d days.") % MAX_DAYS)
        return [day for day in _between(self.start, self.end) if day not in self.skip or day in (self.start, self.end)]

    def halves(self) -> dict[date, Half]:
        first, last = HALVES.get(self.start_part), HALVES.get(self.end_part)
        if (first or last) and self.hours is not None:
            raise Refused("hours", _("Give either half a day or a number of hours."))
        if self.start == self.end and first and last and first != last:
            if first == "pm":
                raise Refused("end_part", _("Leave cannot start in the afternoon and end that morning."))
            return {}
        return {day: half for day, half in ((self.start, first), (self.end, last)) if day and half}


def _between(first: date, last: date) -> list[date]:
    return [first + timedelta(offset) for offset in range((last - first).days + 1)]

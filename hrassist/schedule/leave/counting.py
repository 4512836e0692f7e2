"""What some days off cost, in the unit of the balance."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from hrassist.employees.models import Column
from hrassist.errors import Refusal
from hrassist.schedule.leave.models import LeaveDay
from hrassist.schedule.worktime.schedules import Schedule
from hrassist.text import numbers

Part = LeaveDay.Part

MAX_DAYS = 366
PLACES = 5
NOT_WORKED = gettext_lazy("not a working day")


class Refused(Refusal):
    """Leave that cannot stand, with the field of the leave form that would put it right."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class Day(NamedTuple):
    date: date
    # "full", "am", "pm" or "hours".
    part: str
    amount: Decimal


@dataclass(frozen=True)
class Count:
    days: list[Day]
    # Each with the holiday's name, or "not a working day".
    skipped: list[tuple[date, str]]
    amount: Decimal
    unit: str


def count_on(
    schedule: Schedule, unit: str, days: Iterable[date], halves: Mapping[date, str], hours: Decimal | None = None
) -> Count:
    """`hours` is the time off on each of the days, for less than a whole or half day."""
    wanted = sorted(set(days))
    if wanted and (wanted[-1] - wanted[0]).days >= MAX_DAYS:
        raise Refused("end", _("One leave request can span at most %d days.") % MAX_DAYS)
    counted, skipped, total = [], [], Fraction(0)
    for day in wanted:
        if not schedule.works_on(day):
            skipped.append((day, schedule.holidays.get(day) or str(NOT_WORKED)))
            continue
        half, worked = halves.get(day), schedule.half_days.get(day.weekday())
        if half and worked and half != worked:
            skipped.append((day, _("you do not work that %s") % Part(half).label))
            continue
        part, share = _share(schedule, day, None if worked else half, hours)
        amount = share * whole_day(schedule, day, unit)
        counted.append(Day(day, part, stored(amount)))
        total += amount
    return Count(counted, skipped, stored(total), unit)


def unit_of(leave_type: Column | None) -> str:
    return (leave_type.unit if leave_type else "") or Column.Unit.DAYS.value


def whole_day(schedule: Schedule, day: date, unit: str) -> Fraction:
    """What a whole day off costs in this unit.

    In hours, a day that is no longer worked counts as the week's longest.
    """
    if unit == Column.Unit.HOURS:
        return Fraction(schedule.hours_on(day) or max((schedule.paid_hours or {}).values(), default=0))
    return Fraction(1, len(schedule.week) or 1) if unit == Column.Unit.WEEKS else Fraction(1)


def stored(amount: Fraction) -> Decimal:
    return Decimal(numbers.plain(amount, PLACES, grouped=False))


def _share(schedule: Schedule, day: date, half: str | None, hours: Decimal | None) -> tuple[str, Fraction]:
    if half not in (None, Part.AM, Part.PM):
        raise Refusal(_("Half a day is either the morning or the afternoon."))
    if hours is None:
        return (half, Fraction(1, 2)) if half else (Part.FULL.value, Fraction(1))
    worked = schedule.hours_on(day)
    if not 0 < hours <= worked:
        raise Refused(
            "hours",
            _("You work %(worked)s on %(day)s, so you cannot take %(hours)s off.")
            % {"worked": numbers.quantity(worked, "hours"), "day": numbers.day(day), "hours": numbers.plain(hours)},
        )
    return Part.FULL.value if hours == worked else Part.HOURS.value, Fraction(hours) / Fraction(worked)

"""Busy weeks for a few of the demo's people, from today on. The others show what an unknown calendar looks like."""

from datetime import datetime, time, timedelta

from hrassist.employees.models import Employee
from hrassist.schedule.calendars import services
from hrassist.schedule.calendars.reading import ExpandedCalendar
from hrassist.schedule.worktime.schedules import schedules_for

DAYS = 120
EVERY_DAY = (0, 1, 2, 3, 4)
# Weekdays, local start and minutes.
WEEKS: dict[str, list[tuple[tuple[int, ...], time, int]]] = {
    "L1003": [((0, 2), time(9), 120), ((1, 3), time(14), 90)],
    "L1006": [(EVERY_DAY, time(9, 30), 15), ((0, 3), time(10), 120), ((1, 2), time(14), 150)],
    "L1011": [(EVERY_DAY, time(9, 30), 15), ((2,), time(13), 240)],
    "L1014": [(EVERY_DAY, time(9), 30), ((1, 4), time(11), 60)],
    "L1016": [((0, 2, 4), time(10), 60), ((3,), time(15), 90)],
}


def load(now: datetime) -> None:
    employees = list(Employee.objects.filter(employee_id__in=WEEKS))
    schedules = schedules_for(employees)
    days = [now.date() + timedelta(days=offset) for offset in range(-1, DAYS + 2)]
    for employee in employees:
        busy = []
        for weekdays, at, minutes in WEEKS[employee.employee_id]:
            starts = (
                datetime.combine(day, at, schedules[employee.pk].zone) for day in days if day.weekday() in weekdays
            )
            busy += [(start, start + timedelta(minutes=minutes), "") for start in starts]
        services.store(employee, ExpandedCalendar(busy, now + timedelta(days=DAYS)), actor=None)

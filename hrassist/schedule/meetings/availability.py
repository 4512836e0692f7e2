"""When people cannot meet. The reasons are dropped here, so that no reply can give one away."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from hrassist.employees.models import Employee
from hrassist.schedule.calendars.busy import busy_times
from hrassist.schedule.leave.absences import away_spans
from hrassist.schedule.meetings.models import Meeting
from hrassist.schedule.meetings.slots import Person
from hrassist.schedule.worktime.schedules import schedules_for

Span = tuple[datetime, datetime]


def people_for(
    employees: Sequence[Employee],
    start: datetime,
    end: datetime,
    ignoring: Meeting | None = None,
    *,
    organiser: Employee | None = None,
) -> list[Person]:
    """Each employee's schedule and busy times, in the order given.

    `ignoring` is a meeting that is being moved, and so is not in its own way.
    """
    schedules = schedules_for(employees)
    # An invitation comes back to us through the attendee's own calendar, which hears late of a cancellation.
    cancelled = Meeting.objects.filter(
        status=Meeting.Status.CANCELLED, attendees__in=employees, start__lt=end, end__gt=start
    )
    echoes = {*cancelled.values_list("uid", flat=True), *([ignoring.uid] if ignoring else [])}
    calendars = busy_times(employees, start, end, map(str, echoes))
    leave, booked = away_spans(employees, start, end), _booked(employees, start, end, ignoring)
    people = []
    for employee in employees:
        schedule = schedules[employee.pk]
        busy = [*calendars.get(employee.pk, ()), *leave.get(employee.pk, ()), *booked[employee.pk]]
        # The record gives no end for a long absence. Someone on one may still ask for a meeting themselves.
        if employee.state != Employee.State.ACTIVE and employee != organiser:
            busy.append((start, end))
        elif employee.leaving_date and employee.leaving_date <= end.date():
            gone = datetime.combine(employee.leaving_date + timedelta(days=1), time(), schedule.zone).astimezone(UTC)
            busy += [(gone, end)] if gone < end else []
        if employee.hire_date and employee.hire_date >= start.date():
            busy.append((start, datetime.combine(employee.hire_date, time(), schedule.zone).astimezone(UTC)))
        people.append(Person(schedule, sorted(busy)))
    return people


def zone_of(employee: Employee) -> ZoneInfo:
    return schedules_for([employee])[employee.pk].zone


def _booked(
    employees: Sequence[Employee], start: datetime, end: datetime, ignoring: Meeting | None
) -> dict[int, list[Span]]:
    meetings = Meeting.objects.filter(
        status=Meeting.Status.BOOKED, attendees__in=employees, start__lt=end, end__gt=start
    )
    spans: dict[int, list[Span]] = defaultdict(list)
    for pk, attendee, *span in meetings.values_list("pk", "attendees", "start", "end"):
        if ignoring is None or pk != ignoring.pk:
            spans[attendee].append((span[0], span[1]))
    return spans

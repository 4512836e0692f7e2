"""When people are away on approved leave."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time, timedelta

from hrassist.employees.models import Employee
from hrassist.schedule.leave.models import LeaveDay, LeaveRequest
from hrassist.schedule.worktime.schedules import Schedule, schedules_for

Span = tuple[datetime, datetime]

# More than any two time zones lie apart.
MARGIN = timedelta(days=2)


def away_spans(employees: Sequence[Employee], start: datetime, end: datetime) -> dict[int, list[Span]]:
    """In UTC, by employee. Some hours off block their whole day, since nobody said which hours they are."""
    spans: dict[int, list[Span]] = {employee.pk: [] for employee in employees}
    days = LeaveDay.objects.filter(
        request__employee__in=list(spans),
        request__status=LeaveRequest.Status.APPROVED,
        date__range=(start.date() - MARGIN, end.date() + MARGIN),
    ).values_list("request__employee", "date", "part")
    schedules = schedules_for(employees) if days else {}
    for pk, day, part in days:
        leaves, returns = _span(schedules[pk], day, part)
        if leaves < end and returns > start:
            spans[pk].append((leaves, returns))
    return {pk: sorted(found) for pk, found in spans.items()}


def _span(schedule: Schedule, day: date, part: str) -> Span:
    midnight = datetime.combine(day, time(), schedule.zone)
    # A day that is no longer worked is split at noon.
    hours = schedule.week.get(day.weekday(), (time(12), time(12)))
    opens, closes = (datetime.combine(day, moment, schedule.zone) for moment in hours)
    middle = opens + (closes - opens) / 2
    leaves = middle if part == LeaveDay.Part.PM else midnight
    returns = middle if part == LeaveDay.Part.AM else midnight + timedelta(days=1)
    return leaves.astimezone(UTC), returns.astimezone(UTC)

"""When people are busy, and how far that can be trusted. One query each."""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import datetime

from django.utils import timezone

from hrassist.employees.models import Employee
from hrassist.schedule.calendars.models import BusyTime, Calendar, Freshness


def busy_times(
    employees: Sequence[Employee], start: datetime, end: datetime, ignoring_uid: str | Iterable[str] = ""
) -> dict[int, list[tuple[datetime, datetime]]]:
    """Busy times by employee key, in order and in UTC, without the events that have any UID given."""
    found: dict[int, list[tuple[datetime, datetime]]] = {employee.pk: [] for employee in employees}
    uids = [ignoring_uid] if isinstance(ignoring_uid, str) else ignoring_uid
    rows = BusyTime.objects.filter(calendar__employee__in=list(found), end__gt=start, start__lt=end)
    rows = rows.exclude(uid_digest__in=[uid_digest(uid) for uid in uids if uid])
    for pk, opens, closes in rows.order_by("start", "end").values_list("calendar__employee", "start", "end"):
        found[pk].append((opens, closes))
    return found


def freshness(employees: Sequence[Employee], until: datetime | None = None) -> dict[int, Freshness]:
    """How current each calendar is, by employee key. One that was not expanded as far as `until` is unknown."""
    now = timezone.now()
    found: dict[int, Freshness] = {employee.pk: "unknown" for employee in employees}
    for calendar in Calendar.objects.filter(employee__in=list(found)):
        found[calendar.employee_id] = calendar.freshness(now, until)
    return found


def uid_digest(uid: str) -> str:
    return hashlib.sha256(uid.encode()).hexdigest()[:32] if uid else ""

"""Changes to a calendar. Each reads first and writes last, so a refusal leaves everything as it was."""

import hashlib
import time
from dataclasses import replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.utils import timezone

from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.calendars import links, reading
from hrassist.schedule.calendars.busy import uid_digest
from hrassist.schedule.calendars.models import BusyTime, Calendar
from hrassist.schedule.calendars.reading import ExpandedCalendar
from hrassist.schedule.worktime.schedules import zone_of
from hrassist.system.audit import services as audit
from hrassist.system.encryption import Unreadable

REFRESH_EVERY = timedelta(hours=1)
# Policies are indexed on the same queue, so each round leaves them most of the minute.
ROUND_SECONDS = 20
PUBLISHED = "The published calendar"
LOST_KEY = "The link was stored under a secret key that this installation no longer has; add the link again."
# Every service publishes at least this far ahead.
ALWAYS_PUBLISHED = timedelta(days=30)


def import_file(employee: Employee, data: bytes, name: str, *, actor: User | None) -> Calendar:
    """The file replaces the earlier busy times, and the link if there was one."""
    lines = reading.time_lines(data, name)
    return store(employee, reading.expand(lines, name, zone_of(employee), timezone.now()), actor=actor)


def subscribe(employee: Employee, link: str, *, actor: User | None) -> Calendar:
    """The link is kept only if it gives a calendar now."""
    link, zone, now = links.checked(link), zone_of(employee), timezone.now()
    lines = reading.time_lines(links.download(link), PUBLISHED)
    found = _expand_published(lines, zone, now)
    return store(employee, found, actor=actor, link=link, digest=_digest(lines, zone, now))


@transaction.atomic
def store(
    employee: Employee, found: ExpandedCalendar, *, actor: User | None, link: str = "", digest: str = ""
) -> Calendar:
    now = timezone.now()
    state = {"link": link, "digest": digest, "problem": "", "known_until": found.known_until}
    calendar, _ = Calendar.objects.update_or_create(
        employee=employee, defaults={**state, "checked_at": now, "read_at": now}
    )
    _replace_times(calendar, found)
    if link:
        audit.record("calendars.linked", actor=actor, subject=employee, host=calendar.host, busy_times=len(found.busy))
    else:
        audit.record("calendars.imported", actor=actor, subject=employee, busy_times=len(found.busy))
    return calendar


@transaction.atomic
def remove(employee: Employee, *, actor: User | None) -> None:
    """Forget the link and every busy time."""
    if calendar := Calendar.objects.select_for_update().filter(employee=employee).first():
        calendar.delete()
        audit.record("calendars.removed", actor=actor, subject=employee)


def refresh_due() -> None:
    """Fetch the linked calendars that are due, oldest first, for up to `ROUND_SECONDS`. Safe to run twice at once."""
    deadline = time.monotonic() + ROUND_SECONDS
    due = Calendar.objects.exclude(link="").filter(checked_at__lte=timezone.now() - REFRESH_EVERY)
    waiting = due.exclude(employee__state=Employee.State.LEFT).select_related("employee").order_by("checked_at")
    while time.monotonic() < deadline and (calendar := waiting.first()):
        if due.filter(pk=calendar.pk).update(checked_at=timezone.now()):
            refresh(calendar)


def refresh(calendar: Calendar) -> None:
    """A failure keeps the old busy times and makes them stale."""
    zone, now = zone_of(calendar.employee), timezone.now()
    found, digest, problem = None, calendar.digest, ""
    try:
        if isinstance(calendar.link, Unreadable):
            raise Refusal(LOST_KEY)
        lines = reading.time_lines(links.download(calendar.link), PUBLISHED)
        if (digest := _digest(lines, zone, now)) != calendar.digest:
            found = _expand_published(lines, zone, now)
    except Refusal as refusal:
        problem = str(refusal)
    with transaction.atomic():
        # The employee may have removed or changed the link during the download.
        current = Calendar.objects.select_for_update().filter(pk=calendar.pk).first()
        if current is None or current.link != calendar.link:
            return
        if problem and not current.problem:
            audit.record("calendars.failed", actor=None, subject=calendar.employee, cause=problem)
        if not problem:
            current.read_at, current.digest = now, digest
        if found:
            current.known_until = found.known_until
            _replace_times(current, found)
        current.problem = problem
        current.save()


def _expand_published(lines: str, zone: ZoneInfo, now: datetime) -> ExpandedCalendar:
    """A link may publish only the next few months, so the time after its last event is unknown, not free."""
    found = reading.expand(lines, PUBLISHED, zone, now)
    last = max([now + ALWAYS_PUBLISHED, *(end for _start, end, _uid in found.busy)])
    return replace(found, known_until=min(found.known_until, last))


def _replace_times(calendar: Calendar, found: ExpandedCalendar) -> None:
    calendar.busy_times.all().delete()
    BusyTime.objects.bulk_create(
        (
            BusyTime(calendar=calendar, start=start, end=end, uid_digest=uid_digest(uid))
            for start, end, uid in found.busy
        ),
        batch_size=2000,
    )


def _digest(lines: str, zone: ZoneInfo, now: datetime) -> str:
    """Tells whether a calendar needs expanding again. It changes each day too, so that the horizon moves on."""
    return hashlib.sha256(f"{now.date()} {zone.key} {lines}".encode()).hexdigest()

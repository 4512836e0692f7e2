"""Booking, moving and cancelling. Each is safe to repeat, and queues its emails in the same transaction."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.meetings import availability, invitations, slots
from hrassist.schedule.meetings.models import Meeting
from hrassist.system.audit import services as audit

MAX_ATTENDEES = 30
MIN_MINUTES, MAX_MINUTES = 5, 480
HORIZON_DAYS = 180
MAX_SEARCHED_DAYS = 62
# Unless the employee says otherwise.
USUAL_MINUTES, USUAL_DAYS = 30, 7
MAX_TOPIC_CHARACTERS = 500
MAX_UPCOMING = 200


class SlotTaken(Refusal):
    """Someone cannot make the time, or it has passed."""


def check_length(minutes: float) -> None:
    if not MIN_MINUTES <= minutes <= MAX_MINUTES:
        limits = {"least": MIN_MINUTES, "most": MAX_MINUTES // 60}
        raise Refusal(_("A meeting can last from %(least)d minutes to %(most)d hours.") % limits)


def check_headcount(people: int) -> None:
    if people > MAX_ATTENDEES:
        raise Refusal(_("A meeting can have at most %d people, you included.") % MAX_ATTENDEES)


def clean_topic(topic: str) -> str:
    lines = ("".join(char if char.isprintable() else " " for char in line) for line in topic.splitlines())
    if len(topic := "\n".join(lines).strip()) > MAX_TOPIC_CHARACTERS:
        raise Refusal(_("A meeting's topic can have at most %d characters.") % MAX_TOPIC_CHARACTERS)
    return topic


@transaction.atomic
def book(
    organiser: Employee,
    others: Sequence[Employee],
    start: datetime,
    end: datetime,
    *,
    topic: str = "",
    actor: User,
    key: str,
    run_id: UUID | None = None,
) -> Meeting:
    _check_organiser(organiser, actor)
    pks = {organiser.pk, *(person.pk for person in others)}
    check_headcount(len(pks))
    if len(pks) < 2:
        raise Refusal(_("A meeting needs someone besides you."))
    attendees = _lock(pks)
    if earlier := Meeting.objects.filter(key=key, organiser=organiser).first():
        return earlier
    if len(attendees) < len(pks):
        raise Refusal(_("One of these people is no longer in the directory."))
    if Meeting.objects.filter(organiser=organiser).upcoming().count() >= MAX_UPCOMING:
        raise Refusal(_("You have organised %d meetings that are still to come, which is the limit.") % MAX_UPCOMING)
    start, end = start.astimezone(UTC), end.astimezone(UTC)
    _check_slot(organiser, attendees, start, end)
    meeting = Meeting.objects.create(
        organiser=organiser, topic=clean_topic(topic), start=start, end=end, mailbox=invitations.mailbox(), key=key
    )
    meeting.attendees.set(attendees)
    _announce("meeting.booked", meeting, actor, run_id, people=len(attendees))
    return meeting


@transaction.atomic
def move(meeting: Meeting, start: datetime, end: datetime, *, actor: User, run_id: UUID | None = None) -> Meeting:
    _check_organiser(meeting.organiser, actor)
    attendees = _lock(meeting.attendees.values_list("pk", flat=True))
    meeting.refresh_from_db()
    if meeting.status == Meeting.Status.CANCELLED:
        raise Refusal(_("That meeting has been cancelled, so it cannot be moved."))
    start, end = start.astimezone(UTC), end.astimezone(UTC)
    if (start, end) == (meeting.start, meeting.end):
        return meeting
    _check_not_over(meeting)
    _check_slot(meeting.organiser, attendees, start, end, meeting)
    old_start = meeting.start
    meeting.start, meeting.end, meeting.sequence = start, end, meeting.sequence + 1
    meeting.save()
    _announce("meeting.moved", meeting, actor, run_id, old_start=old_start)
    return meeting


@transaction.atomic
def cancel(meeting: Meeting, *, actor: User, run_id: UUID | None = None) -> Meeting:
    _check_organiser(meeting.organiser, actor)
    _lock(meeting.attendees.values_list("pk", flat=True))
    meeting.refresh_from_db()
    if meeting.status != Meeting.Status.CANCELLED:
        _check_not_over(meeting)
        meeting.status, meeting.sequence = Meeting.Status.CANCELLED, meeting.sequence + 1
        meeting.save()
        _announce("meeting.cancelled", meeting, actor, run_id)
    return meeting


def _lock(pks: Iterable[int]) -> list[Employee]:
    """Two bookings that share a person take turns. Locking in one order keeps them from waiting on each other."""
    current = Employee.objects.filter(pk__in=list(pks)).exclude(state=Employee.State.LEFT)
    return list(current.select_for_update(no_key=True).order_by("pk"))


def _check_organiser(organiser: Employee, actor: User) -> None:
    if organiser.user_id != actor.pk:
        raise Refusal(_("Only the organiser, %s, can book, move or cancel this meeting.") % organiser.name)


def _check_not_over(meeting: Meeting) -> None:
    if meeting.end <= timezone.now():
        raise Refusal(_("That meeting is already over."))


def _check_slot(
    organiser: Employee, attendees: Sequence[Employee], start: datetime, end: datetime, moving: Meeting | None = None
) -> None:
    check_length((end - start).total_seconds() / 60)
    if start <= timezone.now():
        raise SlotTaken(_("That time has passed."))
    if start > timezone.now() + timedelta(days=HORIZON_DAYS + 2):  # The last day counts whole, in any zone.
        raise Refusal(_("Meetings can be booked up to %d days ahead.") % HORIZON_DAYS)
    if not slots.is_free(availability.people_for(attendees, start, end, moving, organiser=organiser), start, end):
        raise SlotTaken(_("That time is no longer free."))


def _announce(event: str, meeting: Meeting, actor: User, run_id: UUID | None, **details: object) -> None:
    emails = invitations.send(meeting)
    audit.record(
        event,
        actor=actor,
        subject=meeting,
        run_id=run_id,
        start=meeting.start,
        end=meeting.end,
        emails=emails,
        **details,
    )

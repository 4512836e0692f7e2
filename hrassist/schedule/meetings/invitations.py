"""A meeting as an iCalendar file, and the emails that carry it."""

from collections.abc import Sequence
from datetime import UTC
from email.utils import parseaddr

from django.conf import settings
from django.utils.translation import gettext as _
from icalendar import Calendar, Event, vCalAddress

from hrassist.employees.models import Employee
from hrassist.schedule.meetings import times
from hrassist.schedule.meetings.models import Meeting
from hrassist.schedule.worktime.schedules import schedules_for
from hrassist.system.mail import addresses, outbox

SUMMARY_CHARACTERS = 100
NAMES_IN_SUMMARY = 3


def has_address(employee: Employee) -> bool:
    return addresses.is_valid(employee.email)


def mailbox() -> str:
    """The address that organises new meetings. Outlook adds no invitation that names its reader as the organiser."""
    return parseaddr(settings.DEFAULT_FROM_EMAIL)[1] or "meetings@example.invalid"


def method(meeting: Meeting) -> str:
    return "CANCEL" if meeting.status == Meeting.Status.CANCELLED else "REQUEST"


def ics(meeting: Meeting) -> bytes:
    attendees = list(meeting.attendees.order_by("name", "pk"))
    event = Event()
    event.add("uid", str(meeting.uid))
    event.add("sequence", meeting.sequence)
    event.add("dtstamp", meeting.updated_at.astimezone(UTC))
    event.add("dtstart", meeting.start.astimezone(UTC))
    event.add("dtend", meeting.end.astimezone(UTC))
    event.add("summary", _summary(meeting, attendees))
    if meeting.topic:
        event.add("description", meeting.topic)
    event.add("status", "CANCELLED" if method(meeting) == "CANCEL" else "CONFIRMED")
    event.add("organizer", _organiser(meeting))
    for person in filter(has_address, attendees):
        # No reply is asked for, since it would go to the sending mailbox.
        status = "ACCEPTED" if person == meeting.organiser else "NEEDS-ACTION"
        parameters = {"ROLE": "REQ-PARTICIPANT", "PARTSTAT": status, "RSVP": "FALSE"}
        event.add("attendee", _address(person.email, person.name), parameters=parameters)
    calendar = Calendar()
    calendar.add("prodid", "-//HR Assist//Meetings//EN")
    calendar.add("version", "2.0")
    calendar.add("method", method(meeting))
    calendar.add_component(event)
    return bytes(calendar.to_ical())


def send(meeting: Meeting) -> int:
    """Queue the meeting as it now stands, to each attendee in their own zone. Returns how many emails that is."""
    attendees = list(meeting.attendees.select_related("user").order_by("name", "pk"))
    schedules, file = schedules_for(attendees), ics(meeting)
    if method(meeting) == "CANCEL":
        subject, opening = _("Cancelled: %s"), _("%s has cancelled this meeting.")
    elif meeting.sequence:
        subject, opening = _("Moved: %s"), _("%s has moved this meeting.")
    else:
        subject, opening = _("Invitation: %s"), _("%s has booked this meeting.")
    queued = 0
    for person in attendees:
        if not has_address(person) or person.state == Employee.State.LEFT:
            continue
        zone = schedules[person.pk].zone
        lines = [
            opening % meeting.organiser.name,
            "",
            _("When: %s") % f"{times.span(meeting.start, meeting.end, zone)} ({times.zone_name(zone)})",
            _("Who: %s") % ", ".join(attendee.name for attendee in attendees),
            *([_("About: %s") % meeting.topic] if meeting.topic else []),
        ]
        queued += outbox.queue(
            f"meeting:{meeting.uid}:{meeting.sequence}:{person.pk}",
            [person.email],
            subject % _summary(meeting, attendees),
            "\n".join(lines),
            calendar=file,
            method=method(meeting),
            about=person.user,
        )
    return queued


def _summary(meeting: Meeting, attendees: Sequence[Employee]) -> str:
    if meeting.topic:
        text = meeting.topic.splitlines()[0]
    elif len(attendees) <= NAMES_IN_SUMMARY:
        text = " / ".join(person.name for person in attendees)
    else:
        text = _("Meeting with %s") % meeting.organiser.name
    return " ".join(text.split())[:SUMMARY_CHARACTERS]


def _organiser(meeting: Meeting) -> vCalAddress:
    booker = meeting.organiser
    if not meeting.mailbox and has_address(booker):
        return _address(booker.email, booker.name)
    return _address(meeting.mailbox or mailbox(), _("HR Assist for %s") % booker.name)


def _address(email: str, name: str) -> vCalAddress:
    address = vCalAddress(f"mailto:{email}")
    address.params["CN"] = "".join(char if char.isprintable() else " " for char in name)
    return address

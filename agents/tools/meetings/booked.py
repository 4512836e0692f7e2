"""Meetings that exist: listing them, and proposing to cancel one."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated
from zoneinfo import ZoneInfo

from django.urls import reverse
from pydantic import Field

from agents.models import Outcome
from agents.tools.base import Offer, Option, Result, Standing, ToolContext
from agents.tools.markup import escape, link
from agents.tools.meetings import options
from agents.tools.meetings.thread import Thread
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.schedule.meetings import availability, times
from hrassist.schedule.meetings.models import Meeting

NO_RECORD = "Your account is not linked to an employee record, so it has no meetings."
ONLY_OURS = "I only know of meetings that were booked here."
SHOWN_MEETINGS = 8

MeetingId = Annotated[int, Field(ge=1, lt=2**31)]


def my_meetings(
    context: ToolContext, start: date | None = None, end: date | None = None, only: list[MeetingId] | None = None
) -> Result:
    """List the asker's coming meetings, with the ids that moving and cancelling take."""
    viewer = context.viewer
    if viewer.employee is None:
        return no_record()
    zone = availability.zone_of(viewer.employee)
    found = [
        item
        for item in coming(viewer, only)
        if (start or date.min) <= item.start.astimezone(zone).date() <= (end or date.max)
    ]
    if not found:
        return _none_fits(viewer, Outcome.ANSWERED)
    shown, page = found[:SHOWN_MEETINGS], reverse("meeting-list")
    more = f"There are {len(found)} in all. " if found != shown else ""
    reply = (
        f"Coming up (your time, {escape(times.zone_name(zone))}):\n\n{numbered(shown, viewer, zone)}\n\n"
        f"{more}{ONLY_OURS} Their calendar files are under {link('Meetings', page)}."
    )
    thread = Thread(meetings=[item.pk for item in shown])
    observation = f"{reply}\n\nTheir ids, in order: {', '.join(map(str, thread.meetings))}"
    return Result(observation=observation, reply=reply, links=[page], memory=thread.memory)


def call_off_meeting(context: ToolContext, meetings: list[MeetingId]) -> Result:
    """Propose to cancel a booked meeting. Given several ids, the employee picks one."""
    viewer = context.viewer
    if (asker := viewer.employee) is None:
        return no_record()
    found = organised(viewer, meetings, "cancel")
    if isinstance(found, Result):
        return found
    zone = availability.zone_of(asker)
    choices = [
        Option(
            label=f"Cancel {label(item, viewer, zone)}",
            shown=options.shown(item.start, item.end, [asker, *others(item, viewer)], zone),
            details={"meeting": item.pk},
            wordings=["cancel it", "cancel"] if len(found) == 1 else [],
        )
        for item in found
    ]
    clock = f"(your time, {escape(times.zone_name(zone))})"
    if len(found) == 1:
        reply = f"Shall I cancel the meeting on {describe(found[0], viewer, zone)} {clock}?"
    else:
        reply = f"Which meeting shall I cancel {clock}?\n\n{numbered(found, viewer, zone)}"
    return Result.say(
        Outcome.ANSWERED,
        reply,
        offer=Offer(kind="meeting", action="cancel_meeting", options=choices),
        memory=Thread(meetings=[item.pk for item in found]).memory,
    )


def no_record() -> Result:
    return Result.say(Outcome.NOT_FOUND, NO_RECORD, standing=Standing.CONCLUSIVE)


def coming(viewer: Viewer, pks: Sequence[int] | None = None) -> list[Meeting]:
    own = Meeting.objects.visible_to(viewer).upcoming().select_related("organiser").prefetch_related("attendees")
    return [meeting for meeting in own if pks is None or meeting.pk in pks]


def organised(viewer: Viewer, pks: Sequence[int], verb: str) -> list[Meeting] | Result:
    """Those of these meetings that the viewer may change, or the reply that says why there are none."""
    if not (found := coming(viewer, pks)):
        return _none_fits(viewer, Outcome.NOT_FOUND)
    own = [item for item in found if item.organiser == viewer.employee][:SHOWN_MEETINGS]
    refusal = f"Only the organiser, {escape(found[0].organiser.name)}, can {verb} that meeting."
    return own or Result.say(Outcome.DENIED, refusal)


def _none_fits(viewer: Viewer, outcome: Outcome) -> Result:
    has_any = Meeting.objects.visible_to(viewer).upcoming().exists()
    nothing = "None of your coming meetings fits that." if has_any else "You have no meetings coming up."
    memory = Thread().memory
    return Result.say(outcome, f"{nothing} {ONLY_OURS}", standing=Standing.CONCLUSIVE, memory=memory)


def others(meeting: Meeting, viewer: Viewer) -> list[Employee]:
    return sorted((person for person in meeting.attendees.all() if person != viewer.employee), key=str)


def label(meeting: Meeting, viewer: Viewer, zone: ZoneInfo) -> str:
    return f"{times.span(meeting.start, meeting.end, zone)} with {options.names(others(meeting, viewer))}"


def describe(meeting: Meeting, viewer: Viewer, zone: ZoneInfo) -> str:
    return escape(label(meeting, viewer, zone) + (f" about {meeting.topic}" if meeting.topic else ""))


def numbered(meetings: Sequence[Meeting], viewer: Viewer, zone: ZoneInfo) -> str:
    return "\n".join(f"{number}. {describe(meeting, viewer, zone)}" for number, meeting in enumerate(meetings, 1))

"""The meeting tools. They only look and propose; `actions` holds what a yes does."""

from datetime import datetime
from typing import Annotated, Literal

from django.urls import reverse
from django.utils import timezone
from pydantic import Field, StringConstraints

from agents.models import Outcome
from agents.tools.base import Offer, Option, Result, Standing, ToolContext
from agents.tools.markup import escape, link
from agents.tools.meetings import attendees, booked, options
from agents.tools.meetings.constraints import MeetingConstraints, Thread
from agents.tools.records import wording
from agents.tools.records.tool import SHOWN_NAMESAKES
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.meetings import availability, services, times
from hrassist.schedule.meetings.models import Meeting

Words = Annotated[str, StringConstraints(max_length=2000, pattern=r"^[^\x00]*$")]
People = Annotated[list[Words], Field(max_length=100)]
NO_RECORD = "Your account is not linked to an employee record, so it has no meetings."
ONLY_OURS = "I only know of meetings that were booked here."
SHOWN_MEETINGS = 8


def local_now(employee: Employee) -> datetime:
    return timezone.now().astimezone(availability.zone_of(employee))


def find_meeting_times(
    context: ToolContext,
    people: People,
    when: Words = "",
    topic: Words = "",
    without: People | None = None,
    earlier: MeetingConstraints | None = None,
) -> Result:
    """Propose times for a new meeting. `people`: names, "my manager", "my team", "someone in HR".
    `when`: the employee's own words for days, time and length, from all turns."""
    thread = Thread(people=people, without=without or [], constraints=earlier or MeetingConstraints())
    if (asker := context.viewer.employee) is None:
        return Result.say(Outcome.NOT_FOUND, NO_RECORD, standing=Standing.CONCLUSIVE)
    try:
        thread.topic = services.clean_topic(topic)
        thread.constraints = thread.constraints.amended(when, local_now(asker))
    except Refusal as refusal:
        return _ask_again(refusal, thread)
    return propose(context.viewer, asker, thread)


def propose(viewer: Viewer, asker: Employee, thread: Thread) -> Result:
    try:
        party = attendees.gather(viewer, thread.people, thread.without)
    except attendees.Unsettled as doubt:
        return _ask_who(doubt, thread)
    except Refusal as refusal:
        thread.people = []
        return Result.say(Outcome.CLARIFY, f"{escape(str(refusal))} Who should be there?", memory=thread.memory)
    if not party.required and not party.pool:
        thread.people = []
        return Result.say(Outcome.CLARIFY, "Who would you like to meet?", memory=thread.memory)
    return options.offer(asker, party, thread)


def _ask_again(refusal: Refusal, thread: Thread) -> Result:
    return Result.say(Outcome.CLARIFY, f"{escape(str(refusal))} What would suit you instead?", memory=thread.memory)


def _ask_who(doubt: attendees.Unsettled, thread: Thread) -> Result:
    thread.unsettled = doubt.reference
    if not doubt.pks:
        reply = f"I could not find {escape(doubt.reference[:80])} in the directory, and I can only invite colleagues."
        return Result.say(Outcome.CLARIFY, f"{reply} Who do you mean?", memory=thread.memory)
    namesakes = list(Employee.objects.filter(pk__in=doubt.pks[:SHOWN_NAMESAKES]).order_by("name", "pk"))
    thread.namesakes = [person.employee_id for person in namesakes]
    listed = "\n".join(f"- {wording.introduce(person)}" for person in namesakes)
    reply = f"{wording.people(len(doubt.pks))} fit that name. Which one do you mean?\n\n{listed}"
    observation = f"{reply}\n\nTheir ids, in order: {', '.join(thread.namesakes)}"
    return Result(outcome=Outcome.CLARIFY, observation=observation, reply=reply, memory=thread.memory)


def my_meetings(
    context: ToolContext,
    do: Literal["list", "move", "cancel"] = "list",
    which: Words = "",
    to: Words = "",
    meeting: Annotated[int, Field(ge=1, lt=2**31)] | None = None,
    earlier: MeetingConstraints | None = None,
) -> Result:
    """List the asker's booked meetings, or propose to move or cancel one.
    `which` ("with Alex on Monday") and `to` (the new time) are in the employee's own words."""
    viewer = context.viewer
    if (asker := viewer.employee) is None:
        return Result.say(Outcome.NOT_FOUND, NO_RECORD, standing=Standing.CONCLUSIVE)
    now = local_now(asker)
    try:
        own = Meeting.objects.visible_to(viewer).upcoming()
        found = list(own.filter(pk=meeting)) if meeting else booked.matching(viewer, which, now)
    except Refusal as refusal:
        return Result.say(Outcome.CLARIFY, escape(str(refusal)))
    if not found:
        nothing = "None of your coming meetings fits that." if own.exists() else "You have no meetings coming up."
        outcome = Outcome.ANSWERED if do == "list" else Outcome.NOT_FOUND
        return Result.say(
            outcome, f"{nothing} {ONLY_OURS}", standing=Standing.CONCLUSIVE, memory=Thread(stage="settled").memory
        )
    if do == "list":
        return _listed(viewer, asker, found)
    if not (organised := [item for item in found if item.organiser == asker][:SHOWN_MEETINGS]):
        return Result.say(
            Outcome.DENIED, f"Only the organiser, {escape(found[0].organiser.name)}, can {do} that meeting."
        )
    if do == "cancel":
        return _propose_cancelling(viewer, asker, organised)
    thread = Thread(stage="move", meetings=[item.pk for item in organised], to=to)
    if len(organised) > 1:
        listed = booked.numbered(organised, viewer, availability.zone_of(asker))
        return Result.say(Outcome.CLARIFY, f"Which meeting would you like to move?\n\n{listed}", memory=thread.memory)
    thread.constraints = earlier or MeetingConstraints(minutes=organised[0].minutes)
    try:
        thread.constraints = earlier.amended(to, now) if earlier else booked.destination(organised[0], to, now)
    except Refusal as refusal:
        return _ask_again(refusal, thread)
    return propose_moving(viewer, asker, organised[0], thread)


def propose_moving(viewer: Viewer, asker: Employee, meeting: Meeting, thread: Thread) -> Result:
    staying = [person for person in booked.others(meeting, viewer) if person.state != Employee.State.LEFT]
    if not staying:
        return Result.say(Outcome.DENIED, "Nobody else in that meeting is still in the directory. You can cancel it.")
    return options.offer(asker, attendees.Party(staying), thread, meeting)


def _listed(viewer: Viewer, asker: Employee, found: list[Meeting]) -> Result:
    zone, shown, page = availability.zone_of(asker), found[:SHOWN_MEETINGS], reverse("meeting-list")
    more = f"There are {len(found)} in all. " if found != shown else ""
    reply = (
        f"Coming up (your time, {escape(times.zone_name(zone))}):\n\n{booked.numbered(shown, viewer, zone)}\n\n"
        f"{more}{ONLY_OURS} Their calendar files are under {link('Meetings', page)}."
    )
    thread = Thread(stage="settled", meetings=[item.pk for item in shown])
    return Result.say(Outcome.ANSWERED, reply, links=[page], memory=thread.memory)


def _propose_cancelling(viewer: Viewer, asker: Employee, meetings: list[Meeting]) -> Result:
    zone = availability.zone_of(asker)
    choices = [
        Option(
            label=f"Cancel {booked.label(item, viewer, zone)}",
            shown=options.shown(item.start, item.end, [asker, *booked.others(item, viewer)], zone),
            details={"meeting": item.pk},
            wordings=["cancel it", "cancel"] if len(meetings) == 1 else [],
        )
        for item in meetings
    ]
    clock = f"(your time, {escape(times.zone_name(zone))})"
    if len(meetings) == 1:
        reply = f"Shall I cancel the meeting on {booked.describe(meetings[0], viewer, zone)} {clock}?"
    else:
        reply = f"Which meeting shall I cancel {clock}?\n\n{booked.numbered(meetings, viewer, zone)}"
    return Result.say(
        Outcome.ANSWERED,
        reply,
        offer=Offer(kind="meeting", action="cancel_meeting", options=choices),
        memory=Thread(stage="cancel", meetings=[item.pk for item in meetings]).memory,
    )

"""What a yes to a meeting proposal does."""

from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from agents.models import Outcome
from agents.tools import cards
from agents.tools.base import ActionContext, Result, Tool, ToolContext, Unavailable
from agents.tools.markup import escape, link
from agents.tools.meetings import booked, tools
from agents.tools.meetings.options import names
from agents.tools.meetings.thread import Thread
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.meetings import availability, invitations, services, times
from hrassist.schedule.meetings.models import Meeting
from hrassist.system.mail import outbox


def book_meeting(context: ActionContext, details: dict[str, Any]) -> Result:
    # A proposal stored before meetings had cards has its topic under "thread", and no arguments.
    asker, topic = _asker(context), (details.get("arguments") or details["thread"]).get("topic", "")
    others = [Employee(pk=pk) for pk in details["others"]]  # The service loads them under its lock.
    try:
        meeting = services.book(
            asker,
            others,
            *_span(details),
            topic=topic,
            actor=context.viewer.user,
            key=context.key,
            run_id=context.run_id,
        )
    except services.SlotTaken as taken:
        people = list(Employee.objects.filter(pk__in=details["others"]).values_list("employee_id", flat=True))
        message = f"{taken} Nothing was booked."
        raise _unavailable(message, context, tools.FIND, details, people=people, topic=topic) from None
    return _done(context, meeting, "Booked:", "invitation")


def move_meeting(context: ActionContext, details: dict[str, Any]) -> Result:
    meeting = _meeting(context, details)
    try:
        services.move(meeting, *_span(details), actor=context.viewer.user, run_id=context.run_id)
    except services.SlotTaken as taken:
        raise _unavailable(f"{taken} Nothing was changed.", context, tools.MOVE, details, meeting=meeting.pk) from None
    return _done(context, meeting, "Moved to", "new invitation")


def cancel_meeting(context: ActionContext, details: dict[str, Any]) -> Result:
    meeting = services.cancel(_meeting(context, details), actor=context.viewer.user, run_id=context.run_id)
    return _done(context, meeting, "Cancelled:", "cancellation")


def _asker(context: ActionContext) -> Employee:
    if context.viewer.employee is None:
        raise Refusal(booked.NO_RECORD)
    return context.viewer.employee


def _meeting(context: ActionContext, details: dict[str, Any]) -> Meeting:
    if (meeting := Meeting.objects.visible_to(context.viewer).filter(pk=details["meeting"]).first()) is None:
        raise Refusal("That meeting no longer exists.")
    return meeting


def _span(details: dict[str, Any]) -> tuple[datetime, datetime]:
    return datetime.fromisoformat(details["start"]), datetime.fromisoformat(details["end"])


def _unavailable(message: str, context: ActionContext, tool: Tool, details: dict[str, Any], **who: Any) -> Unavailable:
    """With other times, looked for as these were. If this one has passed, they are for the days to come."""
    start, end = _span(details)
    arguments = details.get("arguments") or {**who, "minutes": (end - start) // timedelta(minutes=1)}
    if start <= timezone.now() or "start" not in arguments:
        first = max(start, timezone.now()).astimezone(availability.zone_of(_asker(context))).date()
        arguments = {**arguments, "start": first, "end": first + timedelta(days=services.USUAL_DAYS - 1)}
    instead = cards.call(tool, arguments, ToolContext(context.viewer))
    reply = f"{message} {instead.reply}"
    return Unavailable(message, instead.model_copy(update={"reply": reply, "observation": reply}))


def _done(context: ActionContext, meeting: Meeting, headline: str, letter: str) -> Result:
    zone, others = availability.zone_of(_asker(context)), booked.others(meeting, context.viewer)
    unreachable = [person for person in others if not invitations.has_address(person)]
    reachable = [person for person in others if person not in unreachable]
    if not outbox.is_configured():
        mail = f"Email is not set up here, so nothing was sent. Please tell {escape(names(others))} yourself."
    else:
        mail = f"The {letter} is being emailed to {escape(names(reachable))}. " if reachable else ""
        if unreachable:
            mail += f"I have no email address for {escape(names(unreachable))}, so nothing was sent to them."
    reply = (
        f"{headline} {booked.describe(meeting, context.viewer, zone)} (your time, {escape(times.zone_name(zone))})."
        f"\n\n{mail.strip()}\n\n{link('Download the calendar file (.ics)', meeting.ics_url)}"
    )
    memory = {**Thread(meetings=[meeting.pk]).memory, "people": [item.employee_id for item in others]}
    return Result.say(Outcome.ANSWERED, reply, links=[meeting.ics_url], memory=memory)

"""What a yes to a meeting proposal does."""

from datetime import datetime
from typing import Any

from agents.models import Outcome
from agents.tools.base import ActionContext, Result, Unavailable
from agents.tools.markup import escape, link
from agents.tools.meetings import booked, tools
from agents.tools.meetings.constraints import Thread
from agents.tools.meetings.options import names
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.meetings import availability, invitations, services, times
from hrassist.schedule.meetings.models import Meeting
from hrassist.system.mail import outbox


def book_meeting(context: ActionContext, details: dict[str, Any]) -> Result:
    asker, thread = _asker(context), Thread.model_validate(details["thread"])
    others = [Employee(pk=pk) for pk in details["others"]]  # The service loads them under its lock.
    try:
        meeting = services.book(
            asker,
            others,
            *_span(details),
            topic=thread.topic,
            actor=context.viewer.user,
            key=context.key,
            run_id=context.run_id,
        )
    except services.SlotTaken as taken:
        raise _unavailable(f"{taken} Nothing was booked.", tools.propose(context.viewer, asker, thread)) from None
    return _done(context, meeting, "Booked:", "invitation")


def move_meeting(context: ActionContext, details: dict[str, Any]) -> Result:
    meeting = _meeting(context, details)
    try:
        services.move(meeting, *_span(details), actor=context.viewer.user, run_id=context.run_id)
    except services.SlotTaken as taken:
        instead = tools.propose_moving(
            context.viewer, _asker(context), meeting, Thread.model_validate(details["thread"])
        )
        raise _unavailable(f"{taken} Nothing was changed.", instead) from None
    return _done(context, meeting, "Moved to", "new invitation")


def cancel_meeting(context: ActionContext, details: dict[str, Any]) -> Result:
    meeting = services.cancel(_meeting(context, details), actor=context.viewer.user, run_id=context.run_id)
    return _done(context, meeting, "Cancelled:", "cancellation")


def _asker(context: ActionContext) -> Employee:
    if context.viewer.employee is None:
        raise Refusal(tools.NO_RECORD)
    return context.viewer.employee


def _meeting(context: ActionContext, details: dict[str, Any]) -> Meeting:
    if (meeting := Meeting.objects.visible_to(context.viewer).filter(pk=details["meeting"]).first()) is None:
        raise Refusal("That meeting no longer exists.")
    return meeting


def _span(details: dict[str, Any]) -> tuple[datetime, datetime]:
    return datetime.fromisoformat(details["start"]), datetime.fromisoformat(details["end"])


def _unavailable(message: str, instead: Result) -> Unavailable:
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
    memory = {**Thread(stage="settled", meetings=[meeting.pk]).memory, "people": [item.employee_id for item in others]}
    return Result.say(Outcome.ANSWERED, reply, links=[meeting.ics_url], memory=memory)

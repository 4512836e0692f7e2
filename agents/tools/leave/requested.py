"""Leave that has been requested: its status, and cancelling it. Deciding on it is for a person, on its page."""

from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from agents.models import Outcome
from agents.tools.base import ActionContext, Offer, Option, Result, ToolContext
from agents.tools.leave import asking, changes, reading, wording
from agents.tools.leave.away import Words
from agents.tools.leave.drafts import Draft
from agents.tools.leave.reading import Asker
from agents.tools.markup import escape, link
from agents.tools.records.tool import read_of_others
from hrassist.errors import Refusal
from hrassist.schedule.leave import services
from hrassist.schedule.leave.models import LeaveRequest

Status = LeaveRequest.Status

SHOWN = 12
MAX_OPTIONS = 4
RECENT = timedelta(days=60)
NEVER_DECIDES = "I never approve or decline leave; the manager does that on the request's page."


def list_leave(context: ToolContext, to_decide: bool = False) -> Result:
    """The asker's leave requests and their status. With `to_decide`, links to those that await their decision."""
    viewer = context.viewer
    if to_decide:
        requests = list(LeaveRequest.objects.waiting_for(viewer).select_related("employee", "leave_type"))
        lines = [f"{escape(request.employee.name)}: {wording.described(request)}" for request in requests[:SHOWN]]
        opening = f"{NEVER_DECIDES} {'Waiting for you:' if requests else 'No request is waiting for you.'}"
    elif viewer.employee is None:
        return Result.say(Outcome.DENIED, reading.NO_RECORD)
    else:
        today = timezone.localdate()
        own = LeaveRequest.objects.filter(employee=viewer.employee).exclude(status=Status.REPLACED)
        own = own.filter(last_day__gte=today - RECENT) | own.filter(status=Status.PENDING)
        requests = sorted(own.select_related("leave_type", "approver"), key=lambda request: request.last_day < today)
        lines = [f"{wording.described(request)}: {_status(request)}" for request in requests[:SHOWN]]
        opening = "Your leave requests:" if requests else "You have no recent or coming leave that was requested here."
    pages = [wording.page_of(request) for request in requests[:SHOWN]]
    rows = [f"- {line} ({link('open', page)})" for line, page in zip(lines, pages, strict=True)]
    rows += [f"- and {len(requests) - SHOWN} more"] if len(requests) > SHOWN else []
    live = [request.pk for request in requests if request.status in (Status.PENDING, Status.APPROVED)]
    memory = {"request": live[0] if len(live) == 1 and not to_decide else None}
    people = list(dict.fromkeys(request.employee for request in requests)) if to_decide else []
    events = read_of_others(viewer, people[:SHOWN], len(people), ["leave requests"])
    reply = "\n".join([opening, "", *rows]).strip()
    return Result.say(Outcome.ANSWERED, reply, links=pages, memory={"leave": memory}, events=events)


def _status(request: LeaveRequest) -> str:
    if request.status == Status.PENDING:
        return f"**pending** with {wording.name_of(request.approver)}" + ", as a change" * bool(request.replaces_id)
    return f"**{request.status}**" + (", with a comment" if request.comment else "")


def cancel_leave(context: ToolContext, which: Words = "", known: int | None = None) -> Result:
    """Propose cancelling the asker's leave. `which` is its dates or kind, in their own words."""
    if (employee := context.viewer.employee) is None:
        return Result.say(Outcome.DENIED, reading.NO_RECORD)
    if reading.is_for_another(employee, context.message if context.is_for_model else which):
        return Result.say(Outcome.DENIED, reading.NOT_YOURS)
    asker = Asker.of(employee)
    try:
        requests, days = changes.matching(asker, which, known)
    except Refusal as refusal:
        return changes.which_one(asker, str(refusal), cancelling=which)
    if not 0 < len(requests) <= MAX_OPTIONS:
        return changes.which_one(asker, "" if requests else "I found no such leave.", cancelling=which)
    options = [
        Option(
            label=f"Cancel {request.length} of {request.leave_type.label}, {request}",
            shown={"first_day": request.first_day.isoformat(), "last_day": request.last_day.isoformat()},
            details={"request": request.pk},
            wordings=["all of it", "the whole request"] if len(requests) == 1 else [],
        )
        for request in requests
        if not services.has_begun(request)
    ]
    if len(requests) == 1:
        options = [*_only(asker, requests[0], days), *options]
    if not options:
        return Result.say(Outcome.ANSWERED, "That leave has already begun, so HR has to cancel it.")
    reply = f"Shall I cancel your {requests[0].status} leave: {wording.described(requests[0])}?"
    if len(options) > 1 or len(requests) > 1 or "draft" in options[0].details:
        listed = "\n".join(f"{number}. {escape(option.label)}" for number, option in enumerate(options, 1))
        reply = f"What shall I cancel?\n\n{listed}"
    memory = {"leave": {"request": requests[0].pk if len(requests) == 1 else None}}
    offer = Offer(kind="leave", action=withdraw_leave.__name__, options=options)
    return Result.say(Outcome.ANSWERED, reply, offer=offer, memory=memory)


def _only(asker: Asker, request: LeaveRequest, days: set[date]) -> list[Option]:
    """The option of cancelling only some days of a request, which means changing it to the days that remain."""
    whole = Draft.of(request, asker)
    rest = whole.on(set(whole.days) - days)
    if rest.days and rest.days != whole.days:
        with suppress(Refusal):
            count = services.check(asker.employee, request.kind, rest.days, rest.halves, rest.hours, request)
            dropped = wording.days_with_parts((day, "") for day in days.intersection(whole.days))
            label = f"Cancel only {dropped}, and send the rest for approval"
            return [asking.option_for(rest, request.leave_type, count, label)]
    return []


def withdraw_leave(context: ActionContext, details: dict[str, Any]) -> Result:
    if "draft" in details:
        return asking.submit_leave(context, details)
    if (employee := context.viewer.employee) is None:
        raise Refusal(reading.NO_RECORD)
    request = changes.own_request(employee, details["request"])
    services.cancel(request, actor=context.viewer.user, run_id=context.run_id)
    reply = f"Cancelled: {wording.described(request)}. {asking.told(request)}"
    if request.replaces and request.replaces.status == Status.APPROVED:
        reply += f" That was a change, so your approved leave stands: {wording.described(request.replaces)}."
    return Result.say(Outcome.ANSWERED, reply, memory={"leave": {}})

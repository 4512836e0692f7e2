"""Leave that has been requested: its status, and cancelling it. Deciding on it is for a person, on its page."""

from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated, Any

from django.db.models import Q
from django.utils import timezone
from pydantic import Field

from agents.models import Outcome
from agents.tools.base import ActionContext, Offer, Option, Result, ToolContext
from agents.tools.leave import asking, wording
from agents.tools.leave.asking import Days, Doubt, ProposedLeave, RequestId
from agents.tools.markup import escape, link
from agents.tools.records.tool import read_of_others
from hrassist.errors import Refusal
from hrassist.schedule.leave import services
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.leave.periods import HALVES, Period
from hrassist.schedule.worktime.schedules import schedules_for

Status = LeaveRequest.Status

SHOWN = 12
MAX_OPTIONS = 4
RECENT = timedelta(days=60)
NONE_LATELY = "You have no recent or coming leave that was requested here."
NEVER_DECIDES = "I never approve or decline leave; the manager does that on the request's page."


def list_leave(context: ToolContext, to_decide: bool = False, days: Days | None = None) -> Result:
    """The asker's leave requests and their status. With `to_decide`, links to those that await their decision."""
    viewer = context.viewer
    if to_decide:
        requests = list(LeaveRequest.objects.waiting_for(viewer).select_related("employee", "kind"))
        lines = [f"{escape(request.employee.name)}: {wording.described(request)}" for request in requests[:SHOWN]]
        opening = f"{NEVER_DECIDES} {'Waiting for you:' if requests else 'No request is waiting for you.'}"
    elif viewer.employee is None:
        return Result.say(Outcome.DENIED, wording.NO_RECORD)
    else:
        today = timezone.localdate()
        own = LeaveRequest.objects.filter(employee=viewer.employee).exclude(status=Status.REPLACED)
        recent = Q(last_day__gte=today - RECENT) | Q(status=Status.PENDING)
        own = own.filter(Q(first_day__lte=max(days), last_day__gte=min(days)) if days else recent)
        requests = sorted(own.select_related("kind", "approver"), key=lambda request: request.last_day < today)
        lines = [f"{wording.described(request)}: {_status(request)}" for request in requests[:SHOWN]]
        period = f" for {wording.span(min(days), max(days))}" if days else ""
        none = f"You have requested no leave here{period}." if days else NONE_LATELY
        opening = f"Your leave requests{period}:" if requests else none
    pages = [wording.page_of(request) for request in requests[:SHOWN]]
    rows = [f"- {line} ({link('open', page)})" for line, page in zip(lines, pages, strict=True)]
    rows += [f"- and {len(requests) - SHOWN} more"] if len(requests) > SHOWN else []
    live = [request.pk for request in requests if request.status in (Status.PENDING, Status.APPROVED)]
    memory = {"request": live[0] if len(live) == 1 and not to_decide else None}
    people = list(dict.fromkeys(request.employee for request in requests)) if to_decide else []
    events = read_of_others(viewer, people[:SHOWN], len(people), ["leave requests"])
    reply = "\n".join([opening, "", *rows]).strip()
    ids = "".join(f"\nRequest {request.pk} is {request}." for request in requests[:SHOWN] if context.is_for_model)
    return Result(observation=reply + ids, reply=reply, links=pages, memory={"leave": memory}, events=events)


def _status(request: LeaveRequest) -> str:
    if request.status == Status.PENDING:
        return f"**pending** with {wording.name_of(request.approver)}" + ", as a change" * bool(request.replaces_id)
    comment = " ".join(request.comment.split())
    return f"**{request.status_label.lower()}**" + f", with the comment “{escape(comment)}”" * bool(comment)


def cancel_leave(
    context: ToolContext,
    requests: Annotated[list[RequestId], Field(max_length=100)] | None = None,
    days: Days | None = None,
    doubt: Doubt = "",
) -> Result:
    """Propose cancelling the asker's leave: `requests` (ids from list_leave), or only these `days`."""
    if (employee := context.viewer.employee) is None:
        return Result.say(Outcome.DENIED, wording.NO_RECORD)
    if not (ahead := services.upcoming(employee)):
        return Result.say(Outcome.ANSWERED, wording.NONE_AHEAD)
    found = [request for request in ahead if requests is None or request.pk in requests]
    found = [request for request in found if not days or any(day.date in days for day in request.days.all())]
    if not 0 < len(found) <= MAX_OPTIONS:
        return wording.which_one(ahead, doubt or ("" if found else "I found no such leave."))
    return _offer_to_cancel(found, set(days or ()))


def _offer_to_cancel(requests: list[LeaveRequest], days: set[date]) -> Result:
    options = [
        Option(
            label=f"Cancel {request.length} of {request.kind.label}, {request}",
            shown={"first_day": request.first_day.isoformat(), "last_day": request.last_day.isoformat()},
            details={"request": request.pk},
            wordings=["all of it", "the whole request"] if len(requests) == 1 else [],
        )
        for request in requests
        if not services.has_begun(request)
    ]
    if len(requests) == 1:
        options = [*_only(requests[0], days), *options]
    if not options:
        return Result.say(Outcome.ANSWERED, "That leave has already begun, so HR has to cancel it.")
    reply = f"Shall I cancel your {requests[0].status_label.lower()} leave: {wording.described(requests[0])}?"
    if len(options) > 1 or len(requests) > 1 or "draft" in options[0].details:
        listed = "\n".join(f"{number}. {escape(option.label)}" for number, option in enumerate(options, 1))
        reply = f"What shall I cancel?\n\n{listed}"
    memory = {"leave": {"request": requests[0].pk if len(requests) == 1 else None}}
    offer = Offer(kind="leave", action=withdraw_leave.__name__, options=options)
    return Result.say(Outcome.ANSWERED, reply, offer=offer, memory=memory)


def _only(request: LeaveRequest, days: set[date]) -> list[Option]:
    """The option of cancelling only some days of a request, which means changing it to the days that remain."""
    employee, booked = request.employee, {day.date: day.part for day in request.days.all()}
    if days & set(booked) and (rest := {day: part for day, part in booked.items() if day not in days}):
        hours = Period.of_request(request, schedules_for([employee])[employee.pk]).hours
        halves = {day: half for day, part in rest.items() for half in HALVES.values() if part == half}
        leave = ProposedLeave(kind=request.kind.key, days=list(rest), halves=halves, hours=hours, replacing=request.pk)
        with suppress(Refusal):
            count = services.check(employee, request.kind, leave.days, halves, hours, request)
            dropped = wording.days_with_parts((day, "") for day in days & set(booked))
            label = f"Cancel only {dropped}" + ", and send the rest for approval" * (not request.kind.is_sickness)
            return [asking.option_for(leave, request.kind, count, label)]
    return []


def withdraw_leave(context: ActionContext, details: dict[str, Any]) -> Result:
    if "draft" in details:
        return asking.submit_leave(context, details)
    if (employee := context.viewer.employee) is None:
        raise Refusal(wording.NO_RECORD)
    request = asking.own_request(employee, details["request"])
    services.cancel(request, actor=context.viewer.user, run_id=context.run_id)
    reply = f"Cancelled: {wording.described(request)}. {asking.told(request)}"
    if request.replaces and request.replaces.status == Status.APPROVED:
        reply += f" That was a change, so your approved leave stands: {wording.described(request.replaces)}."
    return Result.say(Outcome.ANSWERED, reply, memory={"leave": {}})

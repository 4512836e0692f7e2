"""From typed values to a proposed request, and from the employee's yes to a real one."""

from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Annotated, Any

from django.utils import timezone
from pydantic import BaseModel, Field

from agents.models import Outcome
from agents.tools.base import ActionContext, Offer, Option, Result, Standing, ToolContext
from agents.tools.leave import away, card, warnings, wording
from agents.tools.markup import escape, join, link
from agents.tools.records.tool import read_of_others
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave import approvers, forecasts, kinds, notice_periods, notices, services
from hrassist.schedule.leave.counting import MAX_DAYS, Count, Refused
from hrassist.schedule.leave.models import LeaveKind, LeaveRequest
from hrassist.schedule.leave.periods import DayPart, Period
from hrassist.schedule.worktime.schedules import Schedule, schedules_for
from hrassist.system.mail import outbox
from hrassist.text import numbers
from hrassist.text.when import Half

Days = Annotated[list[date], Field(max_length=MAX_DAYS)]
Hours = Annotated[Decimal, Field(gt=0, le=24, decimal_places=4)]
KindName = Annotated[str, Field(max_length=200)]
RequestId = Annotated[int, Field(ge=1, lt=2**31)]
# Why the built-in reasoner left a value empty.
Doubt = Annotated[str, Field(max_length=300)]

NO_KINDS = "Your record holds no leave balance, so I cannot request leave for you. HR can help."
QUESTIONS = {
    "start": "Which days would you like off?",
    "end": "What is the last day?",
    "start_part": "Is the half day the morning or the afternoon?",
    "end_part": "Is the half day the morning or the afternoon?",
}


class ProposedLeave(BaseModel):
    """As a proposal stores it."""

    kind: str
    days: list[date]
    halves: dict[date, Half] = {}
    hours: Decimal | None = None
    replacing: int | None = None


def request_leave(
    context: ToolContext,
    start: date | None = None,
    end: date | None = None,
    kind: KindName | None = "",
    start_part: DayPart | None = "whole",
    end_part: DayPart | None = "whole",
    skip: Days | None = None,
    hours: Hours | None = None,
    doubt: Doubt = "",
) -> Result:
    """Propose leave, or report sickness, for the asker alone. Leave out a date that you are unsure of.

    `kind` is its name; holiday by default. `skip`: days worked in between. `hours`: off each day, for part of a day.
    """
    period = Period(start=start, end=end, start_part=start_part, end_part=end_part, skip=skip or [], hours=hours)
    return _open(context, kind, period, None, doubt)


def change_leave(
    context: ToolContext,
    request: RequestId | None = None,
    start: date | None = None,
    end: date | None = None,
    kind: KindName | None = "",
    start_part: DayPart | None = "whole",
    end_part: DayPart | None = "whole",
    skip: Days | None = None,
    hours: Hours | None = None,
    doubt: Doubt = "",
) -> Result:
    """Propose new days for the asker's `request`, an id from list_leave. Without days, opens it for editing."""
    if (employee := context.viewer.employee) is None:
        return Result.say(Outcome.DENIED, wording.NO_RECORD)
    if not (ahead := services.changeable(employee)):
        return Result.say(Outcome.ANSWERED, wording.NONE_AHEAD)
    found = [item for item in ahead if request is None or request in (item.pk, item.replaces_id)]
    if len(found) != 1 or (doubt and request is None):
        asked = wording.which_one(ahead, doubt if found else "I found no such leave of yours.")
        return asked.model_copy(update={"card": card.card_for(context.viewer, {"request": None})})
    period = Period(start=start, end=end, start_part=start_part, end_part=end_part, skip=skip or [], hours=hours)
    if start is None and end is None:
        period = Period.of_request(found[0], schedules_for([employee])[employee.pk])
    return _open(context, found[0].kind.key if kind == "" else kind, period, found[0], doubt)


def _open(context: ToolContext, name: str | None, period: Period, replacing: LeaveRequest | None, doubt: str) -> Result:
    """The card with these values, and with a proposal if they are complete and can stand."""
    if (employee := context.viewer.employee) is None:
        return Result.say(Outcome.DENIED, wording.NO_RECORD)
    if not (offered := list(kinds.offered_to(employee))):
        return Result.say(Outcome.NOT_FOUND, NO_KINDS, standing=Standing.CONCLUSIVE)
    kind = None if name is None else kinds.choose(offered, name)
    period.skip = sorted({day for day in period.skip if (period.start or day) < day < (period.end or day)})
    values = period.model_dump(mode="json") | {"kind": kind.key if kind else None}
    values |= {"request": replacing.pk} if replacing else {}
    schedule = schedules_for([employee])[employee.pk]
    questions = [question for field, question in QUESTIONS.items() if values[field] is None][:1]
    if kind is None:
        questions.append(f"Which kind of leave is it: {join([escape(each.label) for each in offered], 'or')}?")
    elif replacing and kind == replacing.kind and period == Period.of_request(replacing, schedule):
        questions.append(f"You have {wording.described(replacing)}. Which days should it be instead?")
    if kind is None or questions or doubt:
        reply = " ".join([escape(doubt), *questions]).strip()
        return Result.say(Outcome.CLARIFY, reply, card=card.card_for(context.viewer, values))
    try:
        leave = ProposedLeave(kind=kind.key, days=period.days(), halves=period.halves(), hours=period.hours)
        leave.replacing = replacing.pk if replacing else None
        count = services.check(employee, kind, leave.days, leave.halves, leave.hours, replacing)
    except Refused as refusal:
        return Result.say(Outcome.CLARIFY, escape(str(refusal)), card=card.card_for(context.viewer, values, refusal))
    result, details = _propose(context, employee, schedule, kind, leave, count, replacing)
    result.card = card.card_for(context.viewer, values).model_copy(update={"details": details})
    return result


def _propose(
    context: ToolContext,
    employee: Employee,
    schedule: Schedule,
    kind: LeaveKind,
    leave: ProposedLeave,
    count: Count,
    replacing: LeaveRequest | None,
) -> tuple[Result, dict[str, Any]]:
    """The proposal, and what the card shows below its fields."""
    today, first = timezone.localdate(timezone=schedule.zone), count.days[0].date
    length, approver = numbers.quantity(count.amount, count.unit), approvers.first_for(employee)
    replaced = services.replaced_with(employee, replacing)
    opening = f"That is **{length} of {escape(kind.label)}**: {wording.counted(count, leave.hours)}"
    if replacing:
        opening += f" It takes the place of {wording.described(replacing)}."
    sentences, facts = _balance(employee, kind, schedule, count, replaced)
    paragraphs, clause = [opening, " ".join(sentences)], None
    if rule := notice_periods.rule_for(kind, count):
        is_met = notice_periods.is_met(rule, today, first, schedule)
        facts.append(
            {"label": "Notice", "text": f"{rule.period}: {'met' if is_met else 'not met'}", "warns": not is_met}
        )
        paragraphs[-1] += f" The notice of {rule.period} is {'met' if is_met else 'not met, but you can still ask'}."
    elif not kind.notice and not kind.is_sickness and (clause := warnings.notice_rule(context, kind)):
        given = numbers.quantity(max((first - today).days, 0), "days")
        facts.append({"label": "Notice", "text": f"{given} given; see the clause"})
        quotation = "\n".join(f"> {line}".rstrip() for line in clause.reply.splitlines())
        paragraphs.append(f"The leave starts in {given}. On notice, the handbook says:\n\n{quotation}")
    days = card.shown_days(first, count.days[-1].date)
    # Past absences would add up to a record of a colleague's leave.
    coming = sorted(day for day in {*days, *leave.days} if day >= today)
    absent = away.days_off(away.teammates(context.viewer, employee), coming)
    shown = dict(islice(absent.items(), warnings.SHOWN_PEOPLE))
    paragraphs += warnings.clashes(context.viewer, employee, schedule, count, shown)
    paragraphs += warnings.assumptions(schedule)
    if kind.is_sickness:
        if others := services.overlapping(employee, count, replaced):
            paragraphs.append(f"You also have leave then ({others[0]}). Ask HR whether you get those days back.")
        paragraphs.append(f"Shall I report it to {wording.name_of(approver)}? It needs no approval.")
    else:
        stands = any(item.status == LeaveRequest.Status.APPROVED for item in replaced)
        paragraphs.append(
            "Your approved leave stands until the change is approved. " * stands
            + f"Shall I send this to {wording.name_of(approver)} for approval?"
        )
    facts.append({"label": "Told" if kind.is_sickness else "Approver", "text": approver.name if approver else "HR"})
    label = f"{'Report' if kind.is_sickness else 'Request'} {length} of {kind.label}"
    result = Result.say(
        Outcome.ANSWERED,
        "\n\n".join(filter(None, map(str.strip, paragraphs))),
        citations=clause.citations if clause else [],
        links=clause.links if clause else [],
        events=read_of_others(context.viewer, list(shown), len(absent), ["time off"]),
        offer=Offer(kind="leave", action=submit_leave.__name__, options=[option_for(leave, kind, count, label)]),
    )
    return result, {"month": card.month_view(days, count, schedule, shown), "facts": facts}


def _balance(
    employee: Employee, kind: LeaveKind, schedule: Schedule, count: Count, replaced: list[LeaveRequest]
) -> tuple[list[str], list[dict[str, Any]]]:
    """The balance before and after, in each leave year that the leave touches: as sentences, and for the card."""
    if (account := forecasts.account_of(employee, kind, schedule)) is None:
        return [], [{"label": "Balance", "text": "None is kept"}]
    last = count.days[-1].date
    others = account.booked(with_pending=True, without=replaced)
    wanted = [(day.date, Fraction(day.amount)) for day in count.days]
    sentences, facts = [], []
    for before, after in zip(account.years(others, last), account.years(others + wanted, last), strict=True):
        if before.booked == after.booked:
            continue
        day = min(last, after.last)
        has, left = (wording.amount(year.on(day), count.unit) for year in (before, after))
        if account.terms is None or (before.first <= account.today and before.on(day) == before.on(account.today)):
            sentences.append(
                f"You have {has} {'today' if account.unknown(last) else 'available'}; this would leave {left}."
            )
            name = "Balance today"
        else:
            sentences.append(f"By {numbers.day(day)} you will have {has} available; this would leave {left}.")
            name = f"Balance on {day.day} {day:%b}"
        if saved := before.expired_by(day) - after.expired_by(day):
            sentences.append(f"It uses {wording.amount(saved, count.unit)} carried over that would otherwise expire.")
        if after.on(day) < 0 <= after.closing:
            sentences.append("What is added later in that leave year covers it.")
        facts.append(
            {"label": name, "text": f"{numbers.plain(before.on(day), 2)} → {left}", "warns": after.on(day) < 0}
        )
    if unknown := account.unknown(last):
        sentences.append(escape(unknown))
        facts.append({"label": "Balance then", "text": "Not known", "warns": True})
    return sentences, facts


def option_for(leave: ProposedLeave, kind: LeaveKind, count: Count, label: str) -> Option:
    shown = {
        "leave_type": kind.label,
        "first_day": count.days[0].date.isoformat(),
        "last_day": count.days[-1].date.isoformat(),
        "amount": numbers.plain(count.amount, grouped=False),
        "unit": count.unit,
        "days": [
            {"date": day.date.isoformat(), "part": day.part, "amount": numbers.plain(day.amount, grouped=False)}
            for day in count.days
        ],
    }
    return Option(label=label, shown=shown, details={"draft": leave.model_dump(mode="json"), "cost": str(count.amount)})


def submit_leave(context: ActionContext, details: dict[str, Any]) -> Result:
    employee, leave = context.viewer.employee, ProposedLeave.model_validate(details["draft"])
    if employee is None:
        raise Refusal(wording.NO_RECORD)
    if (kind := LeaveKind.objects.filter(key=leave.kind).first()) is None:
        raise Refusal("That kind of leave is no longer in the records.")
    request = services.submit(
        employee,
        kind,
        leave.days,
        leave.halves,
        leave.hours,
        actor=context.viewer.user,
        key=context.key,
        run_id=context.run_id,
        replacing=None if leave.replacing is None else own_request(employee, leave.replacing),
    )
    if numbers.plain(request.amount) != numbers.plain(Decimal(details["cost"])):
        raise Refusal("Your working days have changed since I counted these, so please ask again.")
    page = wording.page_of(request)
    done = f"Requested: {wording.described(request)}. It is pending until {wording.name_of(request.approver)} decides."
    if request.is_reported:
        done = f"Reported: {wording.described(request)}."
    reply = f"{done} {told(request)}\n\n{link('See the request', page)}"
    return Result.say(Outcome.ANSWERED, reply, links=[page], memory={"leave": {"request": request.pk}})


def own_request(employee: Employee, pk: int) -> LeaveRequest:
    if (request := LeaveRequest.objects.filter(employee=employee, pk=pk).first()) is None:
        raise Refusal("That leave request is no longer there.")
    return request


def told(request: LeaveRequest) -> str:
    name = wording.name_of(request.approver)
    if not outbox.is_configured():
        return f"Email is not set up, so no email was sent; {name} can see it after signing in here."
    if not any(notices.approver_addresses(request)):
        return f"I have no email address for {name}, so no email was sent; they can see it after signing in here."
    return f"An email to {name} is on its way."

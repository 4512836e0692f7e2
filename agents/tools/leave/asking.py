"""From the employee's words to a proposed request, and from their yes to a real one."""

from decimal import Decimal
from typing import Any

from agents.models import Outcome
from agents.tools.base import ActionContext, Offer, Option, Result, Standing, ToolContext
from agents.tools.leave import changes, reading, warnings, wording
from agents.tools.leave.away import Words
from agents.tools.leave.drafts import Draft
from agents.tools.leave.reading import Asker
from agents.tools.markup import escape, link
from hrassist.employees.models import Column, Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave import approvers, balances, notices, services
from hrassist.schedule.leave.counting import Count
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system.mail import outbox
from hrassist.text import numbers

NO_BALANCES = "Your record holds no leave balance, so I cannot request leave for you. HR can help."


def request_leave(
    context: ToolContext, when: Words, kind: Words = "", changing: Words | None = None, draft: Draft | None = None
) -> Result:
    """Propose leave for the asker. Give `when` and `kind` in their own words; never work out dates.

    To change leave already requested, give its dates (or "") as `changing`.
    """
    if (employee := context.viewer.employee) is None:
        return Result.say(Outcome.DENIED, reading.NO_RECORD)
    if reading.is_for_another(employee, context.message if context.is_for_model else f"{changing or ''} {when}"):
        return Result.say(Outcome.DENIED, reading.NOT_YOURS)
    asker = Asker.of(employee)
    draft = _with_kind(draft or Draft(), f"{kind} {when}")
    try:
        if changing is None:
            draft = draft.amended(reading.without_background(when), asker)
        else:
            found = changes.to_change(asker, changing, when, draft.replacing)
            if isinstance(found, Result):
                return found
            draft = _with_kind(found, f"{kind} {when}")
    except Refusal as refusal:
        return _ask(f"{refusal} Which days would you like off?".strip(), draft)
    return propose(context, asker, draft)


def _with_kind(draft: Draft, text: str) -> Draft:
    named = reading.named_kinds(text)
    if unknown := reading.unknown_kind(text, named):
        return draft.model_copy(update={"kind": "", "doubt": unknown})
    if len(named) > 1:
        return draft.model_copy(update={"kind": "", "doubt": "several"})
    return draft.model_copy(update={"kind": named[0].key, "doubt": ""}) if named else draft


def _ask(question: str, draft: Draft) -> Result:
    return wording.ask(question, draft=draft.model_dump(mode="json", exclude_defaults=True), is_asking=True)


def propose(context: ToolContext, asker: Asker, draft: Draft) -> Result:
    employee = asker.employee
    if not (kinds := reading.kinds_of(employee)):
        return Result.say(Outcome.NOT_FOUND, NO_BALANCES, standing=Standing.CONCLUSIVE)
    if (kind := _kind(draft, kinds)) is None:
        question = f"Which leave should this come from: {reading.choice_of(kinds)}?"
        if draft.doubt not in ("", "several"):
            question = (
                f"I hold no balance for “{escape(draft.doubt[:24])}”, so HR has to arrange that kind of leave. "
                f"Or shall I use your {reading.choice_of(kinds)}? If so, name it."
            )
        return _ask(question, draft)
    if not draft.days:
        return _ask(f"Which days would you like off? {wording.EXAMPLE}", draft)
    if draft.unsaid:
        days = wording.days_with_parts((day, "") for day in draft.unsaid)
        return _ask(f"For {days}: the morning or the afternoon?", draft)
    try:
        replacing = replaced_by(draft, employee)
        count = services.check(employee, kind.leave_kind, draft.days, draft.halves, draft.hours, replacing)
    except Refusal as refusal:
        return _ask(f"{escape(str(refusal))} Would you like other days?", draft)

    length, label = numbers.quantity(count.amount, count.unit), escape(kind.label)
    opening = f"That is **{length} of {label}**"
    if replacing:
        opening += f", in place of {wording.described(replacing)}"
    paragraphs = [f"{opening}:", wording.counted(count, draft.hours), _balance(employee, kind, count, replacing)]
    if not draft.kind and len(kinds) > 1:
        paragraphs[-1] += f" You named no kind of leave, so I took {label}."
    if asker.schedule.is_assumed:
        paragraphs.append("HR has not set up your location, so this uses a standard working week.")
    if rule := warnings.notice_rule(context, kind):
        quotation = "\n".join(f"> {line}".rstrip() for line in rule.reply.splitlines())
        paragraphs.append(f"On notice, the handbook says:\n\n{quotation}")
    clashes, events = warnings.clashes(context.viewer, asker, count)
    paragraphs += clashes
    if replacing and (replacing.status == LeaveRequest.Status.APPROVED or replacing.replaces_id):
        paragraphs.append("Your approved leave stands until the change is approved.")
    paragraphs.append(f"Shall I send this to {wording.name_of(approvers.first_for(employee))} for approval?")
    option = option_for(draft.model_copy(update={"kind": kind.key}), kind, count, f"Request {length} of {kind.label}")
    return Result.say(
        Outcome.ANSWERED,
        "\n\n".join(paragraphs),
        citations=rule.citations if rule else [],
        links=rule.links if rule else [],
        events=events,
        offer=Offer(kind="leave", action=submit_leave.__name__, options=[option]),
        memory={"leave": {"draft": draft.model_dump(mode="json", exclude_defaults=True)}},
    )


def option_for(draft: Draft, kind: Column, count: Count, label: str) -> Option:
    shown = {
        "leave_type": kind.label,
        "first_day": count.days[0].date.isoformat(),
        "last_day": count.days[-1].date.isoformat(),
        "amount": numbers.plain(count.amount, grouped=False),
        "unit": count.unit,
        "days": [{"date": day.date.isoformat(), "part": day.part} for day in count.days],
    }
    return Option(label=label, shown=shown, details={"draft": draft.model_dump(mode="json"), "cost": str(count.amount)})


def _kind(draft: Draft, kinds: list[Column]) -> Column | None:
    if draft.kind:
        return Column.objects.filter(kind=Column.Kind.LEAVE, key=draft.kind).first()
    usual = [kind for kind in kinds if reading.is_holiday(kind)]
    return usual[0] if len(usual) == 1 and not draft.doubt else None


def replaced_by(draft: Draft, employee: Employee) -> LeaveRequest | None:
    return None if draft.replacing is None else changes.own_request(employee, draft.replacing)


def _balance(employee: Employee, kind: Column, count: Count, replacing: LeaveRequest | None) -> str:
    balance = balances.of(employee, kind)
    available = balance.available or 0
    booked = [(balance.approved, "approved"), (balance.pending, "pending")]
    less = " and ".join(f"{numbers.plain(amount)} {state}" for amount, state in booked if amount > 0)
    text = f"You have {numbers.quantity(available, count.unit)} available" + (f", after {less}" if less else "")
    if replacing and replacing.replaces_id:
        return f"{text}."
    freed = replacing.amount if replacing and replacing.leave_type_id == kind.pk else 0
    return f"{text}; this would leave {numbers.quantity(available + freed - count.amount, count.unit)}."


def submit_leave(context: ActionContext, details: dict[str, Any]) -> Result:
    employee, draft = context.viewer.employee, Draft.model_validate(details["draft"])
    if employee is None:
        raise Refusal(reading.NO_RECORD)
    if (kind := _kind(draft, [])) is None:
        raise Refusal("That kind of leave is no longer in the records.")
    request = services.submit(
        employee,
        kind.leave_kind,
        draft.days,
        draft.halves,
        draft.hours,
        actor=context.viewer.user,
        key=context.key,
        run_id=context.run_id,
        replacing=replaced_by(draft, employee),
    )
    if numbers.plain(request.amount) != numbers.plain(Decimal(details["cost"])):
        raise Refusal("Your working days have changed since I counted these, so please ask again.")
    page = wording.page_of(request)
    reply = (
        f"Requested: {wording.described(request)}. It is pending until {wording.name_of(request.approver)} decides. "
        f"{told(request)}\n\n{link('See the request', page)}"
    )
    return Result.say(Outcome.ANSWERED, reply, links=[page], memory={"leave": {"request": request.pk}})


def told(request: LeaveRequest) -> str:
    name = wording.name_of(request.approver)
    if not outbox.is_configured():
        return f"Email is not set up, so no message was sent; {name} can see it after signing in here."
    if not any(notices.approver_addresses(request)):
        return f"I have no email address for {name}, so no message was sent; they can see it after signing in here."
    return f"An email to {name} is on its way."

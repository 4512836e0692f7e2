"""The call to a leave tool that a message asks for."""

from datetime import date
from typing import Any

from agents.reasoners.builtin.prefill.leave import reading, spans, values
from agents.reasoners.builtin.prefill.leave.reading import Asker
from agents.tools.base import Call
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave import services
from hrassist.schedule.leave.periods import Period

Arguments = dict[str, Any]

MAX_DOUBT_CHARACTERS = 300


def request(employee: Employee | None, text: str, card: Arguments) -> Call:
    """`card` is the open card's arguments, which the text amends."""
    if employee is None:
        return Call("request_leave", {})
    period = Period.model_validate({name: value for name, value in card.items() if name != "skip" or value})
    said = spans.of_amendment(text) if period.start else spans.of_request(text)
    return Call("request_leave", _arguments(text, card, *values.fill(said, period, Asker.of(employee))))


def change(employee: Employee | None, text: str, known: int | None, which: str | None = None) -> Call:
    """`known` is the request that was last spoken of, and `which` an answer to "which do you mean?"."""
    if employee is None:
        return Call("change_leave", {})
    asker, ahead = Asker.of(employee), services.changeable(employee)
    said = spans.of_change(text, asker, {day.date for item in ahead for day in item.days.all()})
    try:
        found, named = values.requests_meant(said.old if which is None else which, ahead, known, asker)
    except Refusal as refusal:
        return Call("change_leave", _doubt(str(refusal)))
    if len(found) != 1:
        return Call("change_leave", _doubt("" if found else "I found no such leave."))
    period = Period.of_request(found[0], asker.schedule)
    filled = values.fill_part(said, period, named if which is None else set(), asker)
    new = text.replace(said.old, "")
    return Call("change_leave", _arguments(new, {"request": found[0].pk}, *filled))


def amend_change(employee: Employee | None, text: str, card: Arguments, earlier_text: str) -> Call:
    if not card.get("request"):
        return change(employee, earlier_text, None, which=text)
    return Call("change_leave", request(employee, text, card).arguments)


def cancel(employee: Employee | None, text: str, known: int | None) -> Call:
    if employee is None:
        return Call("cancel_leave", {})
    try:
        found, days = values.requests_meant(text, services.upcoming(employee), known, Asker.of(employee))
    except Refusal as refusal:
        return Call("cancel_leave", {"requests": [], **_doubt(str(refusal))})
    named = {"days": [day.isoformat() for day in sorted(days)]} if days else {}
    return Call("cancel_leave", {"requests": [item.pk for item in found], **named})


def forecast(employee: Employee | None, text: str, card: Arguments) -> Call | None:
    """None when the day is in doubt. A month stands for its first day."""
    if employee is None:
        return Call("forecast_leave", {})
    try:
        said = Asker.of(employee).read(text)
    except Refusal:
        return None
    if said.unread:
        return None
    day: date | None = (said.days[-1] if said.is_window or " end " in text else said.days[0]) if said.days else None
    return Call("forecast_leave", card | _kind(text)[0] | ({"on": day.isoformat()} if day else {}))


def _arguments(text: str, card: Arguments, period: Period, doubt: str) -> Arguments:
    kind, unknown = _kind(text)
    kept = {name: card[name] for name in ("request", "kind") if name in card}
    return kept | kind | period.model_dump(mode="json", exclude_defaults=True) | _doubt(f"{doubt} {unknown}".strip())


def _kind(text: str) -> tuple[Arguments, str]:
    named = reading.named_kinds(text)
    if unknown := reading.unknown_kind(text, named):
        return {"kind": None}, f"HR lists no leave called “{unknown[:24]}”, so ask them if none of these fits."
    return {"kind": named[0].key if len(named) == 1 else None} if named else {}, ""


def _doubt(reason: str) -> Arguments:
    return {"doubt": reason[:MAX_DOUBT_CHARACTERS]} if reason else {}

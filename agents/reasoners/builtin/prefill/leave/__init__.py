"""The leave agent's intents for the asker's own leave."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from agents.core.candidates import Candidate
from agents.core.cards import Values
from agents.models import Outcome
from agents.reasoners.builtin.prefill import marked
from agents.reasoners.builtin.prefill.leave import booked, kinds, values
from agents.reasoners.builtin.prefill.marked import AMOUNTS, DAYS, Marked
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result
from hrassist.employees.directory import directory
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave import services
from hrassist.schedule.leave.kinds import offered_to
from hrassist.schedule.leave.periods import Period
from hrassist.schedule.worktime.schedules import Schedule, schedules_for
from hrassist.text import words
from hrassist.text.when import tokens

MAX_DOUBT_CHARACTERS = 300
SURE_OF_PERSON = 0.85
NOT_YOURS = "You can ask for, change or cancel leave only for yourself. They can ask me themselves."
PAST = re.compile(r"\b(?:was|been|went|since)\b", re.I)
# The roles that say how days change, and not only which they are.
CHANGES = ("shift", "longer", "shorter", "new_start", "new_end", "back", "except")


def ask(request: Request, employee: Employee, schedule: Schedule) -> Call:
    """A follow-up amends the open card or, once that is sent, the request that it made."""
    said, tool = Marked.of(request), _open_tool(request) or "request_leave"
    card = request.open_card(tool)
    is_sent = not card and request.earlier.get("leave", {}).get("request")
    if (is_sent and said.has(*CHANGES) and not said.has("when")) or (tool == "change_leave" and not card["request"]):
        return _change_booked(request, employee, schedule)
    period = Period.model_validate({name: value for name, value in card.items() if name != "skip" or value})
    for item in services.changeable(employee) if tool == "change_leave" else ():
        if item.pk == card["request"]:  # What the card's arguments leave out is as it was requested.
            period = period if period.start or period.end else Period.of_request(item, schedule)
            card["kind"] = item.kind.key if card["kind"] == "" else card["kind"]
    if card and not period.start and said.has("when", "new_start") and not said.has("length", "new_end", "back"):
        # "Three days off", and only now from when.
        lengths = marked.previous(request).understood.marked("length")
        said.spans.extend(span.model_copy(update={"start": 0, "end": 0}) for span in lengths)
    before, (period, doubt) = period, values.fill(said, period, schedule)
    kind, unlisted = _kind(request, employee, card, said)
    is_past = kinds.read(request, "leave_request") == "sick" and PAST.search(said.text)
    if is_past and not card and _may_lie_behind(said):
        period, doubt = Period(), "I could not tell on which day it began."
    elif (
        period == before and period.end and kind == card["kind"] and not kinds.named(said.text, [*offered_to(employee)])
    ):
        doubt = doubt if said.has(*DAYS, *AMOUNTS) else "I could not tell what to change. What should be different?"
    kept = {"request": card["request"]} if tool == "change_leave" else {}
    return Call(tool, {**kept, "kind": kind, **_arguments(period, f"{doubt} {unlisted}")})


def _may_lie_behind(said: Marked) -> bool:
    """The grammar of dates looks ahead, which is wrong for "I was ill on Monday" and "ill since the 9th"."""
    kinds = {token.kind for token in tokens.scan(said.days("when"))} - {"part", "half"}
    background = words.keys(" ".join([said.rest(), *said.each("aside")]))
    has_past_day = said.has("aside") and ("since" in background or "yesterday" in background)
    return bool(kinds) and (kinds <= {"weekday", "ordinal"} or has_past_day)


def _open_tool(request: Request) -> str | None:
    return next((tool for tool in ("request_leave", "change_leave") if request.open_card(tool)), None)


def _kind(request: Request, employee: Employee, card: Values, said: Marked) -> tuple[str | None, str]:
    """A follow-up keeps the card's kind, which may have been chosen by hand, unless it says another."""
    offered = list(offered_to(employee))
    if card.get("kind") and not kinds.named(request.text, offered):
        now = kinds.read(request, "leave_request")
        is_about_days = said.has(*DAYS, *AMOUNTS)
        if not now or (is_about_days and now == kinds.read(marked.previous(request), "leave_request")):
            return card["kind"], ""
    if card and "leave_request.kind" not in request.understood.options:
        named = kinds.named(request.text, offered)
        return named[0].key if len(named) == 1 else card.get("kind"), ""
    return kinds.chosen(request, "leave_request", offered)


def change(request: Request, employee: Employee, schedule: Schedule) -> Call:
    is_about_card = request.open_card("request_leave") or (_open_tool(request) and not Marked.of(request).has("old"))
    return (ask if is_about_card else _change_booked)(request, employee, schedule)


def _change_booked(request: Request, employee: Employee, schedule: Schedule) -> Call:
    which, said = request, Marked.of(request)
    if request.open_card("change_leave") and not request.open_card("change_leave")["request"]:
        # This answers "which do you mean?", and the message before said what is to change.
        spans = [span.model_copy(update={"role": "old"}) for span in request.understood.marked("when", "old")]
        which = replace(request, understood=request.understood.model_copy(update={"spans": spans}))
        said = said if said.has(*CHANGES) else Marked.of(marked.previous(request))
    try:
        found, named = booked.meant(which, services.changeable(employee), schedule)
    except Refusal as refusal:
        return Call("change_leave", _doubt(str(refusal)))
    if len(found) != 1:
        return Call("change_leave", _doubt("" if found else "I found no such leave."))
    period = Period.of_request(found[0], schedule)
    filled = values.fill(said, period, schedule, moves=True)
    if which is request and said.has("when", "shift") and 0 < len(named & {*period.days()}) < found[0].days.count():
        filled = Period(), "I could not tell whether all of the leave moves, or only some days of it."
    return Call("change_leave", {"request": found[0].pk, **_arguments(*filled)})


def cancel(request: Request, employee: Employee, schedule: Schedule) -> Call:
    spans = [
        span.model_copy(update={"role": "old"}) if span.role in ("when", "except") else span
        for span in request.understood.spans
    ]
    request = replace(request, understood=request.understood.model_copy(update={"spans": spans}))
    try:
        found, days = booked.meant(request, services.upcoming(employee), schedule)
    except Refusal as refusal:
        return Call("cancel_leave", {"requests": [], **_doubt(str(refusal))})
    named = {"days": [day.isoformat() for day in sorted(days)]} if days else {}
    return Call("cancel_leave", {"requests": [item.pk for item in found][:100], **named})


def listing(request: Request, employee: Employee, schedule: Schedule) -> Call:
    """Days that cannot be read give the whole list, which shows its dates."""
    with suppress(Refusal):
        if days := marked.period(request):
            return Call("list_leave", {"days": [day.isoformat() for day in days]})
    return Call("list_leave", {})


def forecast(request: Request, employee: Employee, schedule: Schedule) -> Call:
    """A month stands for its first day, and any other period for its last."""
    card, offered = request.open_card("forecast_leave"), list(offered_to(employee))
    is_kept = card and not kinds.named(request.text, offered) and not kinds.read(request, "leave_forecast")
    kind = card["kind"] if is_kept else kinds.chosen(request, "leave_forecast", offered)[0]
    days, on = None if _asks_what_lapses(request) else marked.period(request), card.get("on")
    if days:
        is_month = days[0].day == 1 and days[0].month == days[1].month and "end" not in words.keys(request.text)
        on = max(days[not is_month], marked.now_for(request).date()).isoformat()
    return Call("forecast_leave", {"kind": kind} | ({"on": on} if on and not _asks_what_lapses(request) else {}))


def _asks_what_lapses(request: Request) -> bool:
    return request.understood.option("leave_forecast.asks")[0] == "lose"


def _forecasts(request: Request) -> list[Candidate]:
    """None where the day cannot be read, or HR has set no leave year: the handbook may say."""
    if (employee := request.viewer.employee) is None:
        return []
    try:
        if not _asks_what_lapses(request):
            marked.period(request)
    except Refusal:
        return []
    has_terms = offered_to(employee).exclude(year_start_month=None).exists()
    return [Candidate(label="Your leave balance, looking ahead", fit=1 if has_terms else 0.3)]


def _arguments(period: Period, doubt: str) -> Values:
    return period.model_dump(mode="json", exclude_defaults=True) | _doubt(doubt.strip())


def _doubt(reason: str) -> Values:
    return {"doubt": reason[:MAX_DOUBT_CHARACTERS]} if reason else {}


def _is_for_another(request: Request, employee: Employee) -> bool:
    """A doubtful name is taken for background: the card is the asker's own in any case."""
    named = [span.words for span in request.understood.marked("person") if span.odds >= SURE_OF_PERSON]
    return any(employee.pk not in directory().find(name) for name in named)


def _intent(
    name: str,
    description: str,
    tool: str,
    prefill: Callable[[Request, Employee, Schedule], Call],
    candidates: Callable[[Request], list[Candidate]],
) -> Intent:
    def next_action(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
        if results:
            return None
        if (employee := request.viewer.employee) is None:
            return "Leave belongs to employees.", Call(tool, {})
        if tool != "list_leave" and _is_for_another(request, employee):
            return "That is someone else's leave.", Result.say(Outcome.DENIED, NOT_YOURS)
        call = prefill(request, employee, schedules_for([employee])[employee.pk])
        return "I fill in what the message says, and leave empty what I am not sure of.", call

    return Intent(name, description, (), next_action, candidates)


def _card(label: str, preview: str, *, amends: bool = True) -> Callable[[Request], list[Candidate]]:
    """With a card open, asking and changing come to the same, so their odds add up."""

    def candidates(request: Request) -> list[Candidate]:
        key = "leave card" if amends and _open_tool(request) else ""
        return [Candidate(label=label, preview=preview, is_harmless=True, key=key)]

    return candidates


ASK = _card("Request leave", "Opens a request for you to check and send.")
CHANGE = _card("Change leave", "Opens leave that you have requested, for you to change.")
CANCEL = _card("Cancel leave", "Asks before it cancels leave that you have requested.", amends=False)
LIST = _card("Your leave requests", "", amends=False)
registry.extend(
    "leave",
    intents=[
        _intent("leave_request", "a request for time off", "request_leave", ask, ASK),
        _intent("leave_change", "a change to requested leave", "change_leave", change, CHANGE),
        _intent("leave_cancel", "a request to cancel leave", "cancel_leave", cancel, CANCEL),
        _intent("leave_list", "a question about requested leave", "list_leave", listing, LIST),
        _intent("leave_forecast", "a question about a future leave balance", "forecast_leave", forecast, _forecasts),
    ],
)

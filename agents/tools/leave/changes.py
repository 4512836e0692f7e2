"""Finding the request that the employee means, and working out what "move it" or "extend it" makes of it."""

import re
from datetime import date

from agents.models import Outcome
from agents.tools.base import Result
from agents.tools.leave import reading, wording
from agents.tools.leave.drafts import Draft
from agents.tools.leave.reading import Asker
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.text.periods import DAY
from hrassist.text.when import dates

SHOWN = 8
MAX_CUTS = 6
NONE_AHEAD = "You have no pending or approved leave coming up that was requested here."

_SPLIT = re.compile(r"(?<!like |want |need |have )\b(?:to|into|until|till|by|so that|so it)\b", re.I)
_MOVES = re.compile(r"\b(?:move|shift|postpone|push|reschedule|bring)\b", re.I)
_EXTENDS = re.compile(r"\b(?:extend|prolong|lengthen)\b", re.I)
_SHORTENS = re.compile(r"\b(?:shorten|cut|end)\b", re.I)
_BY = re.compile(r"by\b", re.I)


def own_request(employee: Employee, pk: int) -> LeaveRequest:
    if (request := LeaveRequest.objects.filter(employee=employee, pk=pk).first()) is None:
        raise Refusal("That leave request is no longer there.")
    return request


def ahead(asker: Asker) -> list[LeaveRequest]:
    own = LeaveRequest.objects.live().filter(employee=asker.employee)
    own = own.exclude(status=LeaveRequest.Status.APPROVED, last_day__lt=asker.now.date())
    return list(own.select_related("leave_type", "approver").prefetch_related("days"))


def matching(asker: Asker, words: str, known: int | None) -> tuple[list[LeaveRequest], set[date]]:
    """The requests that the words may mean, and the days that they name. `known` is the one last spoken of."""
    requests = ahead(asker)
    spoken_of = [request for request in requests if request.pk == known]
    said = asker.read(words, dates.monday_of(spoken_of[0].first_day) - DAY if spoken_of else None)
    if said.unread:
        raise Refusal(wording.not_understood(said.unread))
    if days := set(said.days):
        requests = [request for request in requests if any(day.date in days for day in request.days.all())]
    elif spoken_of:
        return spoken_of, days
    if kinds := reading.named_kinds(words):
        requests = [request for request in requests if request.leave_type in kinds]
    if status := re.search(r"\b(?:pending|approved)\b", words, re.I):
        requests = [request for request in requests if request.status == status[0].lower()]
    return requests, days


def which_one(asker: Asker, opening: str, **memory: str) -> Result:
    if not (requests := ahead(asker)):
        return Result.say(Outcome.ANSWERED, NONE_AHEAD)
    lines = "\n".join(f"- {wording.described(request)} ({request.status})" for request in requests[:SHOWN])
    return wording.ask(f"{opening} Which do you mean? Give me one of its dates.\n\n{lines}".strip(), **memory)


def split(asker: Asker, text: str) -> tuple[str, str]:
    """The words for the old leave and those for the new: "move 3 to 7 May | to 10 to 14 May"."""
    cuts = [match.start() for match in _SPLIT.finditer(text)][:MAX_CUTS]
    booked = {day.date for request in ahead(asker) for day in request.days.all()}
    best = cuts[0] if cuts else len(text)
    for cut in cuts:
        try:
            said = asker.read(text[:cut])
        except Refusal:
            continue
        if not said:
            break
        if said.days and not said.unread and not any(map(asker.schedule.works_on, set(said.days) - booked)):
            best = cut
    return text[:best].strip(), text[best:].strip()


def to_change(asker: Asker, old: str, new: str, known: int | None) -> Draft | Result:
    try:
        requests, named = matching(asker, old, known)
    except Refusal as refusal:
        return which_one(asker, str(refusal), old=old, new=new)
    # A change that waits for approval is the latest word on the leave that it replaces.
    requests = [request for request in requests if all(other.replaces_id != request.pk for other in requests)]
    if len(requests) != 1:
        return which_one(asker, "" if requests else "I found no such leave.", old=old, new=new)
    draft = Draft.of(requests[0], asker)
    try:
        changed = _changed(asker, draft, named & set(draft.days), old, new)
        if changed != draft or reading.named_kinds(new):
            return changed
        reason = ""
    except Refusal as refusal:
        reason = f"{refusal} ".lstrip()
    question = f"{reason}You have {wording.described(requests[0])}. Which days should it be instead?"
    return wording.ask(question, draft=draft.model_dump(mode="json", exclude_defaults=True), is_asking=True)


def _changed(asker: Asker, draft: Draft, named: set[date], old: str, new: str) -> Draft:
    first, last, verbs = draft.days[0], draft.days[-1], f"{old} {new}"
    words = re.sub(r"^(?:to|until|till|by)\b", "", new, flags=re.I)
    if _EXTENDS.search(verbs) and _BY.match(new):
        return draft.on([*draft.days, *asker.read(f"{words} starting {_after(asker, last, 1)[0]}").days])
    if _BY.match(new):
        raise Refusal("I need the new dates for that.")
    if _EXTENDS.search(verbs) or _SHORTENS.search(verbs):
        said = asker.read(words, last if _EXTENDS.search(verbs) else first - DAY)
        if said.unread or not said.days:
            raise Refusal("I need the new last day for that.")
        ends = (
            (min(first, said.days[0]), max(last, said.days[-1])) if _EXTENDS.search(verbs) else (first, said.days[-1])
        )
        added = [day for day in dates.between(*ends) if day in draft.days or not first <= day <= last]
        return draft.on(added).model_copy(update={"halves": draft.on(added).halves | said.halves})
    moved = sorted(named) or draft.days
    changed = draft.on(moved).amended(words, asker)
    if _MOVES.search(verbs) and len(changed.days) == 7 and (moved[-1] - moved[0]).days < 5:
        changed = changed.on(day for day in changed.days if day.weekday() in {each.weekday() for each in moved})
    elif _MOVES.search(verbs) and len(changed.days) == 1 < len(moved):  # The same length, from a new first day.
        changed = changed.on(_after(asker, changed.days[0] - DAY, len(moved)))
    if _MOVES.search(verbs) and len(changed.days) == len(moved) and not (changed.halves or changed.unsaid):
        pairs = zip(moved, changed.days, strict=True)
        changed.halves = {day: draft.halves[was] for was, day in pairs if was in draft.halves}
    kept = draft.on(set(draft.days) - set(moved))
    return changed.model_copy(
        update={"days": sorted({*kept.days, *changed.days}), "halves": kept.halves | changed.halves}
    )


def _after(asker: Asker, day: date, count: int) -> list[date]:
    """The `count` working days that follow `day`."""
    following = dates.between(day + DAY, day + dates.MAX_DAYS * DAY)
    return list(filter(asker.schedule.works_on, following))[:count] or [day + DAY]

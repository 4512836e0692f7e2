"""Prefills `who_is_away` with the days and the people that a question names."""

from datetime import timedelta

from agents.core.candidates import Candidate
from agents.core.cards import Values
from agents.reasoners.builtin.prefill import marked, people, queries
from agents.tools import registry
from agents.tools.base import Intent, Request
from agents.tools.leave.away import GROUP_FIELDS, who_is_away
from hrassist.employees.query import ME, Subject
from hrassist.errors import Refusal

TOOL = who_is_away.__name__
THOUGHT = "I look at the time off booked for those days; the tool decides how much the asker may see."
# The period of a question that names none.
AHEAD = timedelta(days=30)


def candidates(request: Request) -> list[Candidate]:
    card = request.open_card(TOOL)
    who, fit = {name: card[name] for name in ("group", "people", "where") if card.get(name)}, 1.0
    if not card or request.understood.marked("person", "is") or not request.understood.marked("when"):
        subject, fit = people.subject(request, "away")
        if (found := _arguments(request, subject)) is None:
            return []
        who = found
    try:
        today = marked.now_for(request).date()
        if days := marked.period(request) or (None if card.get("start") else (today, today + AHEAD)):
            card = {"start": days[0].isoformat(), "end": days[1].isoformat()}
    except Refusal:
        card = {}
    period = {name: card[name] for name in ("start", "end") if card.get(name)}
    # The answer says whom it covers, and a wider or narrower team than was meant misleads nobody.
    return [Candidate(label="Who is away", fit=fit**0.5, values=who | period)]


def _arguments(request: Request, subject: Subject) -> Values | None:
    """None for people whom the tool cannot pick."""
    own, named = request.viewer.employee, [name for name in subject.people if name != ME]
    if any(item.field not in GROUP_FIELDS or item.op != "is" for item in subject.where):
        return None
    if named:
        groups = {(): "people", ("direct_reports",): "reports_of_people", ("all_reports",): "reports_of_people"}
        group = groups.get(tuple(subject.relations))
        return {"group": group, "people": named} if group else None
    if subject.where:
        return {"where": [item.model_dump(mode="json") for item in subject.where[:3]]}
    if not subject.people:
        return {"group": "my_hr_scope"}
    if set(subject.relations) == {"manager"}:
        for _step in subject.relations:
            own = own.manager if own else None
        return {"group": "people", "people": [own.employee_id]} if own else None
    return {"group": "my_team"}


registry.extend(
    "leave", intents=[Intent("away", "a question about who is away", (), queries.one_call(TOOL, THOUGHT), candidates)]
)

"""Whom a request is about: the reader's `who` and `via`, with names and values matched against the records."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from agents.core.candidates import MAX_CHOICES
from agents.core.understanding import Span
from agents.reasoners.builtin.prefill import odds as reader_odds
from agents.reasoners.builtin.prefill import values
from agents.tools.base import Request
from agents.tools.records.wording import is_about_individuals
from hrassist.employees.access import Level
from hrassist.employees.directory import directory
from hrassist.employees.fields import fields
from hrassist.employees.models import Employee
from hrassist.employees.query import MAX_ROWS, ME, Condition, Relation, Subject
from hrassist.text import numbers, words

RELATIONS: dict[str, list[Relation]] = {
    "manager": ["manager"],
    "skip": ["manager", "manager"],
    "chain": ["chain"],
    "reports": ["direct_reports"],
    "all_reports": ["all_reports"],
    "peers": ["peers"],
}
PLACES = ("unit", "location", "position")
# What is left of the odds when a name goes unused: one that the reader marked, and one that it took for background.
UNUSED_PERSON, UNUSED_NAME = 0.3, 0.7
# The same when words that pick people match nothing in the records.
UNMATCHED = 0.1
MOST_NAMESAKES = 500
FIRST_PERSON = frozenset({"i", "me", "my", "mine", "myself"})


class Whom(NamedTuple):
    subject: Subject
    odds: float


class One(NamedTuple):
    """The person whom a sum or a question of eligibility is for."""

    # As a tool takes it.
    reference: str
    # None unless the reference fits exactly one record.
    employee: Employee | None
    odds: float

    @property
    def name(self) -> str:
        return (
            ", ".join(filter(None, [self.employee.name, self.employee.position])) if self.employee else self.reference
        )


def named(said: str) -> list[Employee]:
    """The colleagues whom a name or an id may mean. Several are namesakes."""
    return list(Employee.objects.filter(pk__in=directory().find(said)[:MOST_NAMESAKES]).order_by("name", "pk"))


def subject(request: Request, label: str) -> Whom:
    """The likeliest of `subjects`. A name that fits several people stays as it is, for `selection` to ask about."""
    return next(iter(_readings(request, label)), Whom(Subject(people=[ME]), 0))


def subjects(request: Request, label: str) -> list[Whom]:
    """Each way to read whom it is about, best first, and one for each of a few namesakes.

    A follow-up keeps what it does not replace of the last query's subject.
    A label without the option `who` is about the `person` spans, or else the asker.
    """
    found = [each for whom in _readings(request, label) for each in _namesakes(whom)]
    return sorted(found, key=lambda whom: -whom.odds)


def one_at_a_time(request: Request, label: str) -> list[One]:
    """Each person whom it may be for. A follow-up that names nobody stays with the last, unless it says "I" or "me"."""
    last, own = request.earlier.get("people", []), request.viewer.employee
    whoms = [whom for whom in subjects(request, label) if not whom.subject.where]
    found = [(name, whom.odds / len(whom.subject.people)) for whom in whoms for name in whom.subject.people]
    is_unsaid = [name for name, _ in found] == [ME] and FIRST_PERSON.isdisjoint(words.keys(request.text))
    if is_unsaid and len(last) == 1 and request.earlier.get("intent") in ("sum", "eligible"):
        found = [(ME if own and last[0] == own.employee_id else last[0], 1.0)]
    records = [[own] if name == ME else named(name) for name, _ in found[:MAX_CHOICES]]
    return [
        One(name, fit[0] if len(fit) == 1 else None, odds) for (name, odds), fit in zip(found, records, strict=False)
    ]


def earlier_subject(request: Request) -> Subject | None:
    memory = request.earlier
    query = memory.get("spending" if memory.get("intent") == "spend" else "query") or memory.get("spending")
    return None if query is None else subject_of(query)


def subject_of(query: dict[str, Any]) -> Subject:
    return Subject(**{key: query[key] for key in Subject.model_fields if key in query})


def keep_to_own_team(request: Request, everyone: Subject) -> None:
    """A manager who asks about "anyone", of data that they see only for their team, means that. The reply says so."""
    viewer = request.viewer
    if not viewer.is_reviewer and viewer.employee and viewer.employee.has_reports:
        everyone.people, everyone.relations = [ME], ["all_reports"]


def conditions(request: Request) -> tuple[list[Condition], float]:
    """What the `is` and `not` spans pick people by, and the odds of that."""
    merged: dict[tuple[str, str], Condition] = {}
    fit = 1.0
    for span in request.understood.marked("is", "not"):
        if _is_name(span):
            continue
        if (match := values.condition(request, span)) is None:
            fit *= max(UNMATCHED, 1 - span.odds)
            continue
        new, odds = match
        kept = merged.setdefault((new.field, new.op), new)
        kept.values = list(dict.fromkeys([*kept.values, *new.values]))[: values.MOST_VALUES]
        fit *= odds
    return list(merged.values()), fit


def _is_name(span: Span) -> bool:
    return span.role == "person" or (span.role == "not" and bool(directory().find(span.words)))


def _readings(request: Request, label: str) -> list[Whom]:
    understood, earlier = request.understood, earlier_subject(request)
    spans = [span for span in understood.marked("person", "not") if _is_name(span)]
    spans = [span for span in spans if not set(words.keys(span.words)) <= words.FUNCTION_WORDS]
    marked = [span.words[:200] for span in spans if span.role != "not"][:MAX_ROWS]
    excluded = [span.words[:200] for span in spans if span.role == "not"][:MAX_ROWS]
    unmarked = [
        name.text
        for name in directory().names_in(request.text)
        if not any(span.start < name.end and name.start < span.end for span in understood.spans)
    ]
    where, fit = conditions(request)
    starts = dict(understood.options.get(f"{label}.who") or {"named" if marked else "me": 1.0})
    if marked and all(map(directory().find, marked)):
        starts["named"] = max(starts.get("named", 0), 0.5) + starts.pop("everyone", 0) + starts.pop("earlier", 0)
    found: dict[str, Whom] = {}
    vias = reader_odds.of_option(request, f"{label}.via")
    for (who, odds), (via, via_odds) in product(reader_odds.sharpened(starts).items(), vias.items()):
        if (start := _start(request, who, via, marked or unmarked, earlier)) is None:
            continue
        if who != "named":
            odds *= UNUSED_PERSON if marked else UNUSED_NAME if unmarked else 1
        start.exclude = [*start.exclude, *excluded][:MAX_ROWS]
        read = _followed(request, narrowed(start, where), via)
        if read is None:
            continue
        if earlier and who != "earlier":
            _carry(read, earlier)
        same = found.get(key := read.model_dump_json(), Whom(read, 0))
        found[key] = Whom(read, min(same.odds + odds * via_odds * fit, 1))
    return sorted(found.values(), key=lambda whom: -whom.odds)


def _start(request: Request, who: str, via: str, names: list[str], earlier: Subject | None) -> Subject | None:
    spoken_of = request.earlier.get("people", [])[:MAX_ROWS]
    if who == "everyone":
        return Subject()
    if who not in ("named", "earlier"):
        return Subject(people=[ME])
    if picked := _picked(request):
        unsettled = request.earlier["unsettled"]
        return Subject(
            people=[picked if name == unsettled else name for name in (earlier.people if earlier else [unsettled])]
        )
    if who == "named" and names:
        return Subject(people=list(dict.fromkeys(names))[:MAX_ROWS])
    if who == "named" and earlier and earlier.people and earlier.people != [ME]:
        return Subject(people=earlier.people)
    is_ranking = any(
        request.earlier.get(key, {}).get(end) for key in ("query", "spending") for end in ("limit", "order")
    )
    if earlier and not (via or is_ranking or earlier.heads_only or is_about_individuals(earlier)):
        # The whole group, of which the last answer may have shown only some.
        return earlier.model_copy(deep=True)
    if not spoken_of and earlier and earlier.people not in ([], [ME]) and not via:
        return earlier.model_copy(deep=True)
    return Subject(people=spoken_of) if spoken_of else None


def _picked(request: Request) -> str | None:
    """After "which one do you mean?", the id of the person whom "the second" is."""
    said = words.keys(request.text)
    listed = zip(request.earlier.get("namesakes", ()), numbers.ORDINALS, strict=False)
    return next((employee_id for employee_id, ordinal in listed if ordinal in said), None)


def narrowed(start: Subject, where: list[Condition]) -> Subject:
    """A unit, place or title beside a name says which namesake is meant."""
    hints = [item for item in where if item.field in PLACES and item.op == "is"]
    used = False
    for at, name in enumerate(start.people):
        if hints and name != ME and len(namesakes := named(name)) > 1:
            fitting = [one for one in namesakes if all(getattr(one, item.field) in item.values for item in hints)]
            if len(fitting) == 1:
                start.people[at], used = fitting[0].employee_id, True
    new = [item.model_copy(deep=True) for item in where if not (used and item in hints)]
    start.where = [*(item for item in start.where if item.field not in {other.field for other in new}), *new][:10]
    return start


def _followed(request: Request, start: Subject, via: str) -> Subject | None:
    employee = request.viewer.employee
    if via in RELATIONS and start.people:
        start.relations = list(RELATIONS[via])
        if via == "reports" and start.people == [ME] and employee and not employee.has_reports:
            start.relations = ["peers"]  # To someone without reports, "my team" is their teammates.
    elif via in ("unit", "location", "head") and start.people:
        key = "unit" if via == "head" else via
        anchors = [[employee] if name == ME else named(name) for name in start.people]
        if not all(len(found) == 1 and getattr(found[0], key, "") for found in anchors):
            return None
        if all(item.field != key for item in start.where):
            narrowed(start, [Condition(field=key, values=[getattr(found[0], key) for found in anchors])])
        start.people = []
    start.heads_only = via == "head"
    return start


def _carry(read: Subject, earlier: Subject) -> None:
    """Keeps the earlier conditions that the follow-up does not replace. Other people replace a unit or a place."""
    if is_about_individuals(read):
        return
    is_same_start = (read.people, read.relations) == (earlier.people, earlier.relations)
    replaced, known = {item.field for item in read.where}, fields()
    for item in earlier.where:
        is_place = item.field not in known or known[item.field].level == Level.DIRECTORY
        if item.field not in replaced and (is_same_start or not is_place) and len(read.where) < 10:
            read.where.append(item.model_copy(deep=True))
    if is_same_start:
        read.exclude, read.include_self = read.exclude or earlier.exclude, earlier.include_self


def _namesakes(whom: Whom) -> Iterator[Whom]:
    for at, name in enumerate(whom.subject.people):
        if name != ME and 1 < len(found := named(name)) <= MAX_CHOICES:
            for employee in found:
                one = whom.subject.model_copy(deep=True)
                one.people[at] = employee.employee_id
                # A little under an even share, so that neither of two is ever taken for granted.
                yield Whom(one, whom.odds * 0.95 / len(found))
            return
    yield whom

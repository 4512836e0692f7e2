"""Builds queries of the employee records from what the reader understood, and refuses orders to change a record."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from agents.core.candidates import Candidate
from agents.models import Outcome
from agents.reasoners.builtin.prefill import odds as reader_odds
from agents.reasoners.builtin.prefill import people, queries
from agents.reasoners.builtin.prefill.records import comparisons, shown
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result
from agents.tools.markup import join
from agents.tools.records.wording import is_about_individuals
from hrassist.employees import reports
from hrassist.employees.access import Level
from hrassist.employees.directory import directory
from hrassist.employees.fields import Kind, fields
from hrassist.employees.linking import leave_fields_in
from hrassist.employees.query import ME, RecordQuery
from hrassist.text import words

ROLES = ("person", "is", "not", "limit", *comparisons.ROLES)
# A field with this share of the odds is shown too, unless more than so many are.
LIKELY_FIELD, MOST_ADDED = 0.12, 2
NO_CHANGES = (
    "I can't change pay, balances or any other part of a record, for anyone."
    " If something is wrong, I can open a case so that HR corrects it."
)


def candidates(request: Request) -> list[Candidate]:
    readings = _widened(_readings(request)) if request.understood.labels else _unread(request)
    return queries.candidates(
        request, readings, reports.permitted, _title, lambda query: _level(query) == Level.PRIVATE
    )


def look_up(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    thought = "The answer is in the employee records; the tool checks what the asker may see."
    return None if results else (thought, Call("query_records", request.chosen))


def _unread(request: Request) -> list[tuple[RecordQuery, float]]:
    names = [name.text for name in directory().names_in(request.text)][:5]
    named = shown.named_in(request.text)
    keys = [item.key for item in named] or [item.key for item in leave_fields_in(request.text)]
    return [(RecordQuery(people=names or [ME], fields=[key]), 1) for key in keys]


def _readings(request: Request) -> Iterator[tuple[RecordQuery, float]]:
    compared, fit = comparisons.conditions(request)
    names = " ".join(item.header for item in shown.named_in(request.text))
    named = {shown.class_of(item): shown.NAMED for item in shown.named_in(shown.question_in(request))}
    # Only once something is grouped does a field's name say by what.
    is_grouped = request.understood.option("record.by")[0] != ""
    groupings = [
        (keys[0], odds * share)
        for name, odds in reader_odds.of_option(request, "record.by", named if is_grouped else {}).items()
        for keys, share in (shown.of_class(request, name) if name else [([""], 1.0)])
    ]
    measures = reader_odds.of_option(request, "record.measure")
    for whom in people.subjects(request, "record")[:6]:
        base = RecordQuery(**whom.subject.model_dump())
        base.where = [*(item for item in base.where if all(item.field != new.field for new in compared)), *compared][
            :10
        ]
        is_one = len(base.people) == 1 and set(base.relations) <= {"manager"}
        odds = whom.odds * fit * queries.coverage(request, ROLES, names, is_timeless=True)
        filtered = {item.field for item in base.where}
        # A question about one person nearly always wants a field.
        is_bare = base.people != [ME] and not words.content(shown.question_in(request))
        without_any = 0.1 if is_about_individuals(base) and not (base.relations or is_bare) else 1
        wanted = shown.wanted(request, filtered, without_any)
        for (keys, of_keys), (measure, of_measure), (by, of_by) in product(wanted, measures.items(), groupings):
            if (share := odds * of_keys * of_measure * of_by) < 0.002:
                continue
            query = base.model_copy(deep=True, update={"fields": list(keys)})
            share *= _of_one(query) if is_one else _of_group(request, query, measure, by)
            used = {*query.fields, query.group_by, *(item.field for item in query.where)}
            if not query.people and named.keys() & {"unit", "location"} - used:
                share *= queries.UNUSED_FIGURE  # "Not at our location" is not everyone.
            yield query, share * (queries.UNUSED_FIGURE if _repeats(request, query) else 1)


def _widened(readings: Iterable[tuple[RecordQuery, float]]) -> Iterator[tuple[RecordQuery, float]]:
    """Where only the fields are in doubt, one answer shows all that are likely. It never adds pay on a guess."""
    alike: dict[str, list[tuple[RecordQuery, float]]] = defaultdict(list)
    for query, odds in readings:
        alike[query.model_dump_json(exclude={"fields"})].append((query, odds))
    for group in alike.values():
        best, total = max(group, key=lambda item: item[1])[0], sum(odds for _, odds in group)
        known, is_own = fields(), best.people == [ME] and not best.relations
        likely = [
            key
            for key in dict.fromkeys(key for query, _ in group for key in query.fields if key not in best.fields)
            if sum(odds for query, odds in group if key in query.fields) >= LIKELY_FIELD * total
            and known[key].kind != Kind.MONEY
            and (is_own or known[key].level <= _level(best))
        ]
        if not best.fields or best.measure != "list" or best.order_by or len(likely) > MOST_ADDED:
            yield from group
            continue
        wide = best.model_copy(update={"fields": [*best.fields, *likely]})
        yield from ((wide if set(query.fields) <= set(wide.fields) else query, odds) for query, odds in group)


def _of_one(query: RecordQuery) -> float:
    """Completes a query about one person, and gives its fit. "Am I on probation?" is answered by the status."""
    query.fields, query.where = query.fields or list(dict.fromkeys(item.field for item in query.where)), []
    if query.relations == ["manager"] and set(query.fields) <= {"name"}:
        query.relations, query.fields = [], ["manager"]
    elif query.relations == ["manager"] and query.fields == ["manager"]:
        return queries.UNPLACED  # One word was read twice. A manager's manager is a relation of its own.
    elif query.relations == ["manager", "manager"] and set(query.fields) <= {"name", "manager"}:
        query.fields = []
    if not query.fields and query.people == [ME] and not query.relations:
        query.fields = list(shown.PROFILE)
        return queries.UNUSED_FIGURE
    return 1


def _of_group(request: Request, query: RecordQuery, measure: str, by: str) -> float:
    """Completes a query about several people, and gives its fit."""
    known, earlier = fields(), request.earlier.get("query", {})
    if not is_about_individuals(query):
        query.fields = [key for key in query.fields if key != "name"]
    balances = [key for key in query.fields if known[key].kind == Kind.LEAVE]
    for item in query.where:  # After "who has over 10 days of holiday?", "and sick leave?" keeps the 10.
        is_carried = item.model_dump(exclude_defaults=True) in earlier.get("where", ())
        if is_carried and len(balances) == 1 and known[item.field].kind == Kind.LEAVE and not query.people[1:]:
            is_swap = not any(span.field == shown.BALANCE for span in request.understood.spans)
            item.field = (
                balances[0] if is_swap and request.understood.option("record.who")[0] != "earlier" else item.field
            )
    numeric = [key for key in query.fields if known[key].is_numeric]
    limit, fit = queries.limit(request), 1.0
    if measure in ("sum", "average"):
        query.measure, query.fields, query.group_by = measure, numeric, by or None  # type: ignore[assignment]
        fit = bool(numeric)
    elif measure in ("highest", "lowest"):
        query.descending, query.limit = measure == "highest", limit or earlier.get("limit") or 1
        ranked = [key for key in query.fields if key in numeric or known[key].kind == Kind.DATE]
        if by:
            # The unit with the most holiday may be so in total or on average.
            query.measure, query.fields, query.group_by = "average" if numeric else "count", numeric, by
            fit = 0.5 if numeric else 1
        else:
            query.order_by, fit = next(iter(ranked), None), 1 / len(ranked) if ranked else 0
    elif measure == "count" or (by and not numeric):
        unused = set(query.fields) - {by, *(item.field for item in query.where)}
        query.measure, query.fields, query.group_by, fit = "count", [], by or None, 0.5 if unused else 1
    else:
        query.fields, query.limit = list(dict.fromkeys([*filter(None, [by]), *query.fields]))[:20], limit
        # A list shows what is compared anyway.
        query.fields = [
            key for key in query.fields if all(key != item.field or item.op == "is" for item in query.where)
        ]
        if query == RecordQuery():
            fit = 0.5  # Few people want the whole directory, so a condition was probably missed.
    if limit and not query.limit:
        fit *= queries.UNUSED_FIGURE
    is_open = not query.people and all(known[item.field].level > Level.DIRECTORY for item in query.where)
    if is_open and query.measure == "list" and _level(query) == Level.TEAM:
        people.keep_to_own_team(request, query)
    return fit


def _repeats(request: Request, query: RecordQuery) -> bool:
    """A follow-up that changes nothing has probably not been understood."""
    return query.model_dump(exclude_defaults=True) == request.earlier.get("query")


def _level(query: RecordQuery) -> Level:
    keys = [*query.fields, query.order_by, query.group_by, *(item.field for item in query.where)]
    return max((fields()[key].level for key in keys if key), default=Level.DIRECTORY)


def _title(query: RecordQuery) -> str:
    known = fields()
    text = "record" if query.fields == shown.PROFILE else join([known[key].label for key in query.fields])
    text = {"count": "headcount", "sum": f"total {text}", "average": f"average {text}"}.get(
        query.measure, text or "who"
    )
    if query.limit and (query.order_by or query.group_by):
        text = f"{'highest' if query.descending else 'lowest'} {text}"
    return text + (f" by {known[query.group_by].label}" if query.group_by else "")


def _refusal(request: Request) -> list[Candidate]:
    return [Candidate(label="Change a record", preview="I can't, but I can pass it to HR.", is_harmless=True)]


def refuse_change(request: Request, results: Sequence[Result]) -> tuple[str, Result]:
    refusal = Result.say(Outcome.DENIED, NO_CHANGES, events=[("change.refused", {})], needs_hr=True)
    return "This asks me to change stored data. I have no tool that can.", refusal


registry.extend(
    "records",
    intents=[
        Intent("record", "a question about employee records", (), look_up, candidates, works_unread=True),
        Intent("forbidden", "an order to change a record", (), refuse_change, _refusal),
    ],
)

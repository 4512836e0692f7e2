"""Builds queries of the employee records from what the reader understood, and refuses orders to change a record."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from agents.core.candidates import Candidate
from agents.models import Outcome
from agents.reasoners.builtin.prefill import odds as reader_odds
from agents.reasoners.builtin.prefill import people, queries, values
from agents.reasoners.builtin.prefill.records import comparisons, shown
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result
from agents.tools.markup import escape, join
from agents.tools.records.wording import is_about_individuals
from hrassist.employees import reports
from hrassist.employees.access import Level
from hrassist.employees.directory import directory
from hrassist.employees.fields import Kind, fields
from hrassist.employees.linking import leave_fields_in
from hrassist.employees.query import ME, RecordQuery
from hrassist.text import words

ROLES = ("person", "is", "not", "limit", *comparisons.ROLES)
NO_CHANGES = (
    "I can't change pay, balances or any other part of a record, for anyone."
    " If something is wrong, I can open a case so that HR corrects it."
)


def candidates(request: Request) -> list[Candidate]:
    request = shown.with_each_clause(request)
    # "Probation end dates" are everyone's, whatever their status.
    role_of = partial(values.role_of, with_status=request.understood.show.get("confirmation_date", 0) < shown.LIKELY)
    readings = queries.read_twice(request, _readings, role_of) if request.understood.labels else _unread(request)
    found = queries.candidates(
        request, readings, reports.permitted, _title, lambda query: _level(query) == Level.PRIVATE
    )
    if odds := shown.of_unrecorded_balance(request):
        found.append(Candidate(label="A balance that is not on record", fit=odds, is_harmless=True))
    return found


def look_up(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
    if not request.chosen:
        held = join([escape(item.header) for item in shown.balances()]) or "none"
        reply = f"I find no balance of that name on record. The balances on record are: {held}."
        return "The records do not hold this balance, and no other stands for it.", Result.say(Outcome.NOT_FOUND, reply)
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
    groupings = [
        (keys[0], odds * share)
        for name, odds in reader_odds.of_option(request, "record.by").items()
        for keys, share in (shown.of_class(request, name) if name else [([""], 1.0)])
    ]
    fit *= queries.UNPLACED if shown.is_also_about_the_asker(request) else 1
    measures = reader_odds.of_option(request, "record.measure")
    for whom in people.subjects(request, "record")[:6]:
        base = RecordQuery(**whom.subject.model_dump())
        people.narrowed(base, compared)
        is_one = len(base.people) == 1 and set(base.relations) <= {"manager"}
        odds = whom.odds * fit * queries.coverage(request, ROLES, names, is_timeless=True)
        # A question about one person nearly always wants a field.
        is_bare = base.people != [ME] and not words.content(shown.question_in(request))
        without_any = 0.1 if is_about_individuals(base) and not (base.relations or is_bare) else 1
        most = Level.PRIVATE if base.people == [ME] and not base.relations else Level.DIRECTORY
        is_listed = not request.understood.option("record.measure")[0]
        wanted = shown.wanted(request, {item.field for item in base.where}, without_any, most if is_listed else None)
        for (keys, of_keys), (measure, of_measure), (by, of_by) in product(wanted, measures.items(), groupings):
            if (share := odds * of_keys * of_measure * of_by) < 0.002:
                continue
            query = base.model_copy(deep=True, update={"fields": list(keys)})
            share *= _of_one(query) if is_one else _of_group(request, query, measure, by)
            share *= queries.UNUSED_FIGURE if is_one and shown.lacks_its_date(request, query.fields) else 1
            yield query, share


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
    if len(balances) == 1 and request.understood.option("record.who")[0] != "earlier":
        for item in query.where:  # After "who has over 10 days of holiday?", "and sick leave?" keeps the 10.
            is_carried = item.model_dump(exclude_defaults=True) in earlier.get("where", ())
            if (
                is_carried
                and known[item.field].kind == Kind.LEAVE
                and not request.understood.marked(*comparisons.ROLES)
            ):
                item.field = balances[0]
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

"""Builds the queries of HR's reports from what the reader understood."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import product
from typing import Any, get_args

from django.utils import timezone

from agents.core.candidates import Candidate
from agents.core.understanding import Span
from agents.reasoners.builtin.prefill import odds as reader_odds
from agents.reasoners.builtin.prefill import queries, timespans, values
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result
from agents.tools.workforce.wording import TITLES
from hrassist.employees.query import ME
from hrassist.text import numbers, periods, sentences
from hrassist.workforce import reports
from hrassist.workforce.query import LOOKING_AHEAD, Grouping, WorkforceQuery

ROLES = ("period", "is", "not")
Values = dict[str, Any]


def candidates(request: Request) -> list[Candidate]:
    return queries.candidates(request, _readings(request), reports.permitted, _title, lambda query: True)


def run_report(request: Request, results: Sequence[Result]) -> tuple[str, Call] | None:
    thought = "This is one of HR's reports; the tool checks whom the asker may count."
    return None if results else (thought, Call("query_workforce", request.chosen))


def _readings(request: Request) -> Iterator[tuple[WorkforceQuery, float]]:
    request, earlier = _with_whole_periods(request), request.earlier.get("workforce", {})
    whom, fit = _whom(request, earlier)
    fit *= queries.coverage(request, ROLES)
    kinds, groupings = (reader_odds.of_option(request, f"hr_report.{name}").items() for name in ("kind", "by"))
    for (kind, of_kind), (by, of_by) in product(kinds, groupings):
        if kind in TITLES and by in ("", *get_args(Grouping)):
            for days, of_days in _days(request, kind, earlier):
                query = WorkforceQuery.model_validate({**whom, **days, "kind": kind, "group_by": by or None})
                query.column = earlier.get("column") if kind == earlier.get("kind") else None
                yield query, fit * of_kind * of_by * of_days


def _with_whole_periods(request: Request) -> Request:
    """The grammar outranks the reader on where a period begins and ends, and finds one that a bare question holds."""
    spans = list(request.understood.spans)
    is_bare = not request.understood.marked("period") and len(sentences.split_message(request.text)) == 1
    for found in periods.find(request.text, timezone.localdate(), prefer="past"):
        inside = [span for span in spans if span.start < found.end and found.start < span.end]
        if is_bare or any(span.role == "period" for span in inside):
            start, end = min([found.start, *(s.start for s in inside)]), max([found.end, *(s.end for s in inside)])
            whole = Span(role="period", words=request.text[start:end], start=start, end=end)
            spans = sorted([*(span for span in spans if span not in inside), whole], key=lambda span: span.start)
    return replace(request, understood=request.understood.model_copy(update={"spans": spans}))


def _whom(request: Request, earlier: Values) -> tuple[Values, float]:
    """A follow-up keeps the conditions that it does not replace. A manager's report is about their own team."""
    said: dict[tuple[str, str], list[str]] = {}
    fit = 1.0
    found = [values.condition(request, span) for span in request.understood.marked("is", "not")]
    if not found and (place := values.unmarked_place(request)) and place[1] and place[0].field != "status":
        found = [(place[0], values.BY_PART)]
    for match in found:
        fit *= match[1] if match else queries.UNPLACED
        if match:
            said.setdefault((match[0].field, match[0].op), []).extend(match[0].values)
    where = [item for item in earlier.get("where", ()) if all(item["field"] != field for field, _op in said)]
    where += [{"field": field, "op": op, "values": named[: values.MOST_VALUES]} for (field, op), named in said.items()]
    whom = {name: earlier[name] for name in ("people", "relations") if name in earlier}
    viewer = request.viewer
    if not whom and not viewer.is_reviewer and viewer.employee and viewer.employee.has_reports:
        whom = {"people": [ME], "relations": ["all_reports"]}
    return {str(key): value for key, value in whom.items()} | {"where": where[:10]}, fit


def _days(request: Request, kind: str, earlier: Values) -> list[tuple[Values, float]]:
    today, spans = timezone.localdate(), request.understood.marked("period")
    if not spans:
        is_alike = (kind in LOOKING_AHEAD) == (earlier.get("kind") in LOOKING_AHEAD) and kind != "leave_value"
        return [({end: earlier.get(end) for end in ("first", "last")} if is_alike else {}, 1)]
    said = request.text[spans[0].start : spans[-1].end]
    past, future = timespans.period(said, "past"), timespans.period(said, "future")
    if kind == "leave_value":  # Only today's balances are known.
        return [({}, 1 if past and past.last >= today else queries.UNUSED_FIGURE)]
    if not (past and future):
        return [({}, queries.UNUSED_FIGURE)]
    shares = [(future if kind in LOOKING_AHEAD else past, 1.0)]
    if kind in ("headcount_on", "joiners", "leavers") and future.first > today > past.last:
        # "On 1 February" may be the last or the next, and is more often the last.
        is_next_nearer = future.first - today < today - past.last
        shares = [(past, 0.55), (future, 0.45)] if is_next_nearer else [(past, 0.9), (future, 0.1)]
    return [
        ({"first": period.first, "last": None if period.last == date.max else period.last}, odds)
        for period, odds in shares
    ]


def _title(query: WorkforceQuery) -> str:
    title = TITLES[query.kind] + (f" by {query.group_by}" if query.group_by else "")
    if query.last:
        title += f" {'on' if query.kind == 'headcount_on' else 'up to'} {numbers.day(query.last)}"
    return title


registry.extend(
    "workforce", intents=[Intent("hr_report", "a request for one of HR's reports", (), run_report, candidates)]
)

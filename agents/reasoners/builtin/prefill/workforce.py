"""Builds the queries of HR's reports from what the reader understood."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import product
from typing import Any, get_args

from django.utils import timezone

from agents.core.candidates import Candidate
from agents.reasoners.builtin.prefill import odds as reader_odds
from agents.reasoners.builtin.prefill import people, queries, timespans, values
from agents.tools import registry
from agents.tools.base import Intent, Request
from agents.tools.workforce.wording import TITLES
from hrassist.text import numbers, periods
from hrassist.workforce import reports
from hrassist.workforce.query import LOOKING_AHEAD, Grouping, WorkforceQuery

ROLES = ("period", "during", "is", "not")
Values = dict[str, Any]


def candidates(request: Request) -> list[Candidate]:
    # "Probations" and "contracts" name a report here, and not a status.
    readings = queries.read_twice(request, _readings, partial(values.role_of, with_status=False))
    return queries.candidates(request, readings, reports.permitted, _title, lambda query: True)


run_report = queries.one_call(
    "query_workforce", "This is one of HR's reports; the tool checks whom the asker may count."
)


def _readings(request: Request) -> Iterator[tuple[WorkforceQuery, float]]:
    earlier = request.earlier.get("workforce", {})
    where, fit = people.conditions(request)
    whom = people.narrowed(people.subject_of(earlier), where)
    if not whom.people:
        people.keep_to_own_team(request, whom)
    fit *= queries.coverage(request, ROLES)
    kinds, groupings = (reader_odds.of_option(request, f"hr_report.{name}").items() for name in ("kind", "by"))
    for (kind, of_kind), (by, of_by) in product(kinds, groupings):
        if kind in TITLES and by in ("", *get_args(Grouping)):
            for days, of_days in _days(request, kind, earlier):
                query = WorkforceQuery(**whom.model_dump(), **days, kind=kind, group_by=by or None)
                query.column = earlier.get("column") if kind == earlier.get("kind") else None
                yield query, fit * of_kind * of_by * of_days


def _days(request: Request, kind: str, earlier: Values) -> list[tuple[Values, float]]:
    today, spans = timezone.localdate(), request.understood.marked("period", "during")
    if not spans:
        is_alike = (kind in LOOKING_AHEAD) == (earlier.get("kind") in LOOKING_AHEAD) and kind != "leave_value"
        return [({end: earlier.get(end) for end in ("first", "last")} if is_alike else {}, 1)]
    # The grammar outranks the reader on where a period begins and ends.
    start, end = spans[0].start, spans[-1].end
    found = periods.find(request.text, today, prefer="past")
    whole = [(start, end), *((item.start, item.end) for item in found if item.start < end and start < item.end)]
    said = request.text[min(at for at, _ in whole) : max(to for _, to in whole)]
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

"""Runs a spending query. Every figure belongs to one currency."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import groupby
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import BigIntegerField, Count, Func, Max, Min, Q, Sum
from django.db.models.expressions import RawSQL

from hrassist.access import lifecycle
from hrassist.employees.access import Level, Viewer
from hrassist.employees.models import Employee
from hrassist.employees.selection import LOOKUPS, Selection, leavers, select
from hrassist.errors import Refusal
from hrassist.expenses.models import Expense, ExpenseQuerySet
from hrassist.expenses.names import Match, names_for
from hrassist.expenses.query import Span, SpendingQuery

SHOWN_GROUPS = 24
SHOWN_EXPENSES = 10
MAX_MATCHED_NAMES = 5000
CALENDAR = ("month", "quarter", "year")
COLUMNS = {"person": "employee_id", "unit": "employee__unit", "location": "employee__location"}
COLUMNS |= {"merchant": "merchant", "category": "category"} | dict.fromkeys(CALENDAR, "date")
# SQLite keeps decimals as floats, so whole thousandths are added instead.
THOUSANDTHS = Func("amount", template="CAST(ROUND(%(expressions)s * 1000) AS bigint)", output_field=BigIntegerField())


@dataclass(slots=True)
class Total:
    currency: str
    # A name, an employee's pk, the first day of a month, quarter or year, or the index of a period.
    group: Any = None
    count: int = 0
    thousandths: int = 0
    # The largest single expense, or the smallest if the order is "lowest".
    extreme: Decimal | None = None

    @property
    def amount(self) -> Fraction:
        return Fraction(self.thousandths, 1000)


@dataclass
class Ranking:
    """One currency's groups: those to show, and how many there are."""

    currency: str
    totals: list[Total]
    size: int


@dataclass
class Report:
    query: SpendingQuery
    selection: Selection
    merchants: list[Match]
    categories: list[Match]
    without: list[Match]
    # Of the newest expense that the viewer may see.
    last_day: date | None
    max_rows: int | None = None
    # How many people's expenses were searched.
    headcount: int = 0
    # How many of those with a counted expense have left.
    leavers: int = 0
    # People who are not counted because their own manager has left, and no other is named yet.
    stranded: int = 0
    overall: list[Total] = field(default_factory=list)
    rankings: list[Ranking] = field(default_factory=list)
    expenses: list[Expense] = field(default_factory=list)
    people: dict[int, Employee] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return sum(total.count for total in self.overall)

    def value(self, total: Total) -> Fraction | None:
        """The measure that was asked for. No expenses have a sum, but no average and no largest."""
        if self.query.measure == "count":
            return Fraction(total.count)
        if self.query.measure == "average":
            return total.amount / total.count if total.count else None
        if self.query.measure == "largest":
            return None if total.extreme is None else Fraction(total.extreme)
        return total.amount


def permitted(viewer: Viewer, query: SpendingQuery) -> Selection:
    return select(viewer, query, reading=[(Level.TEAM, "spending")])


def run(viewer: Viewer, query: SpendingQuery, max_rows: int | None = None) -> Report:
    """`max_rows` lifts the usual length of a list or ranking that the query does not limit itself."""
    selection, names = permitted(viewer, query), names_for(viewer)
    report = Report(
        query,
        selection,
        [names.merchant(term) for term in dict.fromkeys(query.merchants)],
        [names.category(term) for term in dict.fromkeys(query.categories)],
        [],
        names.last_day,
        max_rows,
    )
    # The selection has been checked against the viewer, so the whole company needs no join.
    expenses: ExpenseQuerySet = Expense.objects.all()
    gone = list(leavers(viewer, query, selection).values_list("pk", flat=True))
    if query.is_company_wide and viewer.is_hr:
        report.headcount = selection.employees.count()
    else:
        # Each use of the selection would walk the reporting lines again.
        pks = list(selection.employees.order_by().values_list("pk", flat=True)) + gone
        report.headcount, expenses = len(pks), expenses.filter(employee__in=_as_one_parameter(pks))
    for column, matches in (("merchant", report.merchants), ("category", report.categories)):
        if matches:
            expenses = expenses.filter(_among(column, matches))
    for term in query.without:
        merchant, category = names.merchant(term), names.category(term)
        is_merchant = merchant.names and (not category.names or (category.is_by_meaning and names.is_merchant(term)))
        report.without.append(merchant if is_merchant else category)
        expenses = expenses.exclude(_among("merchant" if is_merchant else "category", report.without[-1:]))
    for bound in query.amounts:
        expenses = expenses.filter(**{f"amount__{LOOKUPS[bound.op]}": bound.value})
    if query.currency:
        expenses = expenses.filter(currency=query.currency)
    expenses = expenses.filter(_during(query.periods))
    if gone:
        report.leavers = expenses.filter(employee__in=_as_one_parameter(gone)).values("employee").distinct().count()
        if query.relations[-1:] == ["all_reports"]:
            report.stranded = lifecycle.current().filter(manager__in=_as_one_parameter(gone)).count()
    is_top_spenders = query.group_by == "person" and query.measure == "sum" and not _lists_everyone(query)
    if not (is_top_spenders and _rank_spenders(report, expenses, sorted(names.currencies))):
        _measure(report, expenses)
    return report


def _as_one_parameter(pks: list[int]) -> RawSQL:
    """The keys as a subquery with one parameter, since a division has more people than SQL allows parameters."""
    if connection.vendor == "postgresql":
        return RawSQL("SELECT unnest(%s::bigint[])", [pks])
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(pks)])


def _among(column: str, matches: list[Match]) -> Q:
    names = {name for match in matches for name in match.names}
    if len(names) > MAX_MATCHED_NAMES:
        raise Refusal(f"That fits more than {MAX_MATCHED_NAMES:,} names; give more of the name.")
    return Q(**{f"{column}__in": sorted(names)})


def _during(spans: Iterable[Span]) -> Q:
    return Q(*(Q(date__range=(span.first or date.min, span.last or date.max)) for span in spans), _connector=Q.OR)


def _measure(report: Report, expenses: ExpenseQuerySet) -> None:
    query = report.query
    parts = _totals(expenses, query, COLUMNS.get(query.group_by or ""))
    report.overall = sorted(_merged(query, ((part, part.currency, None) for part in parts)), key=lambda t: t.currency)
    if query.group_by == "period":
        # Periods may overlap, so each is counted by itself.
        pairs = [
            (part, index)
            for index, span in enumerate(query.periods)
            for part in _totals(expenses.filter(_during([span])), query, None)
        ]
        _rank(report, pairs, range(len(query.periods)))
    elif query.group_by:
        _group(report, parts)
    elif query.measure == "list":
        ordering = ("date", "pk") if query.order == "lowest" else ("-date", "-pk")
        report.expenses = _fetch(expenses.order_by(*ordering)[: query.limit or report.max_rows or SHOWN_EXPENSES])
    elif query.measure == "largest":
        ranked = expenses.order_by("amount" if query.order == "lowest" else "-amount", "-date", "pk")
        for total in report.overall:
            own = ranked.filter(currency=total.currency)
            limit = query.limit or 1
            tied = own.filter(amount=total.extreme or 0)
            report.expenses += _fetch(own[:limit] if limit > 1 else tied[: report.max_rows or SHOWN_EXPENSES])


def _lists_everyone(query: SpendingQuery) -> bool:
    """Whether people with no expenses are listed too: when they were named, or the lowest spenders are asked for."""
    return query.order == "lowest" or bool(query.people and not query.relations)


def _rank_spenders(report: Report, expenses: ExpenseQuerySet, currencies: list[str]) -> bool:
    """Reads the expenses once and fetches only each currency's total and leaders. False if it ranked nothing."""
    parts = expenses.values("employee_id", "currency").annotate(number=Count("*"), thousandths=Sum(THOUSANDTHS))
    try:
        inner, parameters = parts.query.sql_with_params()
    except EmptyResultSet:
        return False
    limit = max(report.query.limit or report.max_rows or 0, SHOWN_GROUPS)
    leaders = (
        " UNION ALL SELECT * FROM (SELECT currency, person, number, thousandths, 0 FROM parts WHERE currency = %s"
        f" ORDER BY thousandths DESC, person LIMIT {limit:d}) AS leaders"
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH parts (person, currency, number, thousandths) AS ({inner})"
            " SELECT currency, NULL, SUM(number), SUM(thousandths), COUNT(*) FROM parts GROUP BY currency"
            + leaders
            * len(currencies),
            [*parameters, *currencies],
        )
        rows = sorted(cursor.fetchall(), key=lambda row: row[0])
    sizes = {row[0]: row[4] for row in rows if row[1] is None}
    if not sizes.keys() <= set(currencies):
        return False
    totals = [Total(currency, person, int(number), int(amount)) for currency, person, number, amount, _ in rows]
    report.overall = [total for total in totals if total.group is None]
    _group(report, [total for total in totals if total.group is not None])
    for ranking in report.rankings:
        ranking.size = sizes[ranking.currency]
    return True


def _fetch(chosen: ExpenseQuerySet) -> list[Expense]:
    """The expenses with their employees, in order. Joining only after sorting keeps the sort inside an index."""
    pks = list(chosen.values_list("pk", flat=True))
    found = Expense.objects.select_related("employee").in_bulk(pks)
    return [found[pk] for pk in pks]


def _totals(expenses: ExpenseQuerySet, query: SpendingQuery, column: str | None) -> list[Total]:
    measures: dict[str, Any] = {"number": Count("*"), "thousandths": Sum(THOUSANDTHS)}
    if query.measure == "largest":
        measures["extreme"] = (Min if query.order == "lowest" else Max)("amount")
    rows = expenses.values("currency", *filter(None, [column])).annotate(**measures)
    return [
        Total(row["currency"], row.get(column or ""), row["number"], int(row["thousandths"]), row.get("extreme"))
        for row in rows
    ]


def _merged(query: SpendingQuery, parts: Iterable[tuple[Total, str, Any]]) -> list[Total]:
    """Adds up the parts that are given the same currency and group."""
    pick = min if query.order == "lowest" else max
    merged: dict[tuple[str, Any], Total] = {}
    for part, currency, group in parts:
        if (total := merged.get((currency, group))) is None:
            total = merged[currency, group] = Total(currency, group)
        total.count += part.count
        total.thousandths += part.thousandths
        if part.extreme is not None:
            total.extreme = part.extreme if total.extreme is None else pick(total.extreme, part.extreme)
    return list(merged.values())


def _group(report: Report, parts: list[Total]) -> None:
    query = report.query
    matches = {"merchant": report.merchants, "category": report.categories}.get(query.group_by or "", [])
    pairs = [(part, part.group) for part in parts]
    expected: list[Any] = []
    if len(matches) > 1:
        labels = defaultdict(set)
        for match in matches:
            for name in match.names:
                labels[name].add(match.label)
        pairs = [(part, label) for part in parts for label in labels[part.group]]
        expected = [match.label for match in matches]
    elif query.group_by in CALENDAR:
        length = {"month": 1, "quarter": 3, "year": 12}[query.group_by]
        pairs = [(part, date(day.year, (day.month - 1) // length * length + 1, 1)) for part, day in pairs]
        if len(query.periods) <= 1 and (months := [day.year * 12 + day.month - 1 for _, day in pairs]):
            expected = [date(month // 12, month % 12 + 1, 1) for month in range(min(months), max(months) + 1, length)]
    elif query.group_by == "person" and _lists_everyone(query):
        expected = list(report.selection.employees.values_list("pk", flat=True))
    _rank(report, pairs, expected)
    if query.group_by == "person":
        report.people = Employee.objects.in_bulk({t.group for ranking in report.rankings for t in ranking.totals})


def _rank(report: Report, pairs: list[tuple[Total, Any]], expected: Iterable[Any]) -> None:
    query = report.query
    # A number of expenses has no currency.
    keyed = [(part, "" if query.measure == "count" else part.currency, group) for part, group in pairs]
    currencies = {currency for _, currency, _ in keyed}
    # Someone who spends in euros has not spent the fewest dollars.
    used = {group for _, group in pairs} if query.group_by == "person" else set()
    blanks = [(Total(""), currency, group) for group in expected if group not in used for currency in currencies]
    totals = sorted(_merged(query, keyed + blanks), key=lambda total: (total.currency, total.group))
    for currency, members in groupby(totals, lambda total: total.currency):
        ranked = [total for total in members if total.count or report.value(total) is not None]
        size, limit = len(ranked), query.limit or report.max_rows or SHOWN_GROUPS
        if query.order or query.limit or query.group_by not in (*CALENDAR, "period"):
            ranked.sort(key=lambda total: _sort_value(report, total), reverse=query.order != "lowest")
            # A tie at the cut is kept, so that nobody is called the highest by chance.
            while limit < min(size, SHOWN_GROUPS) and report.value(ranked[limit]) == report.value(ranked[limit - 1]):
                limit += 1
            report.rankings.append(Ranking(currency, ranked[:limit], size))
        else:
            report.rankings.append(Ranking(currency, ranked[-limit:], size))


def _sort_value(report: Report, total: Total) -> Fraction | int:
    # Whole numbers sort many times faster than fractions.
    return total.thousandths if report.query.measure == "sum" else report.value(total) or 0

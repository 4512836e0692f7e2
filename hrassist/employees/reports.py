"""Runs a record query. Totals are added up in Python, exactly, and never across currencies or pay periods."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from dateutil.relativedelta import relativedelta
from django.db.models import CharField, Count, F
from django.db.models import Value as Constant
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.utils import timezone

from hrassist.employees.access import Viewer
from hrassist.employees.fields import Field, Kind
from hrassist.employees.models import Employee, EmployeeQuerySet
from hrassist.employees.query import MAX_ROWS, RecordQuery
from hrassist.employees.selection import Selection, expression, field_named, imported_balance, managers_above, select
from hrassist.errors import Refusal

Value = str | date | Decimal | Fraction | None


class MixedPay(Exception):
    """Pay in different currencies or periods would have to be compared."""


@dataclass
class Row:
    employee: Employee
    values: list[Value]


@dataclass
class Total:
    group: str | None
    people: int
    # None for a count.
    of: Field | None = None
    value: Fraction = Fraction(0)
    currency: str = ""
    period: str = ""


@dataclass
class Report:
    query: RecordQuery
    selection: Selection
    fields: list[Field]
    matched: int
    # People who could not be counted or ranked because a value is missing, which is never taken for zero.
    missing: int = 0
    rows: list[Row] = field(default_factory=list)
    totals: list[Total] = field(default_factory=list)


def permitted(viewer: Viewer, query: RecordQuery) -> Selection:
    read = [field_named(key) for key in (*query.fields, query.group_by, query.order_by) if key]
    return select(viewer, query, reading=[(item.level, item.label) for item in read])


def run(viewer: Viewer, query: RecordQuery, max_rows: int = MAX_ROWS) -> Report:
    selection = permitted(viewer, query)
    compared = [condition.field for condition in query.where if condition.values]
    if query.measure == "list":
        if query.group_by:
            raise Refusal("`group_by` needs the measure count, sum or average.")
        compared += [query.order_by] if query.order_by else []
    if "pay" in compared and selection.group.exclude(pay=None).values("pay_currency", "pay_period").distinct()[1:2]:
        raise MixedPay
    shown = [*query.fields, *compared] if query.measure == "list" else query.fields
    report = Report(query, selection, [field_named(key) for key in dict.fromkeys(shown)], selection.employees.count())
    for key in compared:
        if (numeric := field_named(key)).is_numeric or numeric.kind == Kind.DATE:
            unknown = selection.group.alias(value=expression(numeric)).filter(value__isnull=True).count()
            report.missing = max(report.missing, unknown)
    if query.measure == "list":
        report.rows = _rows(report, max_rows)
    else:
        report.totals = _ranked(_counts(report) if query.measure == "count" else _totals(report), query)
    return report


def value_of(employee: Employee, wanted: Field) -> Value:
    """One field of a record that the caller is already allowed to see. A balance is as it was imported."""
    value = imported_balance(wanted) if wanted.kind == Kind.LEAVE else _exact(wanted)
    stored = Employee.objects.filter(pk=employee.pk).annotate(value=value).values_list("value", flat=True)
    return _typed(wanted, stored.get())


def _exact(wanted: Field) -> Any:
    return Cast(KeyTextTransform(wanted.key, "extra"), CharField()) if wanted.is_company_column else expression(wanted)


def _typed(wanted: Field, stored: Any) -> Value:
    if stored is None or stored == "":
        return None
    if wanted.kind == Kind.TENURE:
        span = relativedelta(timezone.localdate(), stored)
        return Fraction(max(span.years * 12 + span.months, 0), 12)
    if wanted.is_company_column and wanted.kind != Kind.TEXT:
        return Decimal(stored) if wanted.kind == Kind.NUMBER else date.fromisoformat(stored)
    return stored


def _rows(report: Report, max_rows: int) -> list[Row]:
    query = report.query
    columns = {f"value_{index}": _exact(item) for index, item in enumerate(report.fields)}
    employees: EmployeeQuerySet = report.selection.employees.annotate(**columns).order_by("name", "pk")
    if query.order_by:
        by = field_named(query.order_by)
        descending = query.descending != (by.kind == Kind.TENURE)
        employees = employees.annotate(rank=expression(by)).filter(rank__isnull=False)
        employees = employees.order_by(F("rank").desc() if descending else F("rank").asc(), "name", "pk")
    found = list(employees[:max_rows])
    if query.limit and len(found) > query.limit:
        # Whoever ties with the last place is shown too.
        last = getattr(found[query.limit - 1], "rank", None)
        tied = [other for other in found[query.limit :] if query.order_by and getattr(other, "rank", None) == last]
        found = found[: query.limit] + tied
    if query.relations == ["chain"] and not query.order_by:
        line = [above.pk for anchor in report.selection.anchors for above in managers_above(anchor)]
        found.sort(key=lambda employee: line.index(employee.pk) if employee.pk in line else -1)
    return [
        Row(
            employee, [_typed(item, getattr(employee, name)) for item, name in zip(report.fields, columns, strict=True)]
        )
        for employee in found
    ]


def _grouped(report: Report) -> Any:
    key = report.query.group_by
    return report.selection.employees.annotate(group=_exact(field_named(key)) if key else Constant(""))


def _counts(report: Report) -> list[Total]:
    if not report.query.group_by:
        return [Total(None, report.matched, value=Fraction(report.matched))]
    counts = Counter(_grouped(report).values_list("group", flat=True).iterator())
    return [Total(None if name is None else str(name), count, value=Fraction(count)) for name, count in counts.items()]


def _totals(report: Report) -> list[Total]:
    if not report.fields or not all(item.is_numeric for item in report.fields):
        raise Refusal(f"The {report.query.measure} needs `fields`, and each must be a number.")
    totals = []
    for item in report.fields:
        sums: dict[tuple[Any, ...], Any] = defaultdict(int)
        people: Counter[tuple[Any, ...]] = Counter()
        # Many people share a value, so the database counts each and only the distinct ones are added here.
        apart = ("pay_currency", "pay_period") if item.kind == Kind.MONEY else ()
        rows = _grouped(report).annotate(value=_exact(item)).values_list("value", "group", *apart).annotate(Count("pk"))
        for stored, group, *pay, count in rows.iterator():
            if (value := _typed(item, stored)) is not None:
                key = (group, *(pay or ("", "")))
                sums[key] += value * count
                people[key] += count
        report.missing = max(report.missing, report.matched - people.total())
        for key, count in people.items():
            total = Fraction(sums[key]) / (count if report.query.measure == "average" else 1)
            totals.append(Total(None if key[0] is None else str(key[0]), count, item, total, *key[1:]))
    return totals


def _ranked(totals: list[Total], query: RecordQuery) -> list[Total]:
    """Largest first, unless the query asks for the smallest. Ties for the last place stay."""
    totals.sort(key=lambda total: (-total.value, total.group or ""), reverse=bool(query.limit) and not query.descending)
    if not query.limit or len(totals) <= query.limit:
        return totals
    if len({(total.currency, total.period) for total in totals}) > 1:
        raise MixedPay
    last = totals[query.limit - 1].value
    return [total for place, total in enumerate(totals) if place < query.limit or total.value == last]

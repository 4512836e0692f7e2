"""A report on a team as rows for a spreadsheet."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from django.utils.text import capfirst

from agents.core.cards import Download, Values
from agents.tools import report_card
from agents.tools.records.tool import audit_entries
from hrassist.employees import reports
from hrassist.employees.access import Viewer
from hrassist.employees.fields import Field, Kind
from hrassist.employees.query import RecordQuery
from hrassist.employees.selection import field_named
from hrassist.files.tables.writing import Value
from hrassist.text import numbers


def download(viewer: Viewer, arguments: Values) -> Download:
    report = reports.run(viewer, RecordQuery.model_validate(arguments["query"]), report_card.MAX_DOWNLOADED_ROWS + 1)
    report_card.check_length(len(report.rows) + len(report.totals))
    rows = _people(report) if report.query.measure == "list" else _totals(report)
    return Download(list(rows), audit_entries(report, viewer))


def figure(value: reports.Value) -> Value:
    """An average has no exact decimal."""
    return Decimal(numbers.plain(value, 3, grouped=False)) if isinstance(value, Fraction) else value


def _heading(field: Field) -> str:
    return capfirst(f"{field.label} ({field.unit})" if field.unit else field.label)


def _people(report: reports.Report) -> Iterator[list[Value]]:
    kept = [at for at, field in enumerate(report.fields) if field.key not in ("name", "employee_id", "position")]
    has_pay = any(field.kind == Kind.MONEY for field in report.fields)
    headings = [_heading(report.fields[at]) for at in kept]
    yield ["Employee id", "Name", "Position", *headings, *(["Currency", "Pay period"] if has_pay else [])]
    for row in report.rows:
        person = row.employee
        pay = [person.pay_currency, person.pay_period] if has_pay else []
        yield [person.employee_id, person.name, person.position, *(figure(row.values[at]) for at in kept), *pay]


def _totals(report: reports.Report) -> Iterator[list[Value]]:
    query = report.query
    groups = [_heading(field_named(query.group_by))] if query.group_by else []
    measure = [] if query.measure == "count" else ["Field", capfirst(query.measure), "Currency", "Pay period"]
    yield [*groups, *measure, "People"]
    for total in report.totals:
        figures = [_heading(total.of), figure(total.value), total.currency, total.period] if total.of else []
        yield [*([total.group] if groups else []), *figures, Decimal(total.people)]

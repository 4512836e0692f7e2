"""Says a report in words. The reply always states who was counted, so that a misreading shows."""

from datetime import date
from decimal import Decimal
from fractions import Fraction

from django.utils import timezone

from agents.tools.markup import escape, join, table
from hrassist.employees.access import Viewer
from hrassist.employees.fields import Field, Kind
from hrassist.employees.freshness import oldest as oldest_value
from hrassist.employees.models import Employee
from hrassist.employees.query import Condition, Subject
from hrassist.employees.reports import Report, Row, Total, Value
from hrassist.employees.selection import Selection, field_named
from hrassist.text import numbers

SHOWN_ROWS = 25
# About more people than this, an answer is a table.
MOST_SENTENCES = 3
RELATIONS = {
    "manager": "manager",
    "chain": "reporting line",
    "direct_reports": "direct reports",
    "all_reports": "team at all levels",
    "peers": "teammates",
}
OPERATORS = {"is": "is", "is_not": "is not", "contains": "contains", "at_least": "is at least", "at_most": "is at most"}
OPERATORS |= {"above": "is above", "below": "is below", "empty": "is empty", "not_empty": "is filled in"}
DATE_OPERATORS = {"above": "is after", "below": "is before", "at_least": "is on or after", "at_most": "is on or before"}


def reply(report: Report, viewer: Viewer) -> str:
    query = report.query
    who = describe(query, report.selection, viewer)
    if not report.matched:
        text = f"I found nobody among {who}."
    elif query.measure != "list":
        text = _totals(report, who)
    elif is_about_individuals(query) and len(report.rows) <= MOST_SENTENCES:
        text = " ".join(_sentences(row, report, viewer) for row in report.rows)
    else:
        text = _listing(report, who)
    if report.missing:
        text += f"\n\nLeft out because no value is on record: {people(report.missing)}."
    return text


def freshness(report: Report) -> str:
    """When the oldest of the values behind an answer was last imported."""
    keys = [*(item.key for item in report.fields), *(field_named(item.field).key for item in report.query.where)]
    oldest = oldest_value(report.selection.group, keys)
    if oldest is None:
        return ""
    day = timezone.localdate(oldest)
    when = {0: "today", 1: "yesterday"}.get((timezone.localdate() - day).days, f"on {numbers.day(day)}")
    return f"From records last updated {when}."


def is_about_individuals(query: Subject) -> bool:
    return bool(query.people) and not query.where and set(query.relations) <= {"manager"}


def describe(subject: Subject, selection: Selection, viewer: Viewer) -> str:
    """Such as "your direct reports whose location is York"."""
    names = [_name(employee, viewer) for employee in selection.anchors]
    text = join(names) or ("employees" if subject.where or selection.limit else "all employees")
    for relation in subject.relations:
        text = f"{possessive(text)} {RELATIONS[relation]}"
    if subject.include_self and subject.relations:
        text += f" (including {join(names)})"
    places = [item for item in subject.where if item.field in ("unit", "location") and item.op == "is"]
    text += "".join(f" in {escape(join(item.values, 'or'))}" for item in places)
    if others := [item for item in subject.where if item not in places]:
        text += " whose " + escape(" and whose ".join(map(condition_in_words, others)))
    if selection.excluded:
        text += f", without {join([_name(employee, viewer) for employee in selection.excluded])}"
    if selection.limit:
        text += f" within your HR role ({escape(str(selection.limit))})"
    return f"the most senior of the {text}" if subject.heads_only else text


def people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def introduce(employee: Employee) -> str:
    details = ", ".join(filter(None, (employee.position, employee.unit, employee.location)))
    return escape(f"{employee.name} ({details})" if details else employee.name)


def show(field: Field, value: Value, currency: str = "", period: str = "") -> str:
    if value is None:
        return "not on record"
    if isinstance(value, date):
        return numbers.day(value)
    if not isinstance(value, Decimal | Fraction):
        return value
    if field.kind == Kind.MONEY:
        return f"{numbers.money(value, currency)} {Employee.PayPeriod(period).label if period else ''}".strip()
    if field.kind == Kind.TENURE:
        years, months = divmod(round(value * 12), 12)
        spans = [numbers.quantity(count, unit) for count, unit in ((years, "years"), (months, "months")) if count]
        return join(spans) or "under a month"
    return numbers.quantity(numbers.rounded(value, 2) if isinstance(value, Fraction) else value, field.unit)


def _name(employee: Employee, viewer: Viewer) -> str:
    return "you" if employee == viewer.employee else escape(employee.name)


def possessive(text: str) -> str:
    return "your" if text == "you" else f"{text}'s"


def _upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def condition_in_words(condition: Condition) -> str:
    field = field_named(condition.field)
    operator = (DATE_OPERATORS if field.kind == Kind.DATE else {}).get(condition.op) or OPERATORS[condition.op]
    values = condition.values
    if condition.op in ("empty", "not_empty"):
        values = []
    elif field.kind == Kind.DATE:
        values = [numbers.day(date.fromisoformat(value)) for value in values]
    elif field.is_numeric:
        values = [numbers.plain(Decimal(value.replace(",", ""))) for value in values]
    values = [*values[:5], f"{len(values) - 5} more"] if len(values) > 6 else values
    return " ".join(f"{field.label} {operator} {join(values, 'or')} {field.unit if values else ''}".split())


def _cells(row: Row, report: Report) -> list[str]:
    pairs = zip(report.fields, row.values, strict=True)
    return [show(field, value, row.employee.pay_currency, row.employee.pay_period) for field, value in pairs]


def _sentences(row: Row, report: Report, viewer: Viewer) -> str:
    name = _name(row.employee, viewer)
    opening = ""
    if report.query.relations and len(report.rows) == 1:
        opening = f"{_upper_first(describe(report.query, report.selection, viewer))} is **{name}**. "
    if not report.fields:
        return opening.strip() or f"{introduce(row.employee)}."
    owners = [possessive(name), *["your" if name == "you" else "their"] * (len(report.fields) - 1)]
    facts = [
        f"{owner} {escape(field.label)} is " + (cell if value is None else f"**{escape(cell)}**")
        for owner, field, value, cell in zip(owners, report.fields, row.values, _cells(row, report), strict=True)
    ]
    if len(facts) > 3:
        return opening + "\n".join(f"- {_upper_first(fact)}" for fact in facts)
    return f"{opening}{_upper_first(join(facts))}."


def _listing(report: Report, who: str) -> str:
    query, rows = report.query, report.rows[:SHOWN_ROWS]
    if query.order_by and query.limit:
        by = field_named(query.order_by)
        ends = {Kind.DATE: ("earliest", "latest"), Kind.TENURE: ("shortest", "longest")}
        end = ends.get(by.kind, ("lowest", "highest"))[query.descending]
        heading = f"The {end} {escape(by.label)} among {who} ({people(report.matched)})"
    else:
        heading = f"{_upper_first(who)} ({people(report.matched)})"
        heading += f", the first {len(rows)}" if len(rows) < report.matched else ""
    # A field that the conditions already fix would only repeat itself.
    fixed = {c.field for c in query.where if c.op == "is" and len(c.values) == 1} - set(query.fields)
    columns = [index for index, field in enumerate(report.fields) if field.key not in {*fixed, "name"}]
    labels = [report.fields[index].label for index in columns]
    cells = [[_cells(row, report)[index] for index in columns] for row in rows]
    if not rows:
        return f"{heading}: nobody has a value on record."
    if len(rows) == 1:
        facts = "".join(f", {escape(label)} **{escape(cell)}**" for label, cell in zip(labels, cells[0], strict=True))
        return f"{heading}: **{escape(rows[0].employee.name)}**{facts}."
    if not columns:
        labels, cells = ["position"], [[row.employee.position] for row in rows]
    lines = [[row.employee.name, *line] for row, line in zip(rows, cells, strict=True)]
    return f"{heading}:\n\n" + table(["Name", *map(_upper_first, labels)], lines)


def _totals(report: Report, who: str) -> str:
    query = report.query
    measure = {"sum": "total", "average": "average"}.get(query.measure, "")

    def figure(total: Total) -> str:
        return show(total.of, total.value, total.currency, total.period) if total.of else f"{total.people:,}"

    if not query.group_by:
        if query.measure == "count":
            return f"**{people(report.matched)}**, counting {who}."
        sentences = [
            f"The {measure} {escape(total.of.label)} is **{figure(total)}** across {people(total.people)}"
            for total in report.totals
            if total.of
        ]
        return ". ".join([*sentences, f"Counted: {who}."])
    by = field_named(query.group_by).label
    title = f"{measure} {join([field.label for field in report.fields])}" if measure else "headcount"
    if query.limit:
        title = f"{'highest' if query.descending else 'lowest'} {title}"
    # With one field, the title names it.
    is_mixed = len(report.fields) > 1
    lines = []
    for total in report.totals[:SHOWN_ROWS]:
        figures = [*[total.of.label] * is_mixed, figure(total)] if total.of else []
        lines.append([total.group or "not on record", *figures, f"{total.people:,}"])
    header = [_upper_first(by), *([*["Field"] * is_mixed, _upper_first(measure)] if measure else []), "People"]
    cut = f" (the first {len(lines)} of {len(report.totals):,})" if len(lines) < len(report.totals) else ""
    return f"{escape(_upper_first(title))} by {escape(by)}, counting {who}{cut}:\n\n{table(header, lines)}"

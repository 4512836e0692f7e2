"""The report card of a question about spending, and its rows for a spreadsheet."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from agents.core.cards import Card, Download, FieldError, Values
from agents.tools import report_card
from agents.tools.records.download import figure
from agents.tools.records.tool import read_of_others
from agents.tools.report_card import control
from agents.tools.spending import wording
from hrassist.employees.access import Viewer
from hrassist.expenses import reports
from hrassist.expenses.query import MAX_TERMS, Span, SpendingQuery
from hrassist.files.tables.writing import Value
from hrassist.text import numbers

# Not a comma, which is part of many a merchant's name.
BETWEEN_NAMES = ";"


def of(report: reports.Report) -> Card:
    query = report.query
    measures = {
        "sum": _("Total"),
        "count": _("Number"),
        "average": _("Average expense"),
        "average_total": _("Average per group"),
        "largest": _("Smallest expense") if query.order == "lowest" else _("Largest expense"),
        "list": _("List"),
    }
    groups = {"category": _("Category"), "merchant": _("Merchant"), "person": _("Person"), "unit": _("Unit")}
    groups |= {"location": _("Location"), "month": _("Month"), "quarter": _("Quarter"), "year": _("Year")}
    groups |= {"period": _("Period")} if query.group_by == "period" or len(query.periods) > 1 else {}
    span = (query.periods[0] if len(query.periods) == 1 else Span()).model_dump(mode="json")
    controls = [
        *report_card.who(query, report.selection),
        control("categories", _("Category"), f"{BETWEEN_NAMES} ".join(query.categories) or None),
        control("first", _("From"), span["first"], "date"),
        control("last", _("To"), span["last"], "date"),
        control("merchants", _("Merchant"), f"{BETWEEN_NAMES} ".join(query.merchants) or None),
        control("measure", _("Measure"), query.measure, "choice", measures.items(), required=True),
        control("group_by", _("Grouped by"), query.group_by, "choice", groups.items()),
    ]
    others = [*report_card.other_filters(query, report.selection), *_other_parts(query)]
    is_long = len(report.expenses) + sum(len(ranking.totals) for ranking in report.rankings) > 1
    return report_card.card(query, controls, others, is_long=is_long)


def amend(viewer: Viewer, old: Card, changed: Values) -> Values:
    # The grouping is put back below, once it is known to fit the rest.
    kept = report_card.without_unticked(old, changed) | {"group_by": None, "measure": "sum"}
    query, now = SpendingQuery.model_validate(kept), old.values | changed
    report_card.amend_who(query, changed)
    if changed.keys() & {"first", "last"}:
        first, last = (date.fromisoformat(now[end]) if now[end] else None for end in ("first", "last"))
        if first and last and first > last:
            raise FieldError("last" if "last" in changed else "first", _("The period ends before it starts."))
        query.periods = [Span(first=first, last=last)] if first or last else []
    for name in changed.keys() & {"merchants", "categories"}:
        terms = [term.strip() for term in (changed[name] or "").split(BETWEEN_NAMES) if term.strip()]
        if len(terms) > MAX_TERMS:
            raise FieldError(name, _("Name at most %d.") % MAX_TERMS)
        setattr(query, name, terms)
    query.measure, query.group_by = now["measure"] or "sum", now["group_by"]
    if query.group_by == "period" and not query.periods:
        query.group_by = None
    if query.measure == "list" and query.group_by:
        # A list has no groups, so the control that was just changed wins.
        query.measure, query.group_by = ("list", None) if "measure" in changed else ("sum", query.group_by)
    if query.measure == "average_total" and not query.group_by:
        raise FieldError("group_by", _("An average per group needs a grouping."))
    return report_card.as_arguments(query)


def download(viewer: Viewer, arguments: Values) -> Download:
    query = SpendingQuery.model_validate(arguments["query"])
    report = reports.run(viewer, query, report_card.MAX_DOWNLOADED_ROWS + 1)
    rows = list(_rows(report))
    report_card.check_length(len(rows) - 1)
    shown = dict.fromkeys([*report.people.values(), *(expense.employee for expense in report.expenses)])
    named = [] if query.relations else report.selection.anchors
    return Download(rows, read_of_others(viewer, list(shown) or named, report.headcount, ["spending"]))


def _rows(report: reports.Report) -> Iterator[list[Value]]:
    query = report.query
    if not query.group_by and query.measure in ("list", "largest"):
        yield ["Date", "Employee id", "Person", "Merchant", "Category", "Amount", "Currency"]
        for item in report.expenses:
            person = item.employee
            yield [item.date, person.employee_id, person.name, item.merchant, item.category, item.amount, item.currency]
        return
    groups = [capfirst(query.group_by)] if query.group_by else []
    has_amounts = query.measure != "count"
    yield [*groups, *([capfirst(wording.measure(report))] if has_amounts else []), "Currency", "Expenses"]
    for total in [total for ranking in report.rankings for total in ranking.totals] if groups else report.overall:
        labels = [wording.label(report, total)] if groups else []
        yield [*labels, *([figure(report.value(total))] if has_amounts else []), total.currency, Decimal(total.count)]


def _other_parts(query: SpendingQuery) -> Iterator[tuple[str, str]]:
    for index, span in enumerate(query.periods if len(query.periods) > 1 else []):
        yield f"periods.{index}", capfirst(wording.span_name(span))
    for index, term in enumerate(query.without):
        yield f"without.{index}", _("Without %s") % term
    for index, bound in enumerate(query.amounts):
        yield f"amounts.{index}", f"Each {bound.op.replace('_', ' ')} {numbers.plain(bound.value)}"
    if query.currency:
        yield "currency", _("Paid in %s") % query.currency
    if query.order == "lowest":
        yield "order", _("Lowest first")
    if query.limit:
        yield "limit", _("Only the first %d") % query.limit

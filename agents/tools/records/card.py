"""The report card of a question about a team."""

from collections.abc import Iterator

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from agents.core.cards import Card, FieldError, Values
from agents.tools import report_card
from agents.tools.records import wording
from agents.tools.report_card import control
from hrassist.employees import reports
from hrassist.employees.access import Level, Viewer
from hrassist.employees.fields import fields
from hrassist.employees.query import Condition, RecordQuery
from hrassist.employees.selection import Ambiguous, NotOnRecord, NotPermitted, field_named
from hrassist.errors import Refusal
from hrassist.system.switches import SwitchedOff

FILTER = ("filter", "comparison", "filter_value")


def of(report: reports.Report, viewer: Viewer) -> Card | None:
    """None for a question about a person or two, which is no report."""
    query = report.query
    if wording.is_about_individuals(query) and query.measure == "list" and len(report.rows) <= wording.MOST_SENTENCES:
        return None
    condition = _first_filter(query)
    used = {*query.fields, query.group_by, *(item.field for item in query.where)}
    usable = [
        item for item in fields().values() if item.level < Level.PRIVATE or viewer.is_reviewer or item.key in used
    ]
    columns = [(item.key, capfirst(item.label)) for item in usable]
    groups = [(item.key, capfirst(item.label)) for item in usable if not item.is_numeric or item.key == query.group_by]
    measures = {"list": _("List"), "count": _("Headcount"), "sum": _("Total"), "average": _("Average")}
    controls = [
        *report_card.who(query, report.selection),
        control("measure", _("Measure"), query.measure, "choice", measures.items(), required=True),
        control("field", _("Of"), next(iter(query.fields), None), "choice", columns),
        control("group_by", _("Grouped by"), query.group_by, "choice", groups),
        control("filter", _("Only where"), condition and condition.field, "choice", columns),
        control(
            "comparison", _("Comparison"), condition.op if condition else "is", "choice", wording.OPERATORS.items()
        ),
        control("filter_value", _("Value"), next(iter(condition.values), None) if condition else None),
    ]
    others = [*report_card.other_filters(query, report.selection, condition), *_other_parts(query)]
    return report_card.card(query, controls, others, is_long=len(report.rows) + len(report.totals) > 1)


def amend(viewer: Viewer, old: Card, changed: Values) -> Values:
    query, now = RecordQuery.model_validate(report_card.without_unticked(old, changed)), old.values | changed
    if changed.keys() & set(FILTER):
        replaced = _first_filter(query)
        query.where = [item for item in query.where if item is not replaced]
        key, comparison, value = (now[name] for name in FILTER)
        if value and not key and "filter" not in changed:
            raise FieldError("filter", _("Choose what the value is compared with."))
        if key:
            values = [value] if value else []
            query.where.insert(0, Condition.model_construct(field=key, op=comparison or "is", values=values))
    report_card.amend_who(query, changed)
    if "field" in changed:
        query.fields = list(dict.fromkeys(filter(None, [now["field"], *query.fields[1:]])))
    query.measure, query.group_by = now["measure"] or "list", now["group_by"]
    if query.measure == "list" and query.group_by:
        # A list has no groups, so the control that was just changed wins.
        query.measure, query.group_by = ("list", None) if "measure" in changed else ("count", query.group_by)
    are_numbers = query.fields and all(field_named(key).is_numeric for key in query.fields)
    if query.measure in ("sum", "average") and not are_numbers:
        raise FieldError("field", _("A total or an average needs a number, such as a leave balance."))
    if changed.keys() & set(FILTER):
        _check_filter(viewer, query)
    return report_card.as_arguments(query)


def _check_filter(viewer: Viewer, query: RecordQuery) -> None:
    try:
        reports.permitted(viewer, query)
    except (Ambiguous, NotOnRecord, NotPermitted, SwitchedOff):
        return  # The tool says so, and audits a refusal.
    except Refusal as refusal:
        raise FieldError("filter_value", str(refusal)) from None


def _first_filter(query: RecordQuery) -> Condition | None:
    places = [report_card.place(query, key) for key in report_card.PLACES]
    return next((item for item in query.where if len(item.values) <= 1 and item not in places), None)


def _other_parts(query: RecordQuery) -> Iterator[tuple[str, str]]:
    for index, key in enumerate(query.fields[1:], 1):
        yield f"fields.{index}", _("With %s") % field_named(key).label
    if query.order_by:
        yield "order_by", _("Sorted by %s") % field_named(query.order_by).label
    if query.limit:
        yield "limit", _("Only the first %d") % query.limit

"""The tool for HR's reports, with its card and its download."""

from collections.abc import Iterator
from typing import get_args

from django.utils.text import capfirst
from django.utils.translation import gettext as _

from agents.core.cards import Card, Download, FieldError, Values
from agents.models import Outcome
from agents.tools import report_card
from agents.tools.base import Event, Result, ToolContext
from agents.tools.records.tool import guarded, read_of_others
from agents.tools.records.wording import SHOWN_ROWS
from agents.tools.report_card import Control, control
from agents.tools.workforce import wording
from hrassist.employees.access import Level, Viewer
from hrassist.workforce import reports
from hrassist.workforce.query import LOOKING_AHEAD, MONTHS_IN, Grouping, WorkforceQuery


def query_workforce(context: ToolContext, query: WorkforceQuery) -> Result:
    """HR's reports. Dates default to the last 12 months, or to the next 90 days for probations and contracts."""
    viewer, memory = context.viewer, {"workforce": query.model_dump(mode="json", exclude_defaults=True)}

    def answer() -> Result:
        report = reports.run(viewer, query)
        others = report_card.other_filters(query, report.selection)
        is_long = len(report.listed) + len(report.groups) > 1
        return Result.say(
            Outcome.ANSWERED,
            wording.reply(report, viewer),
            card=report_card.card(query, _controls(report, viewer), others, is_long=is_long),
            memory={**memory, "people": [person.employee_id for person, _day in report.listed[:SHOWN_ROWS]]},
            events=_audit_entries(report, viewer, SHOWN_ROWS),
        )

    try:
        return guarded(answer, memory)
    except reports.BadPeriod as fault:
        return Result.say(Outcome.CLARIFY, str(fault), memory=memory)


def amend(viewer: Viewer, old: Card, changed: Values) -> Values:
    kept = report_card.without_unticked(old, changed)
    if changed.keys() & {"first", "last"}:
        # The other end stays as the card showed it, even if it was a default.
        kept |= {end: old.values.get(end) for end in ("first", "last")}
    if changed.get("kind"):
        kept["column"] = None
        if (changed["kind"] in LOOKING_AHEAD) != (kept["kind"] in LOOKING_AHEAD):
            kept |= {"first": None, "last": None}
        changed = {name: value for name, value in changed.items() if name != "column"}
    kept |= {name: changed[name] or None for name in changed.keys() & {"kind", "first", "last", "group_by", "column"}}
    query = WorkforceQuery.model_validate(kept | {"kind": kept["kind"] or old.values["kind"]})
    report_card.amend_who(query, changed)
    if query.kind == "leave_value" and query.group_by in MONTHS_IN:
        query.group_by = None
    if query.first and query.last and query.first > query.last and "first" in old.values:
        raise FieldError("last" if "last" in changed else "first", _("The period ends before it starts."))
    return report_card.as_arguments(query)


def download(viewer: Viewer, arguments: Values) -> Download:
    report = reports.run(viewer, WorkforceQuery.model_validate(arguments["query"]))
    rows = wording.rows(report)
    report_card.check_length(len(rows) - 1)
    return Download(rows, _audit_entries(report, viewer, len(rows)))


def _audit_entries(report: reports.Report, viewer: Viewer, shown: int) -> list[Event]:
    people = [person for person, _day in report.listed[:shown]]
    return read_of_others(viewer, people, report.read, [reports.READS[report.query.kind][1]])


def _controls(report: reports.Report, viewer: Viewer) -> Iterator[Control]:
    query = report.query
    usable = [kind for kind, (level, _label) in reports.READS.items() if viewer.is_reviewer or level < Level.PRIVATE]
    titles = [(kind, title) for kind, title in wording.TITLES.items() if kind in usable]
    yield control("kind", _("Report"), query.kind, "choice", titles, required=True)
    if query.kind == "headcount_on" and query.group_by not in MONTHS_IN:
        yield control("last", _("On"), report.last.isoformat(), "date")
    elif query.kind != "leave_value":
        yield control("first", _("From"), report.first.isoformat(), "date")
        yield control("last", _("To"), report.last.isoformat(), "date")
    if report.column:
        columns = [(item.key, capfirst(item.label)) for item in reports.columns_for(query.kind)]
        yield control("column", _("Going by"), report.column.key, "choice", columns)
    groups = [by for by in get_args(Grouping) if query.kind != "leave_value" or by not in MONTHS_IN]
    groups = [by for by in groups if viewer.is_reviewer or by != "grade"]
    yield control("group_by", _("Grouped by"), query.group_by, "choice", [(by, capfirst(by)) for by in groups])
    yield from report_card.who(query, report.selection)

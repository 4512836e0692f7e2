"""Says one of HR's reports in words: who was counted, over which days, and how."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from django.utils import timezone
from django.utils.text import capfirst

from agents.tools.markup import escape, join, table
from agents.tools.records.wording import SHOWN_ROWS, describe, people
from hrassist.employees import freshness
from hrassist.employees.access import Viewer
from hrassist.files.tables.writing import Value
from hrassist.text import numbers
from hrassist.workforce.query import EARLIEST, LATEST, LOOKING_AHEAD, MONTHS_IN
from hrassist.workforce.reports import LEAVING_DATE, Line, Report

TITLES = {
    "joiners": "Joiners",
    "leavers": "Leavers",
    "turnover": "Turnover",
    "headcount_on": "Headcount",
    "probations": "Probations ending",
    "contracts": "Contracts ending",
    "leave_value": "Value of untaken leave",
}
DATES = {"joiners": "Hire date", "leavers": "Leaving date", "probations": "End of probation"}


def reply(report: Report, viewer: Viewer) -> str:
    query = report.query
    blocks = [f"{_headline(report, describe(query, report.selection, viewer))}."]
    if report.listed or report.groups:
        header, *body = rows(report)
        skipped = 1 if report.listed else 0  # The id is for the spreadsheet.
        shown = body if query.group_by in MONTHS_IN else body[:SHOWN_ROWS]
        blocks.append(table(_texts(header[skipped:]), [_texts(row[skipped:]) for row in shown]))
        if len(shown) < len(body):
            blocks.append(f"These are the first {len(shown)} of {len(body):,}. The download has them all.")
    return "\n\n".join([*blocks, " ".join(_notes(report))]).strip()


def rows(report: Report) -> list[list[Value]]:
    """The header first."""
    kind, by = report.query.kind, report.query.group_by
    if report.listed:
        dated = capfirst(report.column.label) if report.column else DATES[kind]
        listed: list[list[Value]] = [[p.employee_id, p.name, p.position, p.unit, day] for p, day in report.listed]
        return [["Employee id", "Name", "Position", "Unit", dated], *listed]
    headings = {
        "turnover": ["Leavers", "Headcount at start", "Headcount at end", "Turnover (%)"],
        "leave_value": ["People", "Value", "Currency"],
    }.get(kind, [TITLES[kind]])
    if not by:
        return [[*headings], *(_figures(kind, line) for line in report.totals)]
    lines: list[list[Value]] = [[line.group or "Not on record", *_figures(kind, line)] for line in report.groups]
    return [[capfirst(by), *headings], *lines]


def _figures(kind: str, line: Line) -> list[Value]:
    if kind == "turnover":
        percent = None if line.percent is None else numbers.rounded(line.percent, 1)
        return [Decimal(line.people), Decimal(line.opening), Decimal(line.closing), percent]
    if kind == "leave_value":
        return [Decimal(line.people), numbers.rounded(line.value, 2), line.currency]
    return [Decimal(line.people)]


def _texts(row: list[Value]) -> list[str]:
    return [
        numbers.day(cell) if isinstance(cell, date) else f"{cell:,f}" if isinstance(cell, Decimal) else cell or "–"
        for cell in row
    ]


def _headline(report: Report, who: str) -> str:
    kind = report.query.kind
    if kind == "leave_value":
        assert report.column
        amounts = [f"**{numbers.money(line.value, line.currency)}** ({people(line.people)})" for line in report.totals]
        return f"Value of the {escape(report.column.label)} of {who}: {join(amounts) or 'nothing could be valued'}"
    (total,) = report.totals
    if kind == "headcount_on":
        return f"Headcount of {who} on {numbers.day(report.last)}: **{people(total.people)}**"
    opening = f"{TITLES[kind]} among {who}, {_period(report)}"
    if kind != "turnover":
        return f"{opening}: **{people(total.people)}**"
    if total.percent is None:
        return f"{opening}: no rate, since nobody was employed on the first or the last day. Leavers: {total.people}"
    working = f"{people(total.people)} left ÷ the average of {total.opening:,} at the start and {total.closing:,}"
    return f"{opening}: **{numbers.plain(total.percent, 1)}%** ({working} at the end)"


def _period(report: Report) -> str:
    first, last = numbers.day(report.first), numbers.day(report.last)
    if report.first == EARLIEST:
        return f"up to {last}"
    return f"from {first}" if report.last == LATEST else f"on {first}" if first == last else f"{first} to {last}"


def _notes(report: Report) -> Iterator[str]:
    kind, today = report.query.kind, timezone.localdate()
    if kind == "leave_value":
        yield (
            "An estimate: each balance, less leave approved here, at the person's pay for that time,"
            " with 52 working weeks to a year."
        )
    elif kind == "contracts" and report.column:
        is_stand_in = report.column == LEAVING_DATE
        yield f"This goes by “{escape(report.column.label)}”{', so it includes resignations' * is_stand_in}."
    elif kind not in LOOKING_AHEAD:
        if not report.knows_leavers and report.first < today:
            yield "Only people who still work here are counted."
        if report.last > today:
            yield "For days to come, only the dates already on record count."
        if report.query.group_by not in (None, *MONTHS_IN):
            yield f"People count under their latest {report.query.group_by}."
        elif kind == "headcount_on" and report.query.group_by:
            yield f"Each figure is for the last day of its {report.query.group_by}."
    if report.missing:
        yield f"Left out because a value is not on record: {people(report.missing)}."
    keys = [report.column.key] if report.column else []
    if updated := freshness.oldest(report.selection.group, keys):
        yield f"From records last updated on {numbers.day(timezone.localdate(updated))}."

"""Runs one of HR's reports. `docs/reference/questions.md` defines each figure."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from fractions import Fraction

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from hrassist.employees.access import Level, Viewer
from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.models import Employee
from hrassist.employees.selection import NotOnRecord, NotPermitted, Selection, leavers, select
from hrassist.errors import Refusal
from hrassist.schedule.leave import kinds
from hrassist.schedule.leave.models import LeaveKind
from hrassist.workforce import leave_value
from hrassist.workforce.query import LOOKING_AHEAD, MONTHS_IN, WorkforceQuery

DAY = timedelta(days=1)
SOON = timedelta(days=90)
MAX_PERIODS = 120
LEAVING_DATE = Field("leaving_date", "leaving date", Kind.DATE, Level.PRIVATE)
# What each report reads, as a refusal names it.
READS = {
    "joiners": (Level.TEAM, "hire date"),
    "probations": (Level.TEAM, "confirmation date"),
    "leavers": (Level.PRIVATE, "leaving date"),
    "turnover": (Level.PRIVATE, "leaving date"),
    "headcount_on": (Level.PRIVATE, "period of employment"),
    "contracts": (Level.PRIVATE, "contract"),
    "leave_value": (Level.PRIVATE, "pay"),
}
_CONTRACT_END_HEADER = re.compile(r"(?=.*(contract|fixed.?term))(?=.*(\bend|_end|expir|until))", re.IGNORECASE)


class BadPeriod(Refusal):
    pass


@dataclass
class Line:
    """The figures of one group, or of everyone."""

    group: str
    # Those who joined, left, were here, reach a date, or whose leave was valued.
    people: int
    # For turnover: the headcount on the first and the last day.
    opening: int = 0
    closing: int = 0
    value: Fraction = Fraction(0)
    currency: str = ""

    @property
    def percent(self) -> Fraction | None:
        """Leavers over the average headcount."""
        return Fraction(200 * self.people, self.opening + self.closing) if self.opening + self.closing else None


@dataclass
class Report:
    query: WorkforceQuery
    selection: Selection
    first: date
    last: date
    # The date or the balance that was read, where there is a choice.
    column: Field | None = None
    # One, or one for each currency.
    totals: list[Line] = field(default_factory=list)
    groups: list[Line] = field(default_factory=list)
    listed: list[tuple[Employee, date]] = field(default_factory=list)
    read: int = 0
    # People who could not be placed because a value is missing.
    missing: int = 0
    # Whether anyone who has left could have been counted.
    knows_leavers: bool = True


def permitted(viewer: Viewer, query: WorkforceQuery) -> Selection:
    level, label = (Level.PRIVATE, "grade") if query.group_by == "grade" else READS[query.kind]
    if level == Level.PRIVATE and not viewer.is_reviewer:
        raise NotPermitted(level, label)
    selection = select(viewer, query, reading=[(level, label)])
    if viewer.limit and not selection.anchors:
        # Said even if everyone who is here now is covered, since some who left may not be.
        selection.limit, selection.employees = viewer.limit, selection.employees.filter(viewer.looks_after())
    return selection


def run(viewer: Viewer, query: WorkforceQuery) -> Report:
    report = Report(query, permitted(viewer, query), *_period(query))
    if query.kind in ("contracts", "leave_value"):
        report.column = _column(query)
    if query.kind == "leave_value":
        _value_leave(report)
        return report
    people = list(report.selection.employees)
    if query.kind not in LOOKING_AHEAD:
        report.knows_leavers = viewer.is_reviewer and Employee.objects.filter(state=Employee.State.LEFT).exists()
        people += leavers(viewer, query, report.selection).filter(viewer.looks_after())
    _require_dates(report)
    report.read, report.missing = len(people), sum(_is_unplaced(query.kind, person) for person in people)
    report.totals = [_line(report, "", people, report.first, report.last)]
    if query.group_by in MONTHS_IN:
        report.groups = [_line(report, name, people, first, last) for name, first, last in _parts(report)]
    elif query.group_by:
        members = defaultdict(list)
        for person in people:
            members[getattr(person, query.group_by)].append(person)
        lines = (_line(report, name, group, report.first, report.last) for name, group in members.items())
        found = (line for line in lines if line.people or line.opening or line.closing)
        report.groups = sorted(found, key=lambda line: (-(line.percent or 0), -line.people, line.group))
    elif query.kind not in ("turnover", "headcount_on"):
        dated = _dated(report, people, report.first, report.last)
        report.listed = sorted(dated, key=lambda pair: (pair[1], pair[0].name))
    return report


def columns_for(kind: str) -> list[Field]:
    """The fields that a report can be told to read."""
    if kind == "leave_value":
        return [item for item in fields().values() if item.kind == Kind.LEAVE]
    dates = [item for item in fields().values() if item.is_company_column and item.kind == Kind.DATE]
    return [*dates, LEAVING_DATE] if kind == "contracts" else []


def _column(query: WorkforceQuery) -> Field:
    known = {item.key: item for item in columns_for(query.kind)}
    if query.column:
        if query.column not in known:
            raise Refusal(f"`column` must be one of: {', '.join(known)}.")
        return known[query.column]
    if query.kind == "contracts":
        return next((item for item in known.values() if _CONTRACT_END_HEADER.match(item.label)), LEAVING_DATE)
    if not known:
        raise NotOnRecord("The records hold no leave balances.")
    charged = LeaveKind.objects.filter(balance__key__in=known).select_related("balance")
    holidays = (kind.balance.key for kind in charged if kind.balance and kinds.is_holiday(kind))
    return known[next(holidays, next(iter(known)))]


def _period(query: WorkforceQuery) -> tuple[date, date]:
    today = timezone.localdate()
    if query.kind == "leave_value":
        return today, today
    if query.kind in LOOKING_AHEAD:
        first = query.first or min(today, query.last or today)
        last = query.last or max(first, today) + SOON
    else:
        last = query.last or max(today, query.first or today)
        if query.kind == "turnover":
            last = min(last, today)
        if query.kind == "headcount_on" and query.group_by not in MONTHS_IN:
            return last, last
        is_by_year = query.group_by == "year"
        first = query.first or (date(last.year - 4, 1, 1) if is_by_year else last + DAY - relativedelta(years=1))
    if first > last:
        is_ahead = query.kind == "turnover" and first > today
        raise BadPeriod("That period has not begun yet." if is_ahead else "The period ends before it starts.")
    return first, last


def _parts(report: Report) -> Iterator[tuple[str, date, date]]:
    """The calendar's months, quarters or years, cut to the period."""
    by = str(report.query.group_by)
    start = date(report.first.year, report.first.month - (report.first.month - 1) % MONTHS_IN[by], 1)
    for _ in range(MAX_PERIODS):
        following = start + relativedelta(months=MONTHS_IN[by])
        names = {"month": f"{start:%B %Y}", "quarter": f"Q{(start.month + 2) // 3} {start:%Y}", "year": f"{start:%Y}"}
        yield names[by], max(start, report.first), min(following - DAY, report.last)
        if (start := following) > report.last:
            return
    raise BadPeriod(f"That is more than {MAX_PERIODS} {by}s. Choose a shorter period.")


def _require_dates(report: Report) -> None:
    """A file without the column must not read as "nobody"."""
    kind = report.query.kind
    key = {"joiners": "hire_date", "headcount_on": "hire_date", "probations": "confirmation_date"}.get(kind)
    if report.column not in (None, LEAVING_DATE):
        return
    on_file = Employee.objects.exclude(state=Employee.State.LEFT) if kind == "contracts" else Employee.objects.all()
    if not on_file.exclude(**{key or LEAVING_DATE.key: None}).exists():
        wanted = {"probations": "end dates of probation", "contracts": "end dates of contracts"}
        missing = wanted.get(kind, "hire dates" if key else "leaving dates")
        raise NotOnRecord(f"The records hold no {missing}. This report needs an import with that column.")


def _left_on(person: Employee) -> date | None:
    """A leaving date before the hire date belongs to an earlier employment."""
    day = person.leaving_date
    return None if day and person.hire_date and day < person.hire_date else day


def _is_unplaced(kind: str, person: Employee) -> bool:
    has_no_end = person.state == Employee.State.LEFT and _left_on(person) is None
    has_no_start = person.hire_date is None
    either = has_no_start or has_no_end
    return {"joiners": has_no_start, "leavers": has_no_end, "turnover": either, "headcount_on": either}.get(kind, False)


def _headcount(people: list[Employee], day: date) -> int:
    placed = (person for person in people if not _is_unplaced("headcount_on", person))
    return sum((person.hire_date or day) <= day <= (_left_on(person) or day) for person in placed)


def _date_of(report: Report, person: Employee) -> date | None:
    if report.column and report.column.is_company_column:
        stored = person.extra.get(report.column.key)
        return date.fromisoformat(stored) if stored else None
    return {"joiners": person.hire_date, "probations": person.confirmation_date}.get(
        report.query.kind, _left_on(person)
    )


def _dated(report: Report, people: list[Employee], first: date, last: date) -> list[tuple[Employee, date]]:
    return [(person, day) for person in people if (day := _date_of(report, person)) and first <= day <= last]


def _line(report: Report, name: str, people: list[Employee], first: date, last: date) -> Line:
    if report.query.kind == "headcount_on":
        return Line(name, _headcount(people, last))
    line = Line(name, len(_dated(report, people, first, last)))
    if report.query.kind == "turnover":
        line.opening, line.closing = _headcount(people, first), _headcount(people, last)
    return line


def _value_leave(report: Report) -> None:
    assert report.column
    if (by := report.query.group_by) in MONTHS_IN:
        raise BadPeriod("The records hold today's balances only, so they cannot be split by period.")
    totals: dict[tuple[str, str], Line] = {}
    groups: dict[tuple[str, str], Line] = {}
    for person, value in leave_value.of_each(report.selection.employees, report.column):
        report.read += 1
        if value is None:
            report.missing += 1
            continue
        for lines, name in [(totals, ""), *([(groups, getattr(person, by))] if by else [])]:
            line = lines.setdefault((name, person.pay_currency), Line(name, 0, currency=person.pay_currency))
            line.people, line.value = line.people + 1, line.value + value
    report.totals, report.groups = (
        sorted(lines.values(), key=lambda line: (line.currency, -line.value, line.group)) for lines in (totals, groups)
    )

"""Who is off. Everyone may know that a colleague is away; only their managers and HR learn that it is leave."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from pydantic import Field

from agents.core.cards import CardKind, FieldError, OnCard
from agents.models import Outcome
from agents.tools.argument_types import People
from agents.tools.base import Privacy, Result, Tool, ToolContext
from agents.tools.leave import wording
from agents.tools.markup import escape, join
from agents.tools.records.tool import read_of_others
from hrassist.employees import selection
from hrassist.employees.access import Level, Viewer, below
from hrassist.employees.directory import directory
from hrassist.employees.models import Employee
from hrassist.employees.query import ME, Condition, Subject
from hrassist.errors import Refusal
from hrassist.schedule.leave.models import LeaveDay, LeaveRequest
from hrassist.schedule.worktime.schedules import zone_of
from hrassist.text.when import dates

Status = LeaveRequest.Status

MAX_PEOPLE = 40
MAX_NAMESAKES = 100
GROUP_FIELDS = ("unit", "location", "position")


def teammates(viewer: Viewer, employee: Employee) -> QuerySet[Employee]:
    """The employee's manager, the manager's other reports, and their own."""
    near = Q(manager=employee)
    if employee.manager_id:
        near |= Q(manager=employee.manager_id) | Q(pk=employee.manager_id)
    return Employee.objects.visible_to(viewer, Level.DIRECTORY).filter(near).exclude(pk=employee.pk)


def days_off(
    people: QuerySet[Employee], days: Sequence[date], status: str = Status.APPROVED
) -> dict[Employee, list[LeaveDay]]:
    rows = LeaveDay.objects.filter(request__employee__in=people, request__status=status, date__in=days)
    found: dict[Employee, list[LeaveDay]] = {}
    for row in rows.select_related("request__employee", "request__kind").order_by("date", "request__employee"):
        found.setdefault(row.request.employee, []).append(row)
    return found


def who_is_away(
    context: ToolContext,
    start: Annotated[date, OnCard(_("From"))],
    end: Annotated[date | None, OnCard(_("To"))] = None,
    group: Literal["my_team", "company", "my_hr_scope", "people", "reports_of_people"] = "my_team",
    people: People | None = None,
    where: Annotated[list[Condition], Field(max_length=3)] | None = None,
) -> Result:
    """Who is off on these days. `people`: ids or names. `where` picks by unit, location or position instead."""
    viewer, end = context.viewer, end or start
    if not 0 <= (end - start).days < dates.MAX_DAYS:
        raise FieldError("end", f"The period must end after it starts, and within {dates.MAX_DAYS} days.")
    today = timezone.localdate(timezone=zone_of(viewer.employee) if viewer.employee else None)
    try:
        chosen, scope = _people(viewer, group, people or [], where or [])
    except selection.NotOnRecord as gap:
        return Result.say(Outcome.CLARIFY, f"{escape(str(gap))} Whom do you mean?")
    return _time_off(viewer, chosen, scope, dates.between(start, end), today)


TOOL = Tool(
    who_is_away,
    label=_("Looked up who is away"),
    privacy=Privacy.OPEN,
    card=CardKind("absences", _("Who is away"), "away"),
)


def _time_off(viewer: Viewer, people: QuerySet[Employee], scope: str, days: list[date], today: date) -> Result:
    known = people.filter(viewer.may_see(Level.TEAM))
    # A colleague sees who is free from now on. Past absences would add up to a record of someone's leave.
    seen, coming = set(known.values_list("pk", flat=True)), [day for day in days if day >= today]
    others = people.exclude(pk__in=known)
    if not coming and not seen:
        return Result.say(Outcome.DENIED, "I can tell you who is away from today on. Past leave is not open to you.")
    approved, away, pending = days_off(known, days), days_off(others, coming), days_off(known, days, Status.PENDING)
    listed = [*approved, *away, *pending]
    lines = [
        *(_line(person, off) for person, off in approved.items()),
        *(_line(person, off, is_open=False) for person, off in away.items()),
        *(f"{_line(person, off)}, not yet approved" for person, off in pending.items()),
    ]
    if coming:
        absent = known.filter(state=Employee.State.ON_LEAVE).order_by("name")
        listed += absent
        lines += [f"- **{escape(person.name)}**: on leave now by the HR record, with no end date" for person in absent]
    shown = days if not others.exists() or seen else coming
    period = wording.days_with_parts((day, "") for day in shown)
    reply = f"I see no time off for {scope} on {period}."
    if lines:
        more = [f"- and {len(lines) - MAX_PEOPLE} more"] if len(lines) > MAX_PEOPLE else []
        reply = "\n".join([f"Time off for {scope}, {period}:", "", *lines[:MAX_PEOPLE], *more])
    reply += "\n\nI only know of time off that was booked here."
    if viewer.limit and others.exists():
        reply += f" Outside {escape(str(viewer.limit))}, you see only who is away from today on."
    others_read = people.exclude(pk=viewer.employee.pk) if viewer.employee else people
    events = read_of_others(viewer, list(dict.fromkeys(listed[:MAX_PEOPLE])), others_read.count(), ["time off"])
    return Result.say(Outcome.ANSWERED, reply, events=events)


def _line(person: Employee, off: Sequence[LeaveDay], *, is_open: bool = True) -> str:
    by_reason: dict[str, list[tuple[date, str]]] = {}
    for day in off:
        by_reason.setdefault(day.request.kind.label if is_open else "away", []).append((day.date, day.part))
    spells = [f"{escape(reason)}, {wording.days_with_parts(days)}" for reason, days in by_reason.items()]
    return f"- **{escape(person.name)}**: {'; '.join(spells)}"


def _people(viewer: Viewer, group: str, named: list[str], where: list[Condition]) -> tuple[QuerySet[Employee], str]:
    """The people asked about, by directory data alone: a filter on the kind of leave would give the reason away."""
    everyone, own = Employee.objects.visible_to(viewer, Level.DIRECTORY), viewer.employee
    if named:
        found = {name: [own.pk] if own and name.lower() == ME else directory().find(name) for name in named}
        if stranger := next((name for name, pks in found.items() if not pks), None):
            raise selection.NotOnRecord(f"I know no colleague, unit or location called {stranger}.")
        people = everyone.filter(pk__in=[pk for pks in found.values() for pk in pks[:MAX_NAMESAKES]])
        names = join([escape(person.name) for person in people.order_by("name")[:MAX_PEOPLE]])
        if group == "reports_of_people":
            return everyone.filter(manager__in=people), f"the direct reports of {names}"
        return people, names
    if where:
        if any(item.field not in GROUP_FIELDS or item.op != "is" for item in where):
            raise Refusal(f"`where` can only say what someone's {join(GROUP_FIELDS)} is.")
        chosen = selection.select(viewer, Subject(where=where)).employees
        return everyone.filter(pk__in=chosen.values("pk")), ", ".join(escape(join(item.values)) for item in where)
    if group in ("people", "reports_of_people"):
        raise Refusal("Name the `people`.")
    if viewer.limit and (group == "my_hr_scope" or (group == "my_team" and own is None)):
        return everyone.filter(viewer.looks_after()), escape(str(viewer.limit))
    if own is None or group != "my_team":
        return everyone, "all employees"
    return everyone.filter(pk__in=below(own.pk)) if own.has_reports else teammates(viewer, own), "your team"

"""Who is off. Everyone may know that a colleague is away; only their managers and HR learn that it is leave."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Annotated

from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import StringConstraints

from agents.models import Outcome
from agents.tools.base import Result, ToolContext
from agents.tools.leave import reading, wording
from agents.tools.leave.reading import Asker
from agents.tools.markup import escape, join
from agents.tools.phrases import mentions
from agents.tools.records.tool import read_of_others
from hrassist.employees.access import Level, Viewer, below
from hrassist.employees.directory import directory
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.leave.models import LeaveDay, LeaveRequest
from hrassist.text import when as grammar
from hrassist.text.periods import DAY
from hrassist.text.when import dates

Status = LeaveRequest.Status
Words = Annotated[str, StringConstraints(max_length=4000)]

MAX_PEOPLE = 40
DAYS_AHEAD = 30

_EVERYONE = re.compile(r"\b(?:company|everyone|everybody|organi[sz]ation|all staff)\b", re.I)
_TEAM = re.compile(r"\b(?:team\w*|reports|my people|colleagues)\b", re.I)
_AHEAD = re.compile(r"\b(?:when|soon|upcoming|coming up|booked|planned)\b", re.I)
_SOMEONE = re.compile(r"\b(?:[Ii]s|[Ww]ill|in|from) ([A-Z][\w'’-]+)")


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


def who_is_away(context: ToolContext, when: Words = "", who: Words = "my team") -> Result:
    """Who is off. `when` is in the employee's own words; `who` is a name, unit, location, "my team" or "everyone"."""
    viewer = context.viewer
    now = Asker.of(viewer.employee).now if viewer.employee else timezone.localtime()
    try:
        said = grammar.read(when, now)
        if said.unread:
            raise Refusal(f"{wording.not_understood(said.unread)} Which days do you mean?")
        people, scope = _people(viewer, who)
    except Refusal as refusal:
        return wording.ask(escape(str(refusal)), who=who)
    days = list(said.days) or dates.between(now.date(), now.date() + DAYS_AHEAD * DAY * bool(_AHEAD.search(when)))
    known = people.filter(viewer.may_see(Level.TEAM))
    # A colleague sees who is free from now on. Past absences would add up to a record of someone's leave.
    seen, coming = set(known.values_list("pk", flat=True)), [day for day in days if day >= now.date()]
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
    return Result.say(Outcome.ANSWERED, reply, memory={"leave": {"who": who, "when": when}}, events=events)


def _line(person: Employee, off: Sequence[LeaveDay], *, is_open: bool = True) -> str:
    by_reason: dict[str, list[tuple[date, str]]] = {}
    for day in off:
        by_reason.setdefault(day.request.kind.label if is_open else "away", []).append((day.date, day.part))
    spells = [f"{escape(reason)}, {wording.days_with_parts(days)}" for reason, days in by_reason.items()]
    return f"- **{escape(person.name)}**: {'; '.join(spells)}"


def _people(viewer: Viewer, who: str) -> tuple[QuerySet[Employee], str]:
    """The people asked about, by directory data alone: a filter on the kind of leave would give the reason away."""
    everyone, own = Employee.objects.visible_to(viewer, Level.DIRECTORY), viewer.employee
    text = reading.without_dates(who)
    found = mentions(text)
    if named := [pk for mention in found if mention.kind == "person" for pk in directory().find(mention.name)]:
        people = everyone.filter(pk__in=named)
        names = join([escape(person.name) for person in people.order_by("name")[:MAX_PEOPLE]])
        if _TEAM.search(text):
            return everyone.filter(manager__in=people), f"the direct reports of {names}"
        return people, names
    if groups := [item for item in found if item.kind == "value" and item.name in ("unit", "location", "position")]:
        labels = []
        for field in dict.fromkeys(group.name for group in groups):
            values = [value for group in groups if group.name == field for value in group.meaning.values]
            everyone = everyone.filter(**{f"{field}__in": values})
            labels.append(join(list(map(escape, values))))
        return everyone, ", ".join(labels)
    unknown = {mention.text for mention in found if mention.kind == "unknown"}
    strangers = [mention.text for mention in found if mention.kind == "person"]
    strangers += [name for name in _SOMEONE.findall(f"is {text}") if name in unknown]
    if strangers:
        raise Refusal(f"I know no colleague, unit or location called {strangers[0]}. Whom do you mean?")
    is_open = not re.search(r"\b(?:my|our)\b", text, re.I)
    if viewer.limit and (own is None or is_open) and not _EVERYONE.search(text):
        return everyone.filter(viewer.looks_after()), escape(str(viewer.limit))
    if own is None or _EVERYONE.search(text) or (viewer.is_hr and is_open):
        return everyone, "the company"
    if re.search(r"\bmy (?:manager|boss|supervisor)\b", text, re.I) and own.manager:
        return everyone.filter(pk=own.manager.pk), escape(own.manager.name)
    for field, words in (("unit", "department|unit"), ("location", "office|location|site")):
        if re.search(rf"\b(?:my|our) (?:{words})\b", text, re.I) and (value := getattr(own, field)):
            return everyone.filter(**{field: value}), escape(value)
    if own.has_reports:
        return everyone.filter(pk__in=below(own.pk)), "your team"
    return teammates(viewer, own), "your team"

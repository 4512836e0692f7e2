"""What to know before confirming leave: the handbook's notice rule, meetings, and who else is away."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from django.utils import timezone

from agents.tools import policy
from agents.tools.base import Result, ToolContext
from agents.tools.leave import wording
from agents.tools.markup import escape, join
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.schedule.calendars.busy import busy_times
from hrassist.schedule.leave.absences import Span
from hrassist.schedule.leave.counting import Count
from hrassist.schedule.leave.models import LeaveDay, LeaveKind
from hrassist.schedule.meetings.models import Meeting
from hrassist.schedule.worktime.schedules import Schedule
from hrassist.text.when.dates import spelled
from policies import answers
from policies.answers import Extract
from policies.leave_terms import is_about

SHOWN = 5
LISTED_BUSY_TIMES = 2
SHOWN_PEOPLE = 12

_NOTICE = re.compile(r"\b(?:notice|in advance|ahead|beforehand|prior to|(?:days?|weeks?|months?) before)\b", re.I)
_LEAVING = re.compile(r"\b(?:resign|terminat|dismiss|redundan|notice period|encash|sell\b|carr(?:y|ied))", re.I)


def notice_rule(context: ToolContext, kind: LeaveKind) -> Result | None:
    question = f"How much notice do I need to give to book {kind.label}?"
    finding = answers.answer(context.viewer, question)
    extracts = finding.extracts if finding.is_disputed else finding.extracts[:1]
    if not extracts or not all(_is_notice_for(extract, kind) for extract in extracts):
        return None
    return policy.result_of(replace(finding, hits=[], extracts=extracts), question, context)


def _is_notice_for(extract: Extract, kind: LeaveKind) -> bool:
    """Whether the clause is about notice for this leave. Search also finds notice to resign, or for other leave."""
    quote, places = " ".join(extract.pieces), (extract.hit.document, *extract.hit.headings)
    return (
        bool(_NOTICE.search(quote))
        and not _LEAVING.search(f"{places[-1]} {quote}")
        and is_about(kind, [*places, quote])
    )


def assumptions(schedule: Schedule) -> list[str]:
    if schedule.is_assumed:
        return ["HR has not set up your location, so this uses a standard working week."]
    return ["HR has not set your location's region, so only national holidays are left out."] * schedule.lacks_region


def clashes(
    viewer: Viewer, employee: Employee, schedule: Schedule, count: Count, absent: Mapping[Employee, list[LeaveDay]]
) -> list[str]:
    """Paragraphs on meetings, busy times and absent teammates."""
    lines = []
    spans = [_hours_off(schedule, day.date, day.part) for day in count.days]
    start, end = spans[0][0], spans[-1][1]
    own = Meeting.objects.visible_to(viewer).filter(start__lt=end, end__gt=start)
    if meetings := _meetings(own.upcoming().prefetch_related("attendees"), employee, schedule, spans):
        lines.append(f"You have {'a meeting' if len(meetings) == 1 else 'meetings'} then: {_first_few(meetings)}.")
    # Our own invitations come back through the calendar.
    echoes = map(str, own.values_list("uid", flat=True))
    if busy := _busy(busy_times([employee], start, end, echoes)[employee.pk], schedule, spans):
        times = f"{len(busy)} times in those days" if len(busy) > LISTED_BUSY_TIMES else f"then: {'; '.join(busy)}"
        lines.append(f"Your calendar shows you busy {times}.")
    wanted = {day.date for day in count.days}
    names = [
        f"{escape(person.name)} ({wording.days_with_parts(same)})"
        for person, off in absent.items()
        if (same := [(day.date, day.part) for day in off if day.date in wanted])
    ]
    if names:
        lines.append(f"Also away in your team: {_first_few(names)}.")
    return lines


def _first_few(items: list[str]) -> str:
    return "; ".join(items[:SHOWN]) + (f"; and {len(items) - SHOWN} more" if len(items) > SHOWN else "")


def _hours_off(schedule: Schedule, day: date, part: str) -> Span:
    zone = schedule.zone
    midnight = datetime.combine(day, time(), zone)
    opens, closes = (datetime.combine(day, at, zone) for at in schedule.week[day.weekday()])
    middle = opens + (closes - opens) / 2
    return middle if part == "pm" else midnight, middle if part == "am" else midnight + timedelta(days=1)


def _meetings(meetings: Iterable[Meeting], employee: Employee, schedule: Schedule, spans: list[Span]) -> list[str]:
    found = []
    for meeting in meetings:
        if not any(meeting.start < end and meeting.end > start for start, end in spans):
            continue
        local = meeting.start.astimezone(schedule.zone)
        others = [escape(person.name) for person in meeting.attendees.all() if person != employee]
        found.append(f"{spelled(local.date())} at {local:%H:%M}" + (f" with {join(others[:SHOWN])}" if others else ""))
    return found


def _busy(events: list[Span], schedule: Schedule, spans: list[Span]) -> list[str]:
    found, now = [], timezone.now()
    for start, end in spans:
        for event in events:
            if event[0] >= end or event[1] <= max(start, now):
                continue
            opens, closes = (moment.astimezone(schedule.zone) for moment in event)
            since = f"{opens:%H:%M}" if opens.date() == start.date() else "00:00"
            until = f"{closes:%H:%M}" if closes.date() == start.date() else "24:00"
            hours = "all day" if (since, until) == ("00:00", "24:00") else f"{since}–{until}"
            found.append(f"{spelled(start.date())}, {hours}")
    return list(dict.fromkeys(found))

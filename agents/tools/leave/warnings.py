"""What to know before confirming leave: the handbook's notice rule, meetings, and who else is away."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from django.utils import timezone

from agents.tools import policy
from agents.tools.base import Event, Result, ToolContext
from agents.tools.leave import away, reading, wording
from agents.tools.leave.reading import Asker
from agents.tools.markup import escape, join
from agents.tools.records.tool import read_of_others
from hrassist.employees.access import Viewer
from hrassist.employees.linking.lexicon import leave_fields_in
from hrassist.employees.models import Column
from hrassist.schedule.calendars.busy import busy_times
from hrassist.schedule.leave.absences import Span
from hrassist.schedule.leave.counting import Count
from hrassist.schedule.meetings.models import Meeting
from hrassist.text.when.dates import spelled
from policies import answers
from policies.answers import Extract

SHOWN = 5

_NOTICE = re.compile(r"\b(?:notice|in advance|ahead|beforehand|prior to|(?:days?|weeks?|months?) before)\b", re.I)
_LEAVING = re.compile(r"\b(?:resign|terminat|dismiss|redundan|notice period|encash|sell\b|carr(?:y|ied))", re.I)
_TIME_OFF = re.compile(r"\b(?:leave|time off|holiday|vacation)", re.I)


def notice_rule(context: ToolContext, kind: Column) -> Result | None:
    question = f"How much notice do I need to give to book {kind.label}?"
    finding = answers.answer(context.viewer, question)
    extracts = finding.extracts if finding.is_disputed else finding.extracts[:1]
    if not extracts or not all(_is_notice_for(extract, kind) for extract in extracts):
        return None
    return policy.result_of(replace(finding, hits=[], extracts=extracts, verdict=None), question, context)


def _is_notice_for(extract: Extract, kind: Column) -> bool:
    """Whether the clause is about notice for this leave. Search also finds notice to resign, or for other leave."""
    quote, places = " ".join(extract.pieces), (extract.hit.document, *extract.hit.headings)
    if not _NOTICE.search(quote) or _LEAVING.search(f"{places[-1]} {quote}"):
        return False
    # The nearest words that name a kind of leave say which kind the clause is about.
    for text in (quote, *reversed(places)):
        if fields := leave_fields_in(text):
            return any(field.key == kind.key for field in fields)
        if other := reading.OTHER_KINDS.search(text):
            return other[0].lower() in kind.label.lower()
    return reading.is_holiday(kind) and bool(_TIME_OFF.search(f"{places[-1]} {quote}"))


def clashes(viewer: Viewer, asker: Asker, count: Count) -> tuple[list[str], list[Event]]:
    """Paragraphs on meetings, busy times and absent teammates, and the audit entry for reading the last."""
    lines = []
    spans = [_hours_off(asker, day.date, day.part) for day in count.days]
    start, end = spans[0][0], spans[-1][1]
    own = Meeting.objects.visible_to(viewer).filter(start__lt=end, end__gt=start)
    if meetings := _meetings(own.upcoming().prefetch_related("attendees"), asker, spans):
        lines.append(f"You have {'a meeting' if len(meetings) == 1 else 'meetings'} then: {_first_few(meetings)}.")
    # Our own invitations come back through the calendar.
    echoes = map(str, own.values_list("uid", flat=True))
    if busy := _busy(busy_times([asker.employee], start, end, echoes)[asker.employee.pk], asker, spans):
        lines.append(f"Your calendar shows you busy then: {_first_few(busy)}.")
    team = away.teammates(viewer, asker.employee)
    days = away.days_off(team, [day.date for day in count.days])
    names = [
        f"{escape(person.name)} ({wording.days_with_parts((day.date, day.part) for day in off)})"
        for person, off in days.items()
    ]
    if names:
        lines.append(f"Also away in your team: {_first_few(names)}.")
    return lines, read_of_others(viewer, list(days)[:SHOWN], len(days), ["time off"])


def _first_few(items: list[str]) -> str:
    return "; ".join(items[:SHOWN]) + (f"; and {len(items) - SHOWN} more" if len(items) > SHOWN else "")


def _hours_off(asker: Asker, day: date, part: str) -> Span:
    zone = asker.schedule.zone
    midnight = datetime.combine(day, time(), zone)
    opens, closes = (datetime.combine(day, at, zone) for at in asker.schedule.week[day.weekday()])
    middle = opens + (closes - opens) / 2
    return middle if part == "pm" else midnight, middle if part == "am" else midnight + timedelta(days=1)


def _meetings(meetings: Iterable[Meeting], asker: Asker, spans: list[Span]) -> list[str]:
    found = []
    for meeting in meetings:
        if not any(meeting.start < end and meeting.end > start for start, end in spans):
            continue
        local = meeting.start.astimezone(asker.schedule.zone)
        others = [escape(person.name) for person in meeting.attendees.all() if person != asker.employee]
        found.append(f"{spelled(local.date())} at {local:%H:%M}" + (f" with {join(others[:SHOWN])}" if others else ""))
    return found


def _busy(events: list[Span], asker: Asker, spans: list[Span]) -> list[str]:
    found, now = [], timezone.now()
    for start, end in spans:
        for event in events:
            if event[0] >= end or event[1] <= max(start, now):
                continue
            opens, closes = (moment.astimezone(asker.schedule.zone) for moment in event)
            since = f"{opens:%H:%M}" if opens.date() == start.date() else "00:00"
            until = f"{closes:%H:%M}" if closes.date() == start.date() else "24:00"
            hours = "all day" if (since, until) == ("00:00", "24:00") else f"{since}–{until}"
            found.append(f"{spelled(start.date())}, {hours}")
    return list(dict.fromkeys(found))

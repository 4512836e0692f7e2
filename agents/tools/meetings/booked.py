"""Meetings that exist: finding the one that is meant, and describing it."""

import re
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from agents.tools.markup import escape
from agents.tools.meetings import attendees, parser
from agents.tools.meetings.constraints import WEEK_AFTER, MeetingConstraints
from agents.tools.meetings.options import names
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.schedule.meetings import times
from hrassist.schedule.meetings.models import Meeting
from hrassist.text import numbers, when, words

SHIFT = re.compile(r"\b(?:(?P<earlier>earlier|forward|sooner)|back|later|by)\b", re.IGNORECASE)
RESIZE = re.compile(r"\b(?:(?P<shorter>shorter)|longer)\b", re.IGNORECASE)
DAYS = re.compile(rf"\b(?P<count>an?|{numbers.IN_WORDS}|\d\d?) (?P<unit>day|week)s?\b", re.IGNORECASE)


def matching(viewer: Viewer, which: str, now: datetime) -> list[Meeting]:
    """The viewer's coming meetings that fit everything that the words say of people, time and topic."""
    reading = parser.read(which, now)
    meetings = Meeting.objects.visible_to(viewer).upcoming()
    for reference in reading.people:
        try:
            pks = [person.pk for person in attendees.everyone(viewer, reference)]
        except attendees.Unsettled as doubt:
            pks = doubt.pks
        meetings = meetings.filter(pk__in=Meeting.objects.filter(attendees__in=pks))
    said = when.read(reading.when, now)
    found = [
        meeting
        for meeting in meetings.select_related("organiser").prefetch_related("attendees")
        if _is_then(meeting.start.astimezone(now.tzinfo), said)
    ]
    # "The budget meeting" narrows the choice only if a meeting has such a topic.
    hints = set(words.content(f"{reading.topic} {parser.NOUN.sub('', reading.rest)}"))
    on_topic = [meeting for meeting in found if hints.intersection(words.content(meeting.topic))]
    found = on_topic if on_topic or reading.topic else found
    return found[:1] if re.search(rf"\bnext {parser.NOUN.pattern}(?<!s)", which, re.IGNORECASE) else found


def _is_then(start: datetime, said: when.When) -> bool:
    return (
        (not said.days or start.date() in said.days)
        and said.at in (None, start.time())
        and (said.earliest or time.min) <= start.time() < (said.latest or time.max)
    )


def others(meeting: Meeting, viewer: Viewer) -> list[Employee]:
    return sorted((person for person in meeting.attendees.all() if person != viewer.employee), key=str)


def label(meeting: Meeting, viewer: Viewer, zone: ZoneInfo) -> str:
    return f"{times.span(meeting.start, meeting.end, zone)} with {names(others(meeting, viewer))}"


def describe(meeting: Meeting, viewer: Viewer, zone: ZoneInfo) -> str:
    return escape(label(meeting, viewer, zone) + (f" about {meeting.topic}" if meeting.topic else ""))


def numbered(meetings: Sequence[Meeting], viewer: Viewer, zone: ZoneInfo) -> str:
    return "\n".join(f"{number}. {describe(meeting, viewer, zone)}" for number, meeting in enumerate(meetings, 1))


def destination(meeting: Meeting, to: str, now: datetime) -> MeetingConstraints:
    """What the words leave unsaid stays as it is: "to 3 pm" keeps the day, and "45 minutes" keeps the start."""
    start = meeting.start.astimezone(now.tzinfo)
    constraints, said = MeetingConstraints(days=[start.date()], minutes=meeting.minutes), when.read(to, now)
    if (resize := RESIZE.search(to)) and said.minutes:
        minutes = meeting.minutes + (-said.minutes if resize["shorter"] else said.minutes)
        return constraints.model_copy(update={"at": start.time(), "minutes": minutes}).amended("", now)
    if (shift := SHIFT.search(to)) and (step := _step(to, said)):
        is_earlier = any(match["earlier"] for match in SHIFT.finditer(to, shift.start()))
        start = start - step if is_earlier else start + step
        return constraints.model_copy(update={"at": start.time()}).amended(start.date().isoformat(), now)
    if not said and not said.unread and not WEEK_AFTER.search(to):
        return MeetingConstraints(minutes=meeting.minutes)
    if said.excluded_weekdays or said.excluded_days:
        constraints.days = []
    elif said.minutes and not (said.days or said.at or said.earliest or said.latest):
        constraints.at = start.time()
    return constraints.amended(to, now)


def _step(to: str, said: when.When) -> timedelta | None:
    if match := DAYS.search(to):
        count = int(numbers.value_of(match["count"]))
        return timedelta(days=count * (7 if match["unit"].lower() == "week" else 1))
    return timedelta(minutes=said.minutes) if said.minutes and not said.days and said.at is None else None

"""Looks for times, and words them as an offer."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, time, timedelta
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from django.utils import timezone

from agents.core.cards import Values
from agents.models import Outcome
from agents.tools.base import Event, Offer, Option, Result
from agents.tools.markup import escape, join
from agents.tools.meetings.attendees import Party
from agents.tools.meetings.constraints import MeetingConstraints
from agents.tools.meetings.thread import Thread
from hrassist.employees.models import Employee
from hrassist.schedule.calendars import busy
from hrassist.schedule.meetings import availability, services, slots, times
from hrassist.schedule.meetings.models import Meeting
from hrassist.schedule.meetings.slots import Person, Slot

OPTIONS = 3
NAMED_DAYS = 5
# A time, with the member of the pool who can make it.
Choice = tuple[Slot, Employee | None]


def names(people: Sequence[Employee]) -> str:
    return join([person.name for person in people])


def offer(
    asker: Employee, party: Party, wanted: MeetingConstraints, topic: str, again: Values, moving: Meeting | None = None
) -> Result:
    """`again` has the tool's arguments, to look for other times if the chosen one has gone by then."""
    zone, now, days = availability.zone_of(asker), timezone.now(), wanted.days
    start = datetime.combine(days[0], time(), UTC) - timedelta(days=1)
    end = datetime.combine(days[-1], time(), UTC) + timedelta(days=slots.NEAREST_DAYS + 3)
    employees = [asker, *party.required, *party.pool]
    people = dict(zip(employees, availability.people_for(employees, start, end, moving, organiser=asker), strict=True))
    taken = people[asker].busy
    taken.append((datetime.combine(now.astimezone(zone) + timedelta(services.HORIZON_DAYS + 1), time(), zone), end))
    taken += [
        (datetime.combine(day, time.min, wanted.zone), datetime.combine(day, time.max, wanted.zone))
        for day in wanted.skip_days
        if start.date() <= day <= end.date()
    ]
    if moving and wanted.minutes == moving.minutes and wanted.at is None:  # Where it is now is nowhere to move it to.
        taken.append((moving.start, moving.end))
    search: dict[str, Any] = {"minutes": wanted.minutes, "days": days, "zone": wanted.zone, "now": now}
    search |= {"earliest": wanted.earliest, "latest": wanted.latest, "at": wanted.at}

    def nearest(group: list[Person]) -> list[Slot]:
        return slots.nearest(group, **search, excluded_weekdays=wanted.skip_weekdays)

    exact = _choices(partial(slots.find, **search), asker, party, people)
    choices = exact or _choices(nearest, asker, party, people)
    has_times = bool(exact)
    for _ in range(wanted.other_times if wanted.at is None else 0):
        taken += [(slot.start, slot.end) for slot, _ in choices]
        exact = _choices(partial(slots.find, **search), asker, party, people)
        choices = exact or _choices(nearest, asker, party, people)
    company = escape(join([*(person.name for person in party.required), *([party.pool_name] if party.pool else [])]))
    read = [person.pk for person in people if person != asker]
    events: list[Event] = [("records.read", {"data": ["free times"], "people": len(read), "shown": read})]
    if not choices:
        lone = [person for person in party.required if not nearest([people[asker], people[person]])]
        return Result.say(
            Outcome.CLARIFY, _no_time(company, lone, party, wanted, zone), memory=Thread().memory, events=events
        )

    thread = Thread(offered=[(slot.start, slot.end) for slot, _ in choices])
    options = [_option(asker, party, again, choice, zone, moving) for choice in choices]
    about = f" about {escape(topic)}" if topic else ""
    what = f"{wanted.minutes} minutes with {company}{about}"
    if not exact:
        opening = (
            f"There is no {'other' if has_times else 'common'} time for {what} {_asked(wanted, zone)}. The nearest"
        )
    else:
        if wanted.zone != zone or any(days[0] < day < days[-1] for day in wanted.skip_days):
            what += f" {_asked(wanted, zone)}"
        opening = f"For {what}, {'these times fit' if len(options) > 1 else 'this time fits'}"
    if moving:
        opening = f"The meeting is now on {times.span(moving.start, moving.end, zone)}. {opening}"
    is_several = len(options) > 1
    question = f"{'Which one shall I' if is_several else 'Shall I'} {'move it to' if moving else 'book'}"
    question += "?" if is_several else " that time?" if moving else " it?"
    paragraphs = [
        f"{opening} (your time, {escape(times.zone_name(zone))}):",
        "\n".join(f"{number}. {escape(option.label)}" for number, option in enumerate(options, 1)),
        _caveats(asker, [*party.required, *(extra for _, extra in choices if extra)], people, choices[-1][0].end),
        question,
    ]
    return Result.say(
        Outcome.ANSWERED,
        "\n\n".join(filter(None, paragraphs)),
        offer=Offer(kind="meeting", action="move_meeting" if moving else "book_meeting", options=options),
        memory={**thread.memory, "people": [person.employee_id for person in party.required]},
        events=events,
    )


def shown(start: datetime, end: datetime, attendees: Sequence[Employee], zone: ZoneInfo) -> dict[str, Any]:
    return {
        "start": start.astimezone(zone).isoformat(),
        "end": end.astimezone(zone).isoformat(),
        "attendees": [person.employee_id for person in attendees],
    }


def _choices(
    search: Callable[[list[Person]], list[Slot]], asker: Employee, party: Party, people: dict[Employee, Person]
) -> list[Choice]:
    required = [people[person] for person in (asker, *party.required)]
    if not party.pool:
        return [(slot, None) for slot in search(required)]
    # Where several can make a time, it goes to someone nearby, and then to whoever has the fewest meetings here.
    load = {person: Meeting.objects.filter(attendees=person).upcoming().count() for person in party.pool}
    pool = sorted(party.pool, key=lambda person: (person.location != asker.location, load[person]))
    found = [(slot, person) for person in pool for slot in search([*required, people[person]])]
    zone = people[asker].schedule.zone
    chosen: list[Choice] = []
    while found and len(chosen) < OPTIONS:
        used = [slot.start.astimezone(zone).date() for slot, _ in chosen]
        days = [slot.start.astimezone(zone).date() for slot, _ in found]
        best, person = found[days.index(min(days, key=lambda day: (used.count(day), day)))]
        chosen.append((best, person))
        found = [(slot, other) for slot, other in found if slot.end <= best.start or best.end <= slot.start]
    return sorted(chosen, key=lambda choice: choice[0])


def _option(
    asker: Employee, party: Party, again: Values, choice: Choice, zone: ZoneInfo, moving: Meeting | None
) -> Option:
    slot, extra = choice
    others = [*party.required, *([extra] if extra else [])]
    return Option(
        label=times.span(slot.start, slot.end, zone) + (f" with {extra.name}" if extra else ""),
        shown=shown(slot.start, slot.end, [asker, *others], zone),
        details={
            "start": slot.start.isoformat(),
            "end": slot.end.isoformat(),
            "others": [person.pk for person in others],
            "meeting": moving.pk if moving else None,
            "arguments": again,
        },
        wordings=[extra.name, *extra.name.split()[:1]] if extra else [],
    )


def _asked(wanted: MeetingConstraints, own_zone: ZoneInfo) -> str:
    first, last = wanted.days[0], wanted.days[-1]
    parts = [f"on {times.day(first)}" if first == last else f"from {times.day(first)} to {times.day(last)}"]
    if skipped := [times.day(day) for day in wanted.skip_days if first < day < last]:
        parts.append(f"(not {join(skipped)})" if len(skipped) <= NAMED_DAYS else "(only the days named)")
    bounds = [f"{word} {at:%H:%M}" for word, at in (("after", wanted.earliest), ("before", wanted.latest)) if at]
    parts.append(join(bounds) if wanted.at is None else f"at {wanted.at:%H:%M}")
    if wanted.zone != own_zone:
        parts.append(f"in {escape(times.zone_name(wanted.zone))}")
    return " ".join(filter(None, parts))


def _no_time(company: str, lone: list[Employee], party: Party, wanted: MeetingConstraints, zone: ZoneInfo) -> str:
    """The reply when no time suits everyone. It may say who is busy, but never why."""
    reply = (
        f"I found no common time for {wanted.minutes} minutes with {company} {_asked(wanted, zone)}, or in the"
        f" {slots.NEAREST_DAYS} days after, inside everyone's working hours."
    )
    if lone and len(lone) < len(party.required):
        return f"{reply} You share no free time with {escape(names(lone))}. Shall I look without them, or later?"
    return f"{reply} I can try later dates or a shorter meeting, or you could agree on a time with them directly."


def _caveats(asker: Employee, others: list[Employee], people: dict[Employee, Person], until: datetime) -> str:
    others = list(dict.fromkeys(others))
    freshness = busy.freshness([asker, *others], until)

    def those(fits: Callable[[Employee], bool]) -> str:
        return escape(join(["you" if person == asker else person.name for person in filter(fits, [*others, asker])]))

    notes = []
    if unknown := those(lambda person: freshness[person.pk] == "unknown"):
        notes.append(f"I have no calendar for {unknown}, so there may be clashes that are unknown to me.")
    if stale := those(lambda person: freshness[person.pk] == "stale"):
        notes.append(f"The calendar that I have for {stale} may be out of date.")
    if assumed := those(lambda person: people[person].schedule.is_assumed):
        notes.append(f"I assumed usual office hours for {assumed}.")
    return " ".join(notes)

"""Times at which several people can meet. Pure: callers bring the schedules and the busy times."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

if TYPE_CHECKING:
    from hrassist.schedule.worktime.schedules import Schedule

Span = tuple[datetime, datetime]

# How many days past the last one asked for `nearest` looks. Load busy times that far, and a day more.
NEAREST_DAYS = 21
QUARTER = timedelta(minutes=15)
SHORT_NOTICE = timedelta(minutes=30)
WELL_APART_MINUTES = 120
LUNCH = (time(12), time(14))


@dataclass(frozen=True)
class Person:
    schedule: "Schedule"
    busy: list[Span]


@dataclass(frozen=True, order=True)
class Slot:
    """A possible time for a meeting, in UTC."""

    start: datetime
    end: datetime


def find(
    people: Sequence[Person],
    *,
    minutes: int,
    days: Sequence[date],
    zone: ZoneInfo,
    now: datetime,
    earliest: time | None = None,
    latest: time | None = None,
    at: time | None = None,
    count: int = 3,
) -> list[Slot]:
    """Up to `count` slots that do not overlap, in order, on different days and at different hours where possible.

    `days` and the times are in `zone`. A slot starts at `earliest` or later and is over by `latest`.
    It starts on a quarter hour, or exactly `at`, which overrides the other two.
    """
    possible = _possible(people, minutes, days, zone, now, earliest, latest, at)
    return sorted(_spread(possible, [], zone, now, count))


def nearest(
    people: Sequence[Person],
    *,
    minutes: int,
    days: Sequence[date],
    zone: ZoneInfo,
    now: datetime,
    earliest: time | None = None,
    latest: time | None = None,
    at: time | None = None,
    count: int = 3,
    excluded_weekdays: Collection[int] = (),
) -> list[Slot]:
    """For when `find` has nothing: other hours of the same days, then the days after. Empty if hours never overlap."""
    opens, closes = (at, at) if at is not None else (earliest or time.min, latest or time.max)

    def minutes_off(slot: Slot) -> int:
        start = _minute_of_day(slot.start.astimezone(zone))
        overrun = start + (0 if at is not None else minutes) - _minute_of_day(closes)
        return max(_minute_of_day(opens) - start, overrun, 0)

    chosen: list[Slot] = []
    for slot in sorted(_possible(people, minutes, days, zone, now), key=minutes_off):
        if len(chosen) < count and _is_clear_of(slot, chosen):
            chosen.append(slot)

    first = max([now.astimezone(zone).date(), *(day + timedelta(days=1) for day in days)])
    following = (first + timedelta(days=offset) for offset in range(NEAREST_DAYS))
    later = [day for day in following if day.weekday() not in excluded_weekdays]
    if len(chosen) < count:
        as_wished = _possible(people, minutes, later, zone, now, earliest, latest, at)
        chosen = _spread(as_wished or _possible(people, minutes, later, zone, now), chosen, zone, now, count)
    return sorted(chosen)


def is_free(people: Sequence[Person], start: datetime, end: datetime) -> bool:
    """Whether all of this time is inside everyone's meeting hours, and nobody is busy."""
    start, end = start.astimezone(UTC), end.astimezone(UTC)
    return _free_spans(people, start, end) == [(start, end)]


def _possible(
    people: Sequence[Person],
    minutes: int,
    days: Sequence[date],
    zone: ZoneInfo,
    now: datetime,
    earliest: time | None = None,
    latest: time | None = None,
    at: time | None = None,
) -> list[Slot]:
    if not days or minutes <= 0:
        return []
    wanted, length = set(days), timedelta(minutes=minutes)
    # A day either side covers every zone; the local date of each start decides.
    begin = max(now.astimezone(UTC), datetime.combine(min(days), time.min, UTC) - timedelta(days=1))
    finish = datetime.combine(max(days), time.min, UTC) + timedelta(days=2) + length
    found = []
    for opens, closes in _free_spans(people, begin, finish):
        for start in _starts(opens, closes - length, at.minute if at is not None else 0):
            local = start.astimezone(zone)
            if start <= now or local.date() not in wanted:
                continue
            if at is not None:
                fits = (local.hour, local.minute) == (at.hour, at.minute)
            else:
                ends = (start + length).astimezone(zone)
                fits = local.time() >= (earliest or time.min) and (
                    latest is None or (ends.date(), ends.time()) <= (local.date(), latest)
                )
            if fits:
                found.append(Slot(start, start + length))
    return found


def _starts(first: datetime, last: datetime, minute: int) -> Iterator[datetime]:
    """Possible starts, a quarter of an hour apart.

    Every zone is a whole number of quarter hours from UTC, so stepping in UTC also crosses clock changes rightly.
    """
    start = first.replace(minute=minute % 15, second=0, microsecond=0)
    while start <= last:
        if start >= first:
            yield start
        start += QUARTER


def _free_spans(people: Sequence[Person], start: datetime, end: datetime) -> list[Span]:
    if start >= end:
        return []
    taken: list[Span] = []
    for person in people:
        taken += _gaps(person.schedule.meeting_spans(start, end), start, end)
        taken += person.busy
    return _gaps(taken, start, end)


def _gaps(spans: Iterable[Span], start: datetime, end: datetime) -> list[Span]:
    """What is left of the time from `start` to `end` without `spans`, which may overlap and come in any order."""
    gaps = []
    for opens, closes in sorted((opens.astimezone(UTC), closes.astimezone(UTC)) for opens, closes in spans):
        if opens >= end:
            break
        if opens >= closes:
            continue
        if opens > start:
            gaps.append((start, opens))
        start = max(start, closes)
    return [*gaps, (start, end)] if start < end else gaps


def _spread(possible: list[Slot], chosen: list[Slot], zone: ZoneInfo, now: datetime, count: int) -> list[Slot]:
    chosen = list(chosen)
    local = {slot: slot.start.astimezone(zone) for slot in (*possible, *chosen)}

    def drawbacks(slot: Slot) -> tuple[object, ...]:
        start, others = local[slot], [local[other] for other in chosen]
        apart = [abs(_minute_of_day(start) - _minute_of_day(other)) for other in others]
        return (
            slot.start - now < SHORT_NOTICE,
            sum(other.date() == start.date() for other in others),
            start.date(),
            start.minute % 30 != 0,
            LUNCH[0] <= start.time() < LUNCH[1],
            -min([WELL_APART_MINUTES, *apart]),
            slot.start,
        )

    while len(chosen) < count and (possible := [slot for slot in possible if _is_clear_of(slot, chosen)]):
        chosen.append(min(possible, key=drawbacks))
    return chosen


def _is_clear_of(slot: Slot, others: Iterable[Slot]) -> bool:
    return all(slot.end <= other.start or other.end <= slot.start for other in others)


def _minute_of_day(moment: datetime | time) -> int:
    return moment.hour * 60 + moment.minute

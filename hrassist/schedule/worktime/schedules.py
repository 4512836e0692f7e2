"""When a person works: their location's week and holidays, their pattern, and what they have told the assistant."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

from django.conf import settings

from hrassist.employees.models import Employee
from hrassist.schedule.worktime import weeks, zones
from hrassist.schedule.worktime.models import Location, Pattern, Preference, location_key
from hrassist.text import words

Kind = Preference.Kind
Hours = tuple[time, time]


@dataclass(frozen=True)
class Schedule:
    zone: ZoneInfo
    # 0 is Monday; a day that is absent is not worked.
    week: dict[int, Hours]
    holidays: Mapping[date, str] = field(default_factory=dict)
    meetings_from: time | None = None
    meetings_until: time | None = None
    meeting_free_days: frozenset[int] = frozenset()
    # No location was set up, so a default week is used.
    is_assumed: bool = False
    # Other hours kept free of meetings, each with its weekday.
    meeting_free_hours: tuple[tuple[int, time, time], ...] = ()
    # By weekday, as HR set them: what a person says of their own hours never changes how leave is counted.
    paid_hours: Mapping[int, Decimal] | None = None
    # The weekdays of which HR has set only the morning ("am") or the afternoon ("pm") as worked.
    half_days: Mapping[int, str] = field(default_factory=dict)
    # A part-timer's week as a share of their location's.
    share_of_days: Fraction = Fraction(1)
    share_of_hours: Fraction = Fraction(1)
    # The location has regional holidays, and HR has yet to say which region it is in.
    lacks_region: bool = False

    def works_on(self, day: date) -> bool:
        return day.weekday() in self.week and day not in self.holidays

    def hours_on(self, day: date) -> Decimal:
        if not self.works_on(day):
            return Decimal(0)
        return self.paid_hours[day.weekday()] if self.paid_hours else weeks.Day(*self.week[day.weekday()]).hours

    def meeting_hours(self, weekday: int) -> list[Hours]:
        if weekday not in self.week or weekday in self.meeting_free_days:
            return []
        starts, ends = self.week[weekday]
        free = [(max(starts, self.meetings_from or starts), min(ends, self.meetings_until or ends))]
        for day, first, last in self.meeting_free_hours:
            if day == weekday:
                free = [part for a, b in free for part in ((a, min(b, first)), (max(a, last), b)) if part[0] < part[1]]
        return [(starts, ends) for starts, ends in free if starts < ends]

    def meeting_spans(self, start: datetime, end: datetime) -> list[tuple[datetime, datetime]]:
        """In UTC and in order, cut to `start` and `end`."""
        start, end = start.astimezone(UTC), end.astimezone(UTC)
        first, last = start.astimezone(self.zone).date(), end.astimezone(self.zone).date()
        spans = []
        for day in (first + timedelta(offset) for offset in range((last - first).days + 1)):
            for starts, ends in self.meeting_hours(day.weekday()) if self.works_on(day) else ():
                opens, closes = max(start, *self._instants(day, starts)), min(end, *self._instants(day, ends))
                if opens < closes:
                    spans.append((opens, closes))
        return spans

    def _instants(self, day: date, at: time) -> list[datetime]:
        """Both readings of a time that a clock change skips or repeats, so that the caller can take the safer."""
        return [datetime.combine(day, at.replace(fold=fold), self.zone).astimezone(UTC) for fold in (0, 1)]


def schedules_for(employees: Sequence[Employee]) -> dict[int, Schedule]:
    """Each employee's schedule by primary key, in at most four queries."""
    pks = [employee.pk for employee in employees]
    keys = {location_key(employee.location) for employee in employees}
    locations = {row.key: row for row in Location.objects.filter(key__in=keys).prefetch_related("holiday_changes")}
    holidays = {key: location.holidays() for key, location in locations.items()}
    patterns = {pattern.employee_id: pattern.week for pattern in Pattern.objects.filter(employee__in=pks)}
    stated = defaultdict(list)
    for preference in Preference.objects.filter(employee__in=pks):
        stated[preference.employee_id].append(preference)
    schedules = {}
    for employee in employees:
        key = location_key(employee.location)
        location = locations.get(key)
        week = patterns.get(employee.pk) or (location.week if location else weeks.usual())
        schedules[employee.pk] = _schedule(employee, location, week, holidays.get(key, {}), stated[employee.pk])
    return schedules


def zone_of(employee: Employee) -> ZoneInfo:
    """The schedule's zone alone, in one query or two."""
    stated = employee.preferences.filter(kind=Kind.ZONE).values_list("value", flat=True).first() or ""
    located = Location.objects.filter(key=location_key(employee.location)).values_list("time_zone", flat=True)
    return _first_zone(stated, employee.time_zone) or _first_zone(located.first() or "") or _company_zone()


def zone_named(place: str) -> str:
    """The zone of a city, country or office, or one named outright. Empty if it is unknown or could be several."""
    place = words.unaccented(place)
    short = re.sub(r"^the | (?:time(?: ?zone)?|office)$", "", place)
    key = words.fold(short)
    # "Portugal" and "Japan" are old names of zones; the city's is clearer.
    if (zone := zones.parse(place) or zones.parse(short)) and key not in zones.countries():
        return zone.key
    if offset := re.fullmatch(r"(?:utc|gmt) ?([+-])0?(\d\d?)(?::00)?", short):
        # These zones have their sign reversed.
        fixed = zones.parse(f"Etc/GMT{'-' if offset[1] == '+' else '+'}{offset[2]}")
        return fixed.key if fixed else ""
    own = Location.objects.filter(key=short.replace("\0", "")).values_list("time_zone", flat=True).first()
    return own or zones.cities().get(key) or zones.only_zone(zones.countries().get(key, ""))


def _first_zone(*names: str) -> ZoneInfo | None:
    return next((zone for name in names if name and (zone := zones.parse(name))), None)


def _company_zone() -> ZoneInfo:
    return ZoneInfo(settings.TIME_ZONE)


def _schedule(
    employee: Employee,
    location: Location | None,
    week: weeks.Week,
    holidays: Mapping[date, str],
    stated: Sequence[Preference],
) -> Schedule:
    names = [*(row.value for row in stated if row.kind == Kind.ZONE), employee.time_zone]
    habits = [row for row in stated if row.kind == Kind.HABIT]
    daily = [row for row in habits if row.weekday is None and not (row.starts and row.ends)]
    full = location.week if location else weeks.usual()
    return Schedule(
        zone=_first_zone(*names, location.time_zone if location else "") or _company_zone(),
        week=_stated_week(week, stated),
        holidays=holidays,
        meetings_from=next((row.ends for row in daily if row.ends), None),
        meetings_until=next((row.starts for row in daily if row.starts), None),
        meeting_free_days=frozenset(
            row.weekday for row in habits if row.weekday is not None and not (row.starts or row.ends)
        ),
        meeting_free_hours=tuple(
            (weekday, row.starts or time.min, row.ends or time.max)
            for row in habits
            if row not in daily and (row.starts or row.ends)
            for weekday in (range(7) if row.weekday is None else [row.weekday])
        ),
        is_assumed=location is None or not (location.is_checked or location.country),
        paid_hours={weekday: day.hours for weekday, day in week.items()},
        half_days={weekday: day.half for weekday, day in week.items() if day.half},
        share_of_days=Fraction(len(week), len(full)),
        share_of_hours=Fraction(*(sum(day.minutes for day in each.values()) for each in (week, full))),
        lacks_region=location is not None and location.lacks_region,
    )


def _stated_week(week: weeks.Week, stated: Sequence[Preference]) -> dict[int, Hours]:
    """Stated hours move a working day, and never add or drop one."""
    said = {row.weekday: (row.starts, row.ends) for row in stated if row.kind == Kind.HOURS and row.starts and row.ends}
    longest = max(day.minutes for day in week.values())
    hours = {}
    for weekday, day in week.items():
        starts, ends = said.get(weekday) or said.get(None) or (day.starts, day.ends)
        if weekday not in said and day.minutes < longest:
            # "I work 8 to 4" speaks of full days: a short one stays short.
            starts, ends = max(starts, day.starts), min(ends, day.ends)
        hours[weekday] = (starts, ends) if starts < ends else (day.starts, day.ends)
    return hours

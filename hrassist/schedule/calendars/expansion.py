"""Expand a calendar into busy times. `reading` runs this file as a program, so it imports nothing of ours.

It needs a process of its own twice over: a rule that never matches keeps the library searching until the year 9999,
and the library remembers time zones by name, so one person's "Customized Time Zone" would become everyone's.
"""

import json
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import icalendar
import recurring_ical_events

MAX_BUSY_TIMES = 20_000
EVENT_CPU_SECONDS = 2.0
# Every date in a zone that the calendar defines itself costs a search through that zone's rules.
OWN_ZONE_FACTOR = 5
MEMORY_BYTES = 1_000_000_000
# Outlook's own word on an event, which says more than TRANSP does.
SHOWN_AS_BUSY = {"FREE": False, "WORKINGELSEWHERE": False, "BUSY": True, "TENTATIVE": True, "OOF": True}
# Exchange writes this name for UTC, and never defines it.
EXCHANGE_UTC = re.compile(r'TZID="?tzone://Microsoft/Utc"?', re.IGNORECASE)

Busy = tuple[datetime, datetime, str]


class Unusable(Exception):
    """The message continues a sentence that starts with the calendar's name."""


def expand(text: str, zone: ZoneInfo, start: datetime, end: datetime) -> tuple[list[Busy], datetime]:
    """The busy times with their UIDs, and how far they are known. Times without a zone, and days, are in `zone`."""
    found: set[Busy] = set()
    covered = []
    for calendar in icalendar.Calendar.from_ical(EXCHANGE_UTC.sub("TZID=UTC", text), multiple=True):
        reports, events = calendar.walk("VFREEBUSY"), calendar.walk("VEVENT")
        for component in (*events, *reports):
            _check(component)
        if not events:
            covered += [_in_utc(report.decoded("DTEND"), zone) for report in reports if "DTEND" in report]
        for source in (_reported(reports), _occurrences(calendar, start, end)):
            for first, last, uid in source:
                opens, closes = max(_in_utc(first, zone), start), min(_in_utc(last, zone), end)
                if opens < closes:
                    found.add((opens, closes, uid))
                if len(found) > MAX_BUSY_TIMES:
                    raise Unusable(f"has more than {MAX_BUSY_TIMES:,} busy times in the coming year")
    return sorted(found), min([end, *covered])


def _check(component: Any) -> None:
    """The library passes over what it cannot read, which would show a busy person as free."""
    if component.errors:
        raise Unusable(f"has an event whose {component.errors[0][0] or 'text'} cannot be read")
    if component.name == "VEVENT" and "DTSTART" not in component:
        raise Unusable("has an event without a start")
    for rule in _values(component, "RRULE"):
        if {"SECONDLY", "MINUTELY"} & set(rule.get("FREQ", ())):
            raise Unusable(f"has an event that repeats every second or minute, starting {_day(component)}")
        if min(rule.get("INTERVAL", [1])) < 1:
            raise Unusable(f"has an event that repeats with no interval, starting {_day(component)}")


def _occurrences(calendar: Any, start: datetime, end: datetime) -> Iterator[tuple[date, date, str]]:
    # The library compares times that have no zone as if they were in UTC.
    margin = timedelta(days=1)
    undefined = {
        str(event.get("UID", "")): zone for event in calendar.walk("VEVENT") if (zone := _undefined_zone(event))
    }
    for series in recurring_ical_events.of(calendar).series:
        zones = [getattr(component.start, "tzinfo", None) for component in series.components]
        is_quick = all(zone in (None, UTC) or isinstance(zone, ZoneInfo) for zone in zones)
        with _time_limit(EVENT_CPU_SECONDS * (1 if is_quick else OWN_ZONE_FACTOR)):
            occurrences = list(series.between(start - margin, end + margin))
        for occurrence in occurrences:
            event: Any = occurrence.as_component(False)
            if not _is_busy(event):
                continue
            first, last, uid = event["DTSTART"].dt, event["DTEND"].dt, str(event.get("UID", ""))
            if not isinstance(first, datetime):
                # Some programs end a one-day event on that day, where the standard wants the next.
                last = last if last != first else first + timedelta(days=1)
            elif uid in undefined and (uid or first.tzinfo is None):
                raise Unusable(
                    f"has an event on {_day(event)} in the time zone “{undefined[uid]}”, which it does not define"
                )
            yield first, last, uid


def _undefined_zone(event: Any) -> str:
    """The name of a zone that the event uses and nothing defines. It matters only if the event is still to come."""
    for name in ("DTSTART", "DTEND", "RECURRENCE-ID", "EXDATE", "RDATE"):
        for value in _values(event, name):
            moment = getattr(value, "dts", [value])[0].dt
            if isinstance(moment, datetime) and moment.tzinfo is None and value.params.get("TZID"):
                return str(value.params["TZID"][:60])
    return ""


def _is_busy(event: Any) -> bool:
    status, shown_as, transparency = (
        str(event.get(name, "")).strip().upper() for name in ("STATUS", "X-MICROSOFT-CDO-BUSYSTATUS", "TRANSP")
    )
    return status != "CANCELLED" and SHOWN_AS_BUSY.get(shown_as, transparency != "TRANSPARENT")


def _reported(reports: list[Any]) -> Iterator[tuple[date, date, str]]:
    for report in reports:
        for period in _values(report, "FREEBUSY"):
            if period.params.get("FBTYPE", "BUSY").upper() != "FREE":
                yield period.start, period.end, ""


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Counts processor time, so a busy machine refuses nothing. Windows has only the limit on the whole process."""

    def stop(*arguments: object) -> None:
        raise Unusable("has a repeating event whose rule never matches a date, or matches far too many")

    if sys.platform == "win32":
        yield
        return
    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _values(component: Any, name: str) -> list[Any]:
    value = component.get(name, [])
    return value if isinstance(value, list) else [value]


def _day(event: Any) -> str:
    return f"{event['DTSTART'].dt:%Y-%m-%d}"


def _in_utc(value: date, zone: ZoneInfo) -> datetime:
    moment = value if isinstance(value, datetime) else datetime.combine(value, time.min)
    # The first and last years there are overflow when moved to another zone.
    if not 1 < moment.year < 9999:
        return (datetime.min if moment.year == 1 else datetime.max).replace(tzinfo=UTC)
    return (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)


def answer(text: str, zone: str, start: str, end: str) -> dict[str, Any]:
    try:
        busy, until = expand(text, ZoneInfo(zone), datetime.fromisoformat(start), datetime.fromisoformat(end))
    except Unusable as error:
        return {"refused": str(error)}
    except recurring_ical_events.BadRuleStringFormat:
        return {"refused": "has a repeating event whose rule cannot be read"}
    except Exception:  # Damage surfaces as almost any error, and their messages quote the calendar.
        return {"refused": "is damaged; export it again"}
    return {"busy": [(a.isoformat(), b.isoformat(), uid) for a, b, uid in busy], "until": until.isoformat()}


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # A lower limit is already in force.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    json.dump(answer(**json.load(sys.stdin)), sys.stdout)

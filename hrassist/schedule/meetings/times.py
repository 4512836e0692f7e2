"""Times as people read them. They are stored in UTC, and never shown without a zone to show them in."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from django.utils import timezone


def day(value: date) -> str:
    year = "" if value.year == timezone.localdate().year else f" {value.year}"
    return f"{value:%a} {value.day} {value:%b}{year}"


def span(start: datetime, end: datetime, zone: ZoneInfo) -> str:
    start, end = start.astimezone(zone), end.astimezone(zone)
    return f"{day(start)}, {start:%H:%M}–{end:%H:%M}"


def zone_name(zone: ZoneInfo) -> str:
    return zone.key.replace("_", " ")

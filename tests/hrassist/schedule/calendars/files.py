"""Calendars as text."""

from django.utils import timezone


def event(*lines, uid="one"):
    return "\r\n".join(["BEGIN:VEVENT", f"UID:{uid}", "SUMMARY:Dentist for Zoë", *lines, "END:VEVENT"])


def calendar(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Example//EN", *parts, "END:VCALENDAR", ""])


def daily(hour, uid="one"):
    """An hour each day from today, in UTC."""
    start = f"DTSTART:{timezone.now():%Y%m%d}T{hour:02}0000Z"
    return calendar(event(start, "DURATION:PT1H", "RRULE:FREQ=DAILY;COUNT=5", uid=uid)).encode()

"""When a meeting may be, and how long."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from agents.core.cards import FieldError
from agents.tools.argument_types import WEEKDAYS, Weekday
from hrassist.errors import Refusal
from hrassist.schedule.meetings import services, times
from hrassist.schedule.worktime import zones


@dataclass(frozen=True)
class MeetingConstraints:
    minutes: int
    # The days and the times of day are on this zone's clock.
    zone: ZoneInfo
    days: list[date]
    at: time | None
    earliest: time | None
    latest: time | None
    skip_days: list[date]
    skip_weekdays: list[int]
    # How many sets of times were already turned down.
    other_times: int


def checked(
    own_zone: ZoneInfo,
    *,
    minutes: int,
    start: date,
    end: date | None,
    at: time | None,
    earliest: time | None,
    latest: time | None,
    zone: str,
    skip_days: Sequence[date] | None,
    skip_weekdays: Sequence[Weekday] | None,
    other_times: int,
) -> MeetingConstraints:
    """Raises `FieldError` for a value that cannot be met."""
    try:
        services.check_length(minutes)
    except Refusal as refusal:
        raise FieldError("minutes", str(refusal)) from None
    if (clock := zones.parse(zone) if zone else own_zone) is None:
        raise FieldError("zone", "That is no time zone that I know. Write it like Europe/Berlin.")
    now, last = timezone.now().astimezone(clock), end or start
    if last < start:
        raise FieldError("end", "The period ends before it starts.")
    if last < now.date():
        raise FieldError("start", f"{times.day(last)} is in the past.")
    if (start - now.date()).days > services.HORIZON_DAYS:
        raise FieldError("start", f"Meetings can be booked up to {services.HORIZON_DAYS} days ahead.")
    if at is not None and last == now.date() and at <= now.time():
        raise FieldError("at", f"{at:%H:%M} today has already passed.")
    if earliest is not None and latest is not None and latest <= earliest:
        raise FieldError("latest", "This must be later than the earliest start.")
    # Whoever puts a day at the end of the period wants it, even if it was left out before.
    skipped, weekdays = sorted({*(skip_days or ())} - {start, last}), sorted(map(WEEKDAYS.index, skip_weekdays or ()))
    coming = (now.date() + timedelta(days=offset) for offset in range(services.HORIZON_DAYS + 1))
    days = [day for day in coming if start <= day <= last and day not in skipped and day.weekday() not in weekdays]
    if not days:
        raise FieldError("skip_weekdays", "That leaves no day in the period.")
    return MeetingConstraints(
        minutes, clock, days[: services.MAX_SEARCHED_DAYS], at, earliest, latest, skipped, weekdays, other_times
    )

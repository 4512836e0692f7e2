"""What the employee has said so far about a meeting, kept between turns."""

import re
from datetime import date, datetime, time, timedelta
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from hrassist.errors import Refusal
from hrassist.schedule.meetings import services, times
from hrassist.text import when

DEFAULT_MINUTES = 30
DEFAULT_DAYS = 7
MAX_DAYS = 62
MAX_DECLINED = 30
NOON = time(12)
WEEK_AFTER = re.compile(r"\b(?:the )?(?:week after(?! next)|following week)\b", re.IGNORECASE)
HOURS = re.compile(r"\d ?(?:[ap]m)? ?(?:[-–]|to|until|till) ?\d", re.IGNORECASE)


class MeetingConstraints(BaseModel):
    """When a meeting may be, and how long. It holds dates, so "tomorrow" does not shift at midnight."""

    days: list[date] = Field([], max_length=MAX_DAYS)
    earliest: time | None = None
    latest: time | None = None
    at: time | None = None
    minutes: int = DEFAULT_MINUTES
    excluded_weekdays: list[int] = Field([], max_length=7)
    excluded_days: list[date] = Field([], max_length=MAX_DAYS)
    # Times that were offered and turned down.
    declined: list[tuple[AwareDatetime, AwareDatetime]] = Field([], max_length=MAX_DECLINED)

    def amended(self, text: str, now: datetime) -> "MeetingConstraints":
        """What the text says replaces what was said before on that point; the rest stands."""
        said, wanted = when.read(text, now), self.model_copy(deep=True)
        if self.days and WEEK_AFTER.search(text):
            monday = self.days[-1] + timedelta(days=7 - self.days[-1].weekday())
            return self.amended(WEEK_AFTER.sub(f"{monday} to {monday + timedelta(days=6)}", text, count=1), now)
        if said.unread:
            raise Refusal(f"I am not sure what time is meant by “{said.unread[0][:20]}”.")
        wanted.excluded_days = sorted({*wanted.excluded_days, *said.excluded_days} - {*said.days})[:MAX_DAYS]
        wanted.excluded_weekdays = sorted({*wanted.excluded_weekdays, *said.excluded_weekdays})
        if said.days:
            wanted.days = _bookable(self._in_the_same_week(said.days, text), now.date())
            if len(wanted.days) == 1:
                wanted.excluded_weekdays = [day for day in wanted.excluded_weekdays if day != wanted.days[0].weekday()]
        if said.at is not None:
            wanted.at, wanted.earliest, wanted.latest = said.at, None, None
        elif said.earliest is not None or said.latest is not None:
            wanted.at, wanted.earliest, wanted.latest = None, said.earliest, said.latest
        elif len(halves := set(said.halves.values())) == 1:
            wanted.at, (wanted.earliest, wanted.latest) = (
                None,
                (None, NOON) if halves == {"am"} else (NOON, None),
            )
        elif re.search(r"\bany ?time\b", text, re.IGNORECASE):
            wanted.at = wanted.earliest = wanted.latest = None
        if said.minutes is not None:
            wanted.minutes = said.minutes
        elif said.earliest and said.latest and HOURS.search(text):
            # "2-3 pm" is the meeting itself; "from 9 to 5" is where to look for one.
            length = datetime.combine(now, said.latest) - datetime.combine(now, said.earliest)
            if length <= timedelta(hours=2):
                wanted.at, wanted.earliest, wanted.latest, wanted.minutes = (
                    said.earliest,
                    None,
                    None,
                    length.seconds // 60,
                )
        services.check_length(wanted.minutes)
        if wanted.at is not None and wanted.days == [now.date()] and wanted.at <= now.time():
            raise Refusal(f"{wanted.at:%H:%M} today has already passed.")
        return wanted

    def days_from(self, today: date) -> list[date]:
        coming = [day for day in self.days if 0 <= (day - today).days <= services.HORIZON_DAYS]
        days = coming or [today + timedelta(days=offset) for offset in range(DEFAULT_DAYS)]
        return [day for day in days if day.weekday() not in self.excluded_weekdays and day not in self.excluded_days]

    def _in_the_same_week(self, days: tuple[date, ...], text: str) -> list[date]:
        """After "next week", a bare "Thursday" is that week's."""
        if len(self.days) > 7 or re.search(
            r"\d(?!\d? ?(?:[:.]\d|[ap]m|min|h))|this|next|tomorrow|today|week", _bare(text)
        ):
            return list(days)
        weeks = {day.isocalendar()[:2] for day in self.days}
        if len(weeks) != 1 or len(days) > 5:
            return list(days)
        [(year, week)] = weeks
        moved = [date.fromisocalendar(year, week, day.isoweekday()) for day in days]
        return sorted(max(pair) for pair in zip(moved, days, strict=True))


def _bare(text: str) -> str:
    """The text without clock times, so that any digit left belongs to a date."""
    return re.sub(r"\b(?:at|after|before|by) \d[\d:.]*|[:.]\d\d", "", text.lower())


def _bookable(days: list[date], today: date) -> list[date]:
    if days[-1] < today:
        raise Refusal(f"{times.day(days[-1])} is in the past.")
    if not (coming := [day for day in days if 0 <= (day - today).days <= services.HORIZON_DAYS]):
        raise Refusal(f"Meetings can be booked up to {services.HORIZON_DAYS} days ahead.")
    return coming[:MAX_DAYS]


class Thread(BaseModel):
    """Where the conversation about a meeting stands."""

    # An alias is the name under which stored steps hold the field.
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    # "settled" follows a list or a booking: nothing is open, but "move it" has something to point at.
    stage: Literal["book", "move", "cancel", "settled"] = "book"
    people: list[str] = []
    without: list[str] = []
    topic: str = ""
    constraints: MeetingConstraints = Field(MeetingConstraints(), alias="wish")
    offered: list[tuple[datetime, datetime]] = []
    # The meetings spoken of, in the order shown, and the words for where one of them should go.
    meetings: list[int] = []
    to: str = ""
    # The entry of `people` that was asked about, and the ids of those whom it fits.
    unsettled: str = ""
    namesakes: list[str] = []

    @classmethod
    def of(cls, memory: dict[str, Any]) -> "Thread | None":
        try:
            return cls.model_validate(memory["meeting"])
        except (KeyError, ValidationError):
            return None

    @property
    def memory(self) -> dict[str, Any]:
        return {"meeting": self.model_dump(mode="json", exclude_defaults=True)}

"""A leave request while it is still being talked over."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from pydantic import BaseModel

from agents.tools.leave import wording
from agents.tools.leave.reading import Asker
from hrassist.errors import Refusal
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.text.periods import DAY
from hrassist.text.when import Half, When, dates

_ADDS = re.compile(r"^\W*(?:and|plus)\b|\b(?:also|add|too|as well|include)\b", re.I)
_ONLY = re.compile(r"^\W*(?:\w+\W+){0,3}?(?:just|only)\b|\binstead\b", re.I)
_WHOLE = re.compile(r"\b(?:whole|full|all) days?\b", re.I)


class Draft(BaseModel):
    days: list[date] = []
    halves: dict[date, Half] = {}
    # Half days of which the employee has yet to say which half.
    unsaid: list[date] = []
    is_half_day: bool = False
    hours: Decimal | None = None
    # The key of the leave type, once the employee has named one.
    kind: str = ""
    # Words for a kind that is unknown or unclear. While there are any, no kind is assumed.
    doubt: str = ""
    replacing: int | None = None

    @classmethod
    def of(cls, request: LeaveRequest, asker: Asker) -> "Draft":
        days = list(request.days.all())
        halves = {day.date: day.part for day in days if day.part in ("am", "pm")}
        draft = cls(days=[day.date for day in days], kind=request.leave_type.key, replacing=request.pk)
        if partial := next((day for day in days if day.part == "hours"), None):
            draft.hours = _hours_of(partial.date, partial.amount, request.unit, asker)
        return cls.model_validate(dict(draft) | {"halves": halves})

    def on(self, days: Iterable[date]) -> "Draft":
        days = sorted(set(days))
        halves = {day: half for day, half in self.halves.items() if day in days}
        return self.model_copy(update={"days": days, "halves": halves, "unsaid": sorted({*self.unsaid} & {*days})})

    def amended(self, text: str, asker: Asker) -> "Draft":
        """The draft with the days and hours that the text names. Raises Refusal if they are only partly understood."""
        adds = bool(self.days and _ADDS.search(text))
        said = self._read(text, asker, adds)
        days = set(self.days)
        is_about_halves = (said.halves or said.unsaid_halves) and days.issuperset(said.days) and not _ONLY.search(text)
        if said.days:
            days = days | set(said.days) if adds or is_about_halves else set(said.days)
        days = {day for day in days - said.excluded_days if day.weekday() not in said.excluded_weekdays}
        draft = self.on(days - set(said.days)).on(days)
        draft.halves |= said.halves
        draft.unsaid = sorted({*draft.unsaid, *said.unsaid_halves})
        if not said.days and said.part:
            draft.halves |= dict.fromkeys(draft.unsaid or draft.days, said.part)
            draft.unsaid = []
        elif (said.is_half_day and not said.days) or (self.is_half_day and not said.halves):
            draft.unsaid = draft.days
        draft.is_half_day = not draft.days and (self.is_half_day or said.is_half_day or bool(said.part))
        draft.hours = _hours(said) or (None if said.part or said.is_half_day else self.hours)
        if _WHOLE.search(text) and not said.days:
            draft.halves, draft.unsaid, draft.hours = {}, [], None
        return draft

    def _read(self, text: str, asker: Asker, adds: bool) -> When:
        since = None
        if self.days:  # A day that is added is the nearest; any other is in the same week.
            since = self.days[0] - 3 * DAY if adds else dates.monday_of(self.days[0]) - DAY
        said = asker.read(text, since)
        if said.unread and self.days and not said.days and not adds:  # "Make it three days."
            said = asker.read(f"{text}, starting {self.days[0]}")
        if said.unread:
            is_length = len(said.unread) == 1 and re.search(r" (?:day|week)s?$", said.unread[0])
            raise Refusal(
                "I need the exact days, or the first one." if is_length else wording.not_understood(said.unread)
            )
        if said.is_window:
            raise Refusal("That leaves the days open.")
        return said


def _hours(said: When) -> Decimal | None:
    minutes = said.minutes
    if minutes is None and said.has_clock:
        if not (said.earliest and said.latest):
            raise Refusal("I count leave in days, half days or a number of hours, such as “two hours on Friday”.")
        minutes = 60 * (said.latest.hour - said.earliest.hour) + said.latest.minute - said.earliest.minute
    if minutes is not None and minutes <= 0:
        raise Refusal("That is no time at all.")
    return None if minutes is None else round(Decimal(minutes) / 60, 4)


def _hours_of(day: date, amount: Decimal, unit: str, asker: Asker) -> Decimal:
    if unit == "hours":
        return amount
    return round(amount * (len(asker.schedule.week) if unit == "weeks" else 1) * asker.schedule.hours_on(day), 2)

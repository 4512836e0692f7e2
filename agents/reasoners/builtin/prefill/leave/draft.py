"""The days on a leave card, and each way to change them. A method raises Refusal for words that it cannot use."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from fractions import Fraction

from dateutil.relativedelta import relativedelta
from django.utils import timezone

from agents.reasoners.builtin.prefill.marked import not_understood
from hrassist.errors import Refusal
from hrassist.schedule.leave.periods import HALVES, PARTS, Period
from hrassist.schedule.worktime.schedules import Schedule
from hrassist.text import when
from hrassist.text.periods import DAY
from hrassist.text.when import When, dates, tokens
from hrassist.text.when.dates import EXACT_DAYS
from hrassist.text.when.lengths import Length

HALF = Fraction(1, 2)
WHOLE = re.compile(r"\b(?:whole|full|all) days?\b", re.I)


@dataclass
class Draft:
    schedule: Schedule
    days: list[date] = field(default_factory=list)
    # None for half a day of which it was not said which half.
    halves: dict[date, str | None] = field(default_factory=dict)
    hours: Decimal | None = None
    # As in `halves`, for days that have yet to be named. Empty for whole days.
    coming_half: str | None = ""
    # Only the first day is known.
    is_open: bool = False
    # What "the day after" counts from, if not the card.
    anchor: tuple[date, ...] = ()

    @classmethod
    def of(cls, card: Period, schedule: Schedule) -> "Draft":
        draft = cls(schedule, [card.start] if card.start else [], hours=card.hours)
        draft.is_open = bool(card.start and not card.end)
        with suppress(Refusal):
            draft.days = card.days() or draft.days
        for day, part in ((card.end, card.end_part), (card.start, card.start_part)):
            if day in draft.days and day and part != "whole":
                draft.halves[day] = HALVES.get(part)
        if not draft.days and card.start_part != "whole":
            draft.coming_half = HALVES.get(card.start_part)
        return draft

    def period(self) -> Period:
        if not self.days:
            return Period(start_part=PARTS[self.coming_half], hours=self.hours)
        days = self.worked() or self.days
        if any(day in self.halves for day in days[1:-1]):
            raise Refusal("Only the first and last day can be half days, so ask for any other by itself.")
        period = Period.of_days(days, self.halves, self.schedule.works_on, self.hours)
        return period.model_copy(update={"end": None}) if self.is_open else period

    def worked(self) -> list[date]:
        return list(filter(self.schedule.works_on, self.days))

    def working_days(self, since: date, count: int, sign: int = 1) -> list[date]:
        return dates.working_days(since, count, sign, self.schedule.works_on)

    def on(self, days: Iterable[date]) -> None:
        self.days = sorted(set(days))
        self.halves = {day: half for day, half in self.halves.items() if day in self.days}

    def read(self, text: str, *, is_inside: bool = False) -> When:
        now, works_on = timezone.localtime(timezone=self.schedule.zone), self.schedule.works_on
        said = when.read_near(text, now, self.days, works_on=works_on, anchor=self.anchor, is_inside=is_inside)
        if said.unread:
            raise not_understood(said.unread)
        if said.is_window:
            raise Refusal("That leaves the days open.")
        return said

    def _one_day(self, text: str, *, is_inside: bool = False) -> tuple[date, str | None]:
        """The day, and the half of it."""
        said = self.read(text, is_inside=is_inside)
        if len(said.days) != 1 or said.has_clock:
            raise Refusal("I need one date for that.")
        return said.days[0], said.halves.get(said.days[0], "")

    def replace(self, text: str) -> None:
        said = self.read(text)
        # A half day stays one when it is put on another day.
        if len(self.days) == len(said.days) == 1 and self.halves and not WHOLE.search(text):
            self.coming_half = self.halves[self.days[0]] if said.days[0] != self.days[0] else ""
        self.is_open = self.is_open and not said.days
        self._take(said, said.days or self.days)

    def add(self, text: str) -> None:
        """Of two days with one name, the nearer is added. Days far from the card's are a request of their own."""
        said = self.read(text)
        if said.is_weekly and (self.days[0] - said.days[0]).days > 2:
            said = self.read(text, is_inside=True)
        is_near = all(when.distance(day, self.days) <= when.NEAR for day in said.days[:1])
        self._take(said, [*self.days, *said.days] if is_near else said.days)

    def _take(self, said: When, days: Iterable[date]) -> None:
        self.halves = {day: half for day, half in self.halves.items() if day not in said.days}
        self.on(days)
        if self.coming_half != "":
            self.halves = dict.fromkeys(self.days, self.coming_half)
        self.halves |= said.halves
        if not said.days and (said.part or said.is_half_day):
            self.coming_half = said.part
            self.halves |= dict.fromkeys(self.days, said.part)
        self._settle_halves()
        if said.has_clock and not (said.earliest and said.latest):
            raise Refusal("I count leave in days, half days or a number of hours, such as “two hours on Friday”.")
        self.hours = None if self.halves else self.hours
        if said.has_clock and said.earliest and said.latest:
            self._set_hours(60 * (said.latest.hour - said.earliest.hour) + said.latest.minute - said.earliest.minute)
        elif said.minutes is not None:
            self._set_hours(said.minutes)

    def _set_hours(self, minutes: int) -> None:
        if not 0 < minutes <= 24 * 60:
            raise Refusal("I count hours off for each day, so give the days instead.")
        self.hours, self.halves = round(Decimal(minutes) / 60, 4), {}

    def _settle_halves(self) -> None:
        """Half of the first of several days is its afternoon, and half of the last its morning."""
        if len(days := self.worked()) > 1 and not all(day in self.halves and self.halves[day] is None for day in days):
            for day, half in ((days[0], "pm"), (days[-1], "am")):
                if day in self.halves and self.halves[day] is None:
                    self.halves[day] = half

    def halve(self, text: str) -> None:
        """A remark holds many other words, so only those about time are read."""
        is_whole, found = WHOLE.search(text), tokens.scan(WHOLE.sub(" ", text))
        phrase, worked = ", ".join(token.text for token in found), self.worked() or self.days
        if not self.days:
            self.replace(phrase)
            return
        said = self.read(phrase, is_inside=True)
        beside = [self.working_days(worked[at] + sign * DAY, 1, sign)[0] for at, sign in ((0, -1), (-1, 1))]
        if said.has_clock or said.minutes or not all(beside[0] <= day <= beside[1] for day in said.days):
            raise Refusal("I could not tell which half day that is.")
        self.on([*self.days, *said.days])
        days, is_each = list(said.days), any(token["plural"] for token in found)
        if not days and not is_whole:
            days = worked if is_each else [day for day, half in self.halves.items() if not half] or list(self.halves)
            if not days and len(worked) > 1:
                raise Refusal("I could not tell which day is the half day.")
        for day in days or worked:
            self.halves[day] = said.halves.get(day) or said.part or self.halves.get(day)
            if is_whole:
                del self.halves[day]
        self.hours = None
        self._settle_halves()
        first, *_, last = self.days * 2
        if first != last and not is_each and (self.halves.get(first) == "am" or self.halves.get(last) == "pm"):
            raise Refusal("I could not tell which half of that day you are off.")

    def leave_out(self, text: str, *, may_be_gone: bool) -> None:
        """With `may_be_gone`, other days have just taken their place: "Thursday, not Wednesday"."""
        said = self.read(text, is_inside=True)
        weekdays = {day.weekday() for day in said.days if said.is_weekly}
        left = [day for day in self.days if day not in said.days and day.weekday() not in weekdays]
        if (left == self.days and not may_be_gone) or said.part:
            raise Refusal("I could not tell which day to leave out.")
        self.on(left)

    def start_on(self, text: str) -> None:
        said = self.read(text)
        first, half = (said.days[0], "") if len(said.days) == 7 else self._one_day(text)
        if self.worked() and not self.is_open and first > self.days[-1]:
            self._move_to(self.working_days(first, len(self.worked())))
        elif not self.worked() or self.is_open:
            self.days, self.is_open = [first], True
        self._stretch(first, self.days[-1])
        self.halves |= {first: "pm"} if half in ("pm", None) else {}

    def end_on(self, text: str) -> None:
        self._end(*self._one_day(text, is_inside=True))

    def come_back(self, text: str) -> None:
        day, half = self._one_day(text, is_inside=True)
        if self.days and day == self.days[0] and not half:  # Off from Monday, and back on Monday.
            day += dates.WEEK
        self._end(*((day, "am") if half in ("pm", None) else (day - DAY, "")))

    def _end(self, last: date, half: str | None = "") -> None:
        if not self.days or last < self.days[0]:
            raise Refusal("That is before the first day." if self.days else "")
        self._stretch(self.days[0], last)
        self.halves |= {last: "am"} if half in ("am", None) else {}
        self.is_open = False

    def _stretch(self, first: date, last: date) -> None:
        """Days that were left out stay out. A half day that is no longer at an end becomes a whole one."""
        old = self.days
        self.on(day for day in dates.between(first, last) if day in (first, last, *old) or not old[0] < day < old[-1])
        self.halves = {day: half for day, half in self.halves.items() if day in (first, last)}

    def count(self) -> Fraction:
        return sum((HALF if day in self.halves else Fraction(1) for day in self.worked()), Fraction(0))

    def last_for(self, length: Length) -> None:
        count, unit = length
        if unit == "minute":
            self._set_hours(int(count))
        elif length == (HALF, "day"):
            self.on(self.worked()[:1])
            self.halve("half a day")
        elif count.denominator > (2 if unit == "day" else 1):
            raise Refusal(EXACT_DAYS)
        elif self.days and not (unit == "day" and count == self.count() and not self.is_open):
            first = self.days[0]
            self.halves = {first: "pm"} if self.halves.get(first, "am") != "am" and length != (1, "day") else {}
            count += HALF if self.halves and unit == "day" else 0
            self._end(dates.lasting(first, count, unit, self.schedule.works_on), "am" if count % 1 else "")

    def resize(self, length: Length, sign: int) -> None:
        if length.unit == "day" and self.days and not self.period().skip:
            if (count := self.count() + sign * length.size) <= 0:
                raise Refusal("That leaves no days.")
            self.last_for(Length(count, "day"))
        else:
            self._end(self.moved((self.worked() or [date.min])[-1], length, sign))

    def moved(self, day: date, length: Length, sign: int) -> date:
        if not self.worked() or length.unit == "minute" or length.size % 1 or length.size > dates.MAX_DAYS:
            raise Refusal(EXACT_DAYS)
        count = int(length.size)
        if length.unit == "day":
            return self.working_days(day + sign * DAY, count, sign)[-1]
        return day + sign * (count * dates.WEEK if length.unit == "week" else relativedelta(months=count))

    def shift(self, length: Length, sign: int) -> None:
        if length.unit == "day" or not self.days:
            self._move_to([self.moved(day, length, sign) for day in self.worked() or [date.min]])
        else:
            step = self.moved(self.days[0], length, sign) - self.days[0]
            self.halves = {day + step: half for day, half in self.halves.items()}
            self.on(day + step for day in self._with_holidays())

    def _with_holidays(self) -> list[date]:
        """A holiday among the days is not worked, but the same weekday of another week is."""
        between = dates.between(self.days[0], self.days[-1])
        return [day for day in between if day in self.days or not self.schedule.works_on(day)]

    def move(self, text: str) -> None:
        """To a week, or to a first day, keeping its length. Any other days replace it."""
        said, old = self.read(text), self.worked()
        if old and len(said.days) == 7 and said.days[0].weekday() == 0 and tokens.scan(text)[-1].kind != "weekday":
            self.shift(Length(Fraction((said.days[0] - dates.monday_of(old[0])).days, 7), "week"), 1)
        elif len(said.days) == 1 and len(old) > 1 and not said.halves:
            self._move_to(self.working_days(said.days[0], len(old)))
        else:
            self.replace(text)

    def _move_to(self, new: list[date]) -> None:
        self.halves = {day: self.halves[was] for was, day in zip(self.worked(), new, strict=True) if was in self.halves}
        self.on(new)

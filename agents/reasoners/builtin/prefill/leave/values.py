"""From tagged words to the leave card's values. Words that cannot all be used leave their field empty."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from agents.reasoners.builtin.prefill.leave import reading
from agents.reasoners.builtin.prefill.leave.reading import Asker
from agents.reasoners.builtin.prefill.leave.spans import Spans
from agents.tools.markup import join
from hrassist.errors import Refusal
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.leave.periods import HALVES, PARTS, Period
from hrassist.text import calendar_names, words
from hrassist.text.periods import DAY
from hrassist.text.when import When, dates, tokens
from hrassist.text.when.tokens import Token

# "The 2nd" is in the card's month, unless another month's is this near to the card's days.
NEAR = 10 * DAY

_EARLIER = re.compile(r"\b(?:earlier|bring|sooner)\b", re.I)
_FIRST_OR_LAST = re.compile(r"\b(?:(?P<first>first)|last|final) (?:day|one)\b", re.I)


def fill(spans: Spans, card: Period, asker: Asker) -> tuple[Period, str]:
    """The card's days as the words change them, and the reason for any field that is left empty."""
    draft = _Draft.of(card, asker)
    steps = [
        (spans.shift, draft.shift, "start"),
        (spans.when, draft.add if spans.adds else draft.replace, "start"),
        (spans.new_start, draft.start_on, "start"),
        (spans.new_end, draft.end_on, "end"),
        (spans.back, draft.come_back, "end"),
        (spans.length, draft.last_for, "end"),
        (spans.longer, draft.lengthen, "end"),
        (spans.shorter, draft.shorten, "end"),
        (spans.except_, draft.leave_out, "start"),
        (spans.half, draft.halve, "half"),
    ]
    if card.start and not card.end and spans.when and not spans.adds and len(tokens.scan(spans.when)) == 1:
        # The card asked for the last day.
        steps[1] = (spans.when, draft.end_on, "end")
    if not any(text for text, *_ in steps):
        return card, ""
    for text, apply, doubtful in steps:
        try:
            if text:
                apply(text)
        except Refusal as refusal:
            if doubtful == "start" or not draft.days:
                return Period(), str(refusal)
            emptied = {"end": None} if doubtful == "end" else {"start_part": None, "end_part": None}
            return draft.period()[0].model_copy(update=emptied), str(refusal)
    return draft.period()


def requests_meant(
    old: str, requests: list[LeaveRequest], known: int | None, asker: Asker
) -> tuple[list[LeaveRequest], set[date]]:
    """Those that the words may mean, and the days that they name. `known` is the one last spoken of."""
    spoken_of = [request for request in requests if request.pk == known]
    months = {
        calendar_names.month_number(word) for word in words.LETTERS.findall(reading.without_dates(old)) if word != "may"
    }
    months -= {None}
    said = asker.read(old)
    if unread := [word for word in said.unread if not (word.isalpha() and calendar_names.month_number(word))]:
        raise Refusal(not_understood(unread))
    found = []
    named: set[date] = set()
    for request in requests:
        booked = [day.date for day in request.days.all()]
        # "The 12th" or "Friday" is a day of the leave that was just spoken of, if it has one.
        days = (
            _Draft(asker, booked).read(old, is_inside=True).days if request in spoken_of and not months else said.days
        )
        if set(days) & set(booked) if days else not months or months & {day.month for day in booked}:
            found.append(request)
            named.update(days)
    if spoken_of and not said.days and not months:
        return spoken_of, set()
    if kinds := reading.named_kinds(old):
        found = [request for request in found if request.kind in kinds]
    if status := re.search(r"\b(?:pending|approved)\b", old, re.I):
        found = [request for request in found if request.status == status[0].lower()]
    return found, named


def fill_part(spans: Spans, card: Period, named: set[date], asker: Asker) -> tuple[Period, str]:
    """As `fill`, but a move of only the `named` days leaves the card's others where they are."""
    whole = _Draft.of(card, asker)
    kept = [day for day in whole.days if day not in named and asker.schedule.works_on(day)]
    if not (named and kept and (spans.shift or spans.when)):
        return fill(spans, card, asker)
    part = _Draft(asker, [day for day in whole.days if day in named], dict(whole.halves), whole.hours)
    moved, doubt = fill(spans, part.period()[0], asker)
    if not moved.days():
        return moved, doubt
    whole.on([*kept, *moved.days()])
    whole.halves |= _Draft.of(moved, asker).halves
    return whole.period()


def not_understood(unread: Iterable[str]) -> str:
    return f"I could not work out {join([f'“{text[:24]}”' for text in list(unread)[:3]])}."


@dataclass
class _Draft:
    asker: Asker
    days: list[date] = field(default_factory=list)
    # None for half a day of which it was not said which half.
    halves: dict[date, str | None] = field(default_factory=dict)
    hours: Decimal | None = None
    # As in `halves`, for days that have yet to be named. Empty for whole days.
    coming_half: str | None = ""

    @classmethod
    def of(cls, card: Period, asker: Asker) -> "_Draft":
        draft = cls(asker, [card.start] if card.start else [], hours=card.hours)
        with suppress(Refusal):
            draft.days = card.days() or draft.days
        for day, part in ((card.end, card.end_part), (card.start, card.start_part)):
            if day in draft.days and day and part != "whole":
                draft.halves[day] = HALVES.get(part)
        if not draft.days and card.start_part != "whole":
            draft.coming_half = HALVES.get(card.start_part)
        return draft

    def period(self) -> tuple[Period, str]:
        if not self.days:
            return Period(start_part=PARTS[self.coming_half], hours=self.hours), ""
        days = self.worked() or self.days
        if any(day in self.halves for day in days[1:-1]):
            return Period(), "Only the first and last day can be half days, so ask for any other by itself."
        return Period.of_days(days, self.halves, self.asker.schedule.works_on, self.hours), ""

    def worked(self) -> list[date]:
        return list(filter(self.asker.schedule.works_on, self.days))

    def on(self, days: Iterable[date]) -> None:
        self.days = sorted(set(days))
        self.halves = {day: half for day, half in self.halves.items() if day in self.days}

    def read(self, text: str, *, is_inside: bool = False, is_added: bool = False) -> When:
        """A date that lacks its week, month or year takes it from the card. Raises Refusal unless all of it is used."""
        found = tokens.scan(text)
        readings, refusal = [], None
        for today in self._vantages(found, is_inside, is_added):
            try:
                readings.append(self.asker.read(text, today))
            except Refusal as error:
                refusal = error
        if not readings:
            raise refusal or Refusal()
        said = readings[0]
        if self.days and len(readings) > 1 and all(each.days for each in readings):
            said = min(readings, key=lambda each: self._distance(each.days[0]))
            if self._distance(said.days[0]) > NEAR.days and not any(token["month"] for token in found):
                said = readings[0]
        rest = said.rest(text)
        if unused := [
            *said.unread,
            *(item.text for item in found if item.kind == "number" and rest[item.start] != " "),
        ]:
            raise Refusal(not_understood(dict.fromkeys(unused)))
        if said.is_window:
            raise Refusal("That leaves the days open.")
        return said

    def _vantages(self, found: list[Token], is_inside: bool, is_added: bool) -> list[date | None]:
        """The days from which to look ahead, the likeliest first. None is today."""
        kinds, steps = {token.kind for token in found}, {token["step"] for token in found} - {""}
        if not self.days or steps - {"following"} or kinds & {"near", "ahead", "coming"}:
            return [None]
        first = self.days[0]
        if steps:
            return [first]
        if kinds & {"date", "iso", "numeric", "month"}:
            return [None, first]
        if "ordinal" in kinds:
            return [first] if is_inside else [first.replace(day=1), first - NEAR, first]
        return [first - DAY if is_inside else first - 3 * DAY if is_added else dates.monday_of(first) - DAY]

    def _distance(self, day: date) -> int:
        return max((self.days[0] - day).days, (day - self.days[-1]).days, 0)

    def one_day(self, text: str, *, is_inside: bool = False) -> tuple[date, str | None]:
        """The day, and the half of it."""
        said = self.read(text, is_inside=is_inside)
        if len(said.days) != 1:
            raise Refusal("I need one date for that.")
        return said.days[0], said.halves.get(said.days[0], None if said.unsaid_halves else "")

    def replace(self, text: str) -> None:
        said = self.read(text)
        if not said.days and (said.excluded_days or said.excluded_weekdays):
            said = self.read(text, is_inside=True)
        self._take(said, said.days or self.days)

    def add(self, text: str) -> None:
        said = self.read(text, is_added=True)
        self._take(said, [*self.days, *said.days])

    def _take(self, said: When, days: Iterable[date]) -> None:
        self.halves = {day: half for day, half in self.halves.items() if day not in said.days}
        self.on(day for day in days if day not in said.excluded_days and day.weekday() not in said.excluded_weekdays)
        if said.has_loose_dates and self.period()[0].skip:
            raise Refusal("I could not tell how those dates belong together.")
        if self.coming_half != "":
            self.halves = dict.fromkeys(self.days, self.coming_half)
        self.halves |= {**dict.fromkeys(said.unsaid_halves), **said.halves}
        if not said.days and (said.part or said.is_half_day):
            self.coming_half = said.part
            self.halves |= dict.fromkeys(self.days, said.part)
        self._settle_halves()
        self.hours = _hours(said) or (None if self.halves else self.hours)

    def _settle_halves(self) -> None:
        """Half of the first of several days is its afternoon, and half of the last its morning."""
        if len(days := self.worked()) > 1 and not all(day in self.halves and self.halves[day] is None for day in days):
            for day, half in ((days[0], "pm"), (days[-1], "am")):
                if day in self.halves and self.halves[day] is None:
                    self.halves[day] = half

    def halve(self, text: str) -> None:
        edge, is_whole = _FIRST_OR_LAST.search(text), reading.WHOLE_DAYS.search(text)
        rest = reading.WHOLE_DAYS.sub(" ", _FIRST_OR_LAST.sub(" ", text))
        said, worked = self.read(rest, is_inside=True), self.worked() or self.days
        if not self.days or not set(self.days).issuperset(said.days):
            self.replace(rest)
            return
        unsaid = [day for day, half in self.halves.items() if half is None]
        days = [worked[0 if edge["first"] else -1]] if edge else list(said.days)
        if not days and not is_whole:
            days = unsaid or list(self.halves if said.part else ()) or worked
            if len(days) > 1 and not unsaid and not any(token["plural"] for token in tokens.scan(text)):
                raise Refusal("I could not tell which day is the half day.")
        for day in days or worked:
            self.halves[day] = said.halves.get(day, said.part)
            if is_whole:
                del self.halves[day]
        self.hours = None
        self._settle_halves()

    def leave_out(self, text: str) -> None:
        said = self.read(text, is_inside=True)
        if not (days := set(self.days) & {*said.days, *said.excluded_days}) and not said.excluded_weekdays:
            raise Refusal("That is not one of the days.")
        self.on(day for day in self.days if day not in days and day.weekday() not in said.excluded_weekdays)

    def start_on(self, text: str) -> None:
        first, half = self.one_day(text)
        if self.days and first > self.days[-1]:
            raise Refusal("That is after the last day.")
        self._stretch(first, self.days[-1] if self.days else first)
        self.halves |= {first: "pm"} if half in ("pm", None) else {}

    def end_on(self, text: str) -> None:
        self._end(*self.one_day(text, is_inside=True))

    def come_back(self, text: str) -> None:
        day, half = self.one_day(text, is_inside=True)
        self._end(*((day, "am") if half == "pm" else (day - DAY, "")))

    def _end(self, last: date, half: str | None = "") -> None:
        if not self.days or last < self.days[0]:
            raise Refusal("That is before the first day." if self.days else "I need the first day.")
        self._stretch(self.days[0], last)
        self.halves |= {last: "am"} if half in ("am", None) else {}

    def _stretch(self, first: date, last: date) -> None:
        """Days that were left out stay out. A half day that is no longer at an end becomes a whole one."""
        old = self.days or [first]
        self.on(day for day in dates.between(first, last) if day in (first, last, *old) or not old[0] < day < old[-1])
        self.halves = {day: half for day, half in self.halves.items() if day in (first, last)}

    def _amount(self, text: str) -> Token:
        found = tokens.scan(text)
        if not self.days or [token.kind for token in found] != ["length"] or found[0].count.denominator != 1:
            raise Refusal("I need the exact days for that.")
        return found[0]

    def _moved(self, day: date, amount: Token, sign: int) -> date:
        if amount["unit"] != "day":
            return day + sign * int(amount.count) * (14 if amount["unit"] == "fortnight" else 7) * DAY
        return self._working_days(day + sign * DAY, int(amount.count), sign)[-1]

    def _working_days(self, since: date, count: int, sign: int = 1) -> list[date]:
        days = [since + sign * offset * DAY for offset in range(dates.MAX_DAYS)]
        if not 0 < count <= len(days := list(filter(self.asker.schedule.works_on, days))):
            raise Refusal("I need the exact days for that.")
        return days[:count]

    def last_for(self, text: str) -> None:
        amount = self._amount(text)
        self._end(dates.lasting(self.days[0], amount, self.asker.schedule.works_on))

    def lengthen(self, text: str) -> None:
        amount = self._amount(text)
        self._end(self._moved(self.days[-1], amount, 1))

    def shorten(self, text: str) -> None:
        amount = self._amount(text)
        self._end(self._moved(self.days[-1], amount, -1))

    def shift(self, text: str) -> None:
        if not (old := self.worked()):
            self.replace(text)
            return
        if [token.kind for token in tokens.scan(text)] == ["length"]:
            amount, sign = self._amount(text), -1 if _EARLIER.search(text) else 1
            new = [self._moved(day, amount, sign) for day in old]
        else:
            said = self.read(text)
            if len(said.days) == 7 and said.days[0].weekday() == 0:
                new = [day + (said.days[0] - dates.monday_of(old[0])) for day in old]
            elif len(said.days) == 1 and len(old) > 1:
                new = self._working_days(said.days[0], len(old))
            elif len(said.days) == len(old) and not (said.halves or said.unsaid_halves):
                new = list(said.days)
            else:
                self.replace(text)
                return
        self.halves = {day: self.halves[was] for was, day in zip(old, new, strict=True) if was in self.halves}
        self.on(new)


def _hours(said: When) -> Decimal | None:
    minutes = said.minutes
    if minutes is None and said.has_clock:
        if not (said.earliest and said.latest):
            raise Refusal("I count leave in days, half days or a number of hours, such as “two hours on Friday”.")
        minutes = 60 * (said.latest.hour - said.earliest.hour) + said.latest.minute - said.earliest.minute
    if minutes is not None and not 0 < minutes <= 24 * 60:
        raise Refusal("I count hours off for each day, so give the days instead.")
    return None if minutes is None else round(Decimal(minutes) / 60, 4)

"""Joins the dates in a sentence into ranges and lists."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import pairwise

from hrassist.errors import Refusal
from hrassist.text.calendar_names import WEEKDAYS
from hrassist.text.periods import DAY
from hrassist.text.when import clock, dates
from hrassist.text.when.dates import WorksOn
from hrassist.text.when.meaning import When
from hrassist.text.when.tokens import DATED, Half, Token, blanked

MAX_TERMS = 60
# "From the 28th to 2 January" starts in the month before; "7 to 3 May" is a slip.
LONGEST_OVER_A_MONTH_END = 24 * DAY

_WRITTEN = ("date", "iso", "numeric")
_TERMS = (*DATED, "number", "weekday", "weekdays", "relative")
_BEFORE_A_DAY = r"(?: ?\b(?:the|on|at|of|with|is|off|being|also|all|whole|day|either))*:?"
_LINKS = {
    "range": re.compile(rf".*(?:[-–—]|\b(?:to|until|till?|thr(?:ough|u)|and including|ending)){_BEFORE_A_DAY}"),
    "or": re.compile(rf".*(?:/|\bn?or){_BEFORE_A_DAY}"),
    "and": re.compile(rf".*(?:[&+]|\b(?:and|n|plus|as well as)){_BEFORE_A_DAY}"),
    "comma": re.compile(rf",{_BEFORE_A_DAY}"),
    "beside": re.compile(r"(?:off ?)?(?:of|on|in|\()?"),
}
_LEAD = re.compile(r"\b(between|from|starting(?: on)?|after|before|by|until|till?|through)$")
_OF = re.compile(r"\s{1,3}of\b", re.I)


@dataclass(eq=False)
class _Term:
    token: Token
    start: int
    end: int
    # The words since the term before.
    before: str = ""
    link: str = ""
    # The weekday said with a date, the week said with a weekday, and the words "the week of".
    weekday: Token | None = None
    within: "_Term | None" = None
    week_of: Token | None = None
    # The days that it names itself, without the rest of a range.
    days: list[date] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return self.token.kind

    @property
    def lead(self) -> str:
        match = _LEAD.search(self.before)
        return match[1].split()[0] if match else ""

    @property
    def is_relative_week(self) -> bool:
        return self.kind == "relative" and self.token["unit"] == "week"

    @property
    def is_any_weekday(self) -> bool:
        is_placed = self.token["step"] or self.token["after"] or self.token["later"]
        return self.kind == "weekdays" or (self.kind == "weekday" and not is_placed)


def _terms(text: str, found: Sequence[Token]) -> list[_Term]:
    plain = blanked(text, [token.span for token in found if token.kind not in _TERMS])
    # "Until the morning of 21 January" is "until 21 January".
    plain = blanked(
        plain, [of.span() for token in found if token.kind == "part" and (of := _OF.match(text, token.end))]
    )
    terms: list[_Term] = []
    for previous, token in zip((None, *found), found, strict=False):
        if token.kind not in _TERMS:
            continue
        term = _Term(token, *token.span)
        gap = text[previous.end : token.start].strip() if previous else None
        if previous and previous.kind == "weekday" and token.kind in (*_WRITTEN, "ordinal") and gap in ("", ",", "("):
            term.weekday, term.start = previous, terms.pop().start
        elif previous and previous.kind == "week_of" and gap == "":
            term.week_of = previous
        terms.append(term)
    if len(terms) > MAX_TERMS:
        raise Refusal(f"That is more than {MAX_TERMS} dates, which is as many as I take at once.")
    _link(plain, terms)
    terms = _without_stray_numbers(terms)
    _link(plain, terms)
    return terms


def _link(plain: str, terms: Sequence[_Term]) -> None:
    for index, term in enumerate(terms):
        previous = terms[index - 1] if index else None
        term.before = " ".join(plain[previous.end if previous else 0 : term.start].lower().split())[-60:]
        term.link = next((name for name, words in _LINKS.items() if previous and words.fullmatch(term.before)), "")
        if previous and term.link == "and" and previous.lead == "between":
            term.link = "range"


def _without_stray_numbers(terms: list[_Term]) -> list[_Term]:
    """A bare number is a day only in a row that has its month: "3, 4 and 5 May", "May 3-7"."""
    joins, dated = ("range", "and", "or", "comma"), set()
    for term, following in reversed(list(pairwise(terms))):
        day_first = following.kind == "date" and following.token.match.start("day") < following.token.match.start(
            "month"
        )
        is_dated = day_first or following in dated or following.kind == "ordinal"
        if term.kind == "number" and following.link in joins and is_dated:
            dated.add(term)
    for previous, term in pairwise(terms):
        month_first = previous.kind == "date" and not previous.token.text[0].isdigit()
        if term.kind == "number" and term.link in joins and (month_first or previous in dated):
            dated.add(term)
    return [term for term in terms if term.kind != "number" or term in dated]


def _place_weekdays(terms: list[_Term]) -> list[_Term]:
    """ "Monday and Tuesday next week" and "next week, on Monday" name weekdays, and not the week."""
    for index, term in enumerate(terms):
        if term.kind not in ("period", "month", "coming") and not (term.week_of or term.is_relative_week):
            continue
        row: list[_Term] = []
        if term.link in ("beside", "comma"):
            for other in reversed(terms[:index]):
                if not other.is_any_weekday or other.within:
                    break
                row.append(other)
                if not other.link:
                    break
        if not row:
            for other in terms[index + 1 :]:
                is_joined = bool(other.link) if row else other.link in ("beside", "comma", "")
                if not other.is_any_weekday or not is_joined:
                    break
                row.append(other)
        for other in row:
            other.within = term
    frames = {term.within for term in terms}
    return [term for term in terms if term not in frames]


class Reader:
    def __init__(
        self, text: str, found: Sequence[Token], now: datetime, works_on: WorksOn, anchor: Sequence[date]
    ) -> None:
        self.text, self.now, self.works_on, self.anchor = text, now, works_on, anchor
        self.today = now.date()
        self.terms = _place_weekdays(_terms(text, found))
        self.said, self.days = When(text), set[date]()
        self.parts = {token: self._beside(token) for token in found if token.kind in ("part", "half")}

    def read(self) -> When:
        for index, term in enumerate(self.terms):
            self._add(index, term)
        if len(self.days) > dates.MAX_DAYS:
            raise dates.too_long()
        self._apply_halves()
        self.said.days = tuple(sorted(self.days))
        self.said.is_weekly = bool(self.terms) and all(term.is_any_weekday and not term.within for term in self.terms)
        return self.said

    def _add(self, index: int, term: _Term) -> None:
        previous = self.terms[index - 1] if index else None
        term.days = self._days_of(index)
        if not term.days:
            return
        self.said.use((term.start, term.end), *([term.week_of.span] if term.week_of else []))
        if term.within:
            self.said.use(*(token.span for token in (term.within.token, term.within.week_of) if token))
        is_some = term.token["edge"] not in ("", "rest", "rest of") or (
            term.kind == "month" and not term.token["whole"]
        )
        if previous and previous.days and term.link == "range":
            first, last = previous.days[0], term.days[-1]
            if last < first:
                raise Refusal(f"That ends on {dates.spelled(last)}, before it starts on {dates.spelled(first)}.")
            self.days = self.days - set(previous.days) | set(dates.between(first, last))
            is_some = is_some and not term.token["edge"].startswith("end")
        elif set(term.days) != self.days:  # Else it only repeats them: "3 May, starting that day".
            if self.days and not term.link:
                raise Refusal("I could not tell how those dates belong together.")
            self.days.update(self._open_ended(index, term))
        self.said.is_window |= is_some or term.link == "or" or "few" in term.token.text

    def _open_ended(self, index: int, term: _Term) -> list[date]:
        """The days of a range with one stated end: "until", "before", "after" or "from" a day."""
        following = self.terms[index + 1 : index + 2]
        if following and following[0].link == "range":
            return term.days
        first, last = term.days[0], term.days[-1]
        opening, closing = self._frame(term.within) if term.within else (self.today, None)
        opening = max(opening, self.today)
        if term.lead in ("until", "till", "til", "through", "by", "before"):
            self.said.is_window |= term.lead in ("by", "before")
            return dates.between(opening, first - DAY if term.lead == "before" else last) or [first - DAY]
        if term.lead == "after" or (term.lead in ("from", "starting") and first == last):
            first = last + DAY if term.lead == "after" else first
            self.said.is_window |= closing is None
            return dates.between(first, closing or first + 6 * DAY)
        return term.days

    def _frame(self, term: _Term) -> tuple[date, date]:
        token = term.token
        if token.kind == "period":
            return dates.period(token, self.now, self.works_on)
        if token.kind == "relative":
            anchor = self.anchor if token["side"] in ("first", "last", "final") else sorted(self.days)
            return dates.relative(token, anchor or self.anchor, self.works_on)
        if token.kind == "month":
            return dates.month(token, self.today)
        if token.kind == "coming":
            return self.today + DAY, dates.lasting(self.today + DAY, token.count, token["unit"], self.works_on)
        monday = dates.monday_of(self._alone(token) + DAY)  # The week of a Sunday is the one that follows it.
        return monday, monday + 6 * DAY

    def _days_of(self, index: int) -> list[date]:
        term = self.terms[index]
        token = term.token
        if term.within:
            first, last = self._frame(term.within)
            days = [day for day in dates.between(first, last) if day.weekday() == dates.weekday_of(token)]
            # "A Friday in March" is one of several, and which is not said.
            self.said.is_window |= len(days) > 1 and token.kind == "weekday"
            return days
        if token.kind == "weekdays":
            return []
        if token.kind == "nth":
            return dates.between(*dates.nth(token, self.today, self.works_on))
        if token.kind == "period" or token["edge"]:
            return dates.between(*dates.narrowed(token, self._frame(term), self.today))
        if token.kind in ("month", "coming", "relative") or term.week_of:
            return dates.between(*self._frame(term))
        day = self._day_of(index)
        if term.weekday and dates.weekday_of(term.weekday) != day.weekday():
            said = WEEKDAYS[dates.weekday_of(term.weekday)]
            raise Refusal(f"That date is {dates.spelled(day)}, not a {said}, so please say which you mean.")
        return [day]

    def _alone(self, token: Token) -> date:
        if token.kind in _WRITTEN:
            return dates.written(token, self.today)
        if token.kind in ("ordinal", "number"):
            return dates.ordinal(token, self.today)
        readers = {"weekday": dates.weekday, "near": dates.near, "ahead": dates.ahead, "feast": dates.feast}
        return readers[token.kind](token, self.today)

    def _day_of(self, index: int) -> date:
        """The day that a term means. A missing month, year or week is taken from its neighbours."""
        term, previous = self.terms[index], self.terms[index - 1] if index else None
        token, is_range = term.token, term.link == "range"
        since = previous.days[0] if previous and previous.days and term.link else None
        if token.kind in ("ordinal", "number") and not token["step"]:
            if day := self._by_the_month_that_follows(index):
                return day
            return dates.ordinal(token, since or self.today)
        if token.kind in _WRITTEN:
            return self._written(index, since if is_range else None)
        if since and previous and term.is_any_weekday:
            day = dates.on_or_after(since + DAY, dates.weekday_of(token))
            # "Friday and Monday" is a long weekend, but "Friday or Thursday" is one week.
            is_far = not is_range and day - since > 4 * DAY
            return day - dates.WEEK if is_far and day - dates.WEEK > self.today else day
        return self._alone(token)

    def _written(self, index: int, since: date | None) -> date:
        token, following = self.terms[index].token, self.terms[index + 1 : index + 2]
        day = dates.written(token, self.today)
        if token["year"] or token["year_step"]:
            return day
        if following and following[0].link and following[0].kind in _WRITTEN and following[0].token["year"]:
            return dates.written(token, self.today, dates.written(following[0].token, self.today) - 364 * DAY)
        # Only a range that would otherwise run backwards by months goes into the next year.
        return dates.written(token, self.today, since) if since and since - day > dates.RECENT else day

    def _by_the_month_that_follows(self, index: int) -> date | None:
        following = self.terms[index + 1 : index + 2]
        if not following or following[0].link not in ("range", "and", "or", "comma"):
            return None
        if index and self.terms[index].link == "range" and self.terms[index - 1].kind == "date":
            return None
        other, number = following[0], int(self.terms[index].token["day"])
        if other.kind == "date" or (other.kind == "ordinal" and other.token["step"]):
            later: date | None = self._alone(other.token)
        else:
            later = self._by_the_month_that_follows(index + 1) if other.kind in ("ordinal", "number") else None
        if later is None:
            return None
        day = dates.in_month(number, later, -(number > later.day))
        return dates.in_month(number, later) if later - day > LONGEST_OVER_A_MONTH_END and number > later.day else day

    def _beside(self, token: Token) -> _Term | None:
        """The term that "morning" or "half a day" is said of."""
        for term in self.terms:
            if term.end <= token.start and self.text[term.end : token.start].strip(" (,").lower() in ("", "off", "for"):
                return term
        for term in self.terms:
            gap = self.text[token.end : term.start].strip().lower()
            if token.end <= term.start and gap in ("", "of", "on", "off", "off on"):
                return term
        return None

    def _apply_halves(self) -> None:
        halves = self.said.halves
        for token, term in sorted(self.parts.items(), key=lambda item: item[0].kind):
            days = term.days if term and not token["plural"] else sorted(self.days)
            if token.kind == "half":
                self.said.use(token.span)
                self.said.is_half_day = True
                halves |= dict.fromkeys(days)
            elif (part := clock.part_of(token)) != "evening":
                half: Half = "am" if part == "morning" else "pm"
                for day in days if term else [day for day in halves if not halves[day]] or days:
                    if halves.pop(day, None) in (None, half):  # Both halves make a whole day.
                        halves[day] = half
        self._drop_whole_days()

    def _drop_whole_days(self) -> None:
        """ "From Monday morning to Friday afternoon" has no half days."""
        for previous, term in pairwise(self.terms):
            if term.link == "range" and previous.days and term.days:
                for day, whole in ((previous.days[0], "am"), (term.days[-1], "pm")):
                    if self.said.halves.get(day) == whole and not any(token["plural"] for token in self.parts):
                        del self.said.halves[day]

"""The reader's spans about time, made ready for the grammar of dates, and whatever they leave unused."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

from django.utils import timezone

from agents.core.understanding import Span
from agents.reasoners.planning import reading
from agents.tools.base import Request
from agents.tools.markup import join
from hrassist.errors import Refusal
from hrassist.schedule.worktime.schedules import zone_of
from hrassist.text import calendar_names, periods, when
from hrassist.text.when import tokens

DAYS = ("when", "old", "except", "half", "back", "new_start", "new_end")
AMOUNTS = ("length", "longer", "shorter", "shift")
# Below these odds, a span is not relied on. One that takes a date or time out of the request needs more.
SURE, SURE_TO_LEAVE_OUT = 0.5, 0.7
# The words that add to what a card holds.
ADDS = re.compile(r"^\W*(?:and|plus)\b(?! (?:make|move|change))|\b(?:also|add|too|as well|include)\b", re.I)

# These change what a date means, whether or not the reader took them in.
_LEAD = re.compile(r"\b(?:not )?(?:(?:between|from|starting|after|before|by|until|till?|through|at) )?$", re.I)
_DANGLING = re.compile(r" (?:until|till?|thr(?:ough|u)|week|after|before)\b(?! {2}| the {2}| all)", re.I)
# Of the words between two spans, those that lead up to the second.
_LINK = re.compile(rf"(?:\b(?:{when.JOINING}|not)\b|\W){{0,30}}$", re.I)
_SHORT: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\b(\d\d?)\.(\d\d?)\.(?!\d)": lambda day: f"{day[1]} {calendar_names.MONTHS.get(int(day[2]), day[2])} ",
    r"\b(\d\d?)h(\d\d)?\b": lambda hour: f"{hour[1]}:{hour[2] or '00'}",
    r"\bwk\b": "week",
    r"(?<=\d)ish\b": "",
    r"(?<=[a-z])['’]s\b(?! (?:eve|day))": "",
}
_ENDING = re.compile(r"\b(?:last day|ends?|finish\w*)\b", re.I)
_EARLIER = re.compile(r"\b(?:earlier|sooner|before|previous|prepone|advance|bring|brought|pull)\b", re.I)
_LATER = re.compile(r"\b(?:later|after)\b", re.I)


@dataclass(frozen=True)
class Marked:
    text: str
    spans: list[Span]

    @classmethod
    def of(cls, request: Request) -> "Marked":
        """A span that holds a part of a date is widened to all of it."""
        text, spans = request.text, [span.model_copy() for span in request.understood.spans]
        for token in tokens.scan(text):
            touched = [span for span in spans if span.start < token.end and token.start < span.end]
            roles = {span.role for span in touched}
            # "2pm to 4" can have two roles, and so can "two weeks from today" unless there is another length.
            is_ahead = token.kind == "ahead" and "from" in token.text
            has_length = any(span.role == "length" and span not in touched for span in spans)
            is_one = len(roles) == 1 or not (token.kind == "hours" or (is_ahead and not has_length))
            if roles and roles <= {*DAYS, *AMOUNTS, "aside"} and is_one and not (token["weekday"] and token["side"]):
                fitting = [span for span in touched if (span.role in AMOUNTS) == (token.kind in ("length", "minutes"))]
                best = max(fitting or touched, key=lambda span: span.odds * len(span.words))
                best.start, best.end = min(touched[0].start, token.start), max(touched[-1].end, token.end)
                spans = [span for span in spans if span is best or span not in touched]
        for span in spans:
            span.words = text[span.start : span.end]
            # "To 45 minutes" is the new length, where "by 45 minutes" is a change.
            if span.role in ("longer", "shorter") and text[: span.start].lower().endswith(" to "):
                span.role = "length"
        return cls(text, spans)

    def has(self, *roles: str) -> bool:
        return any(span.role in roles for span in self.spans)

    def each(self, *roles: str) -> list[str]:
        return [span.words for span in self.spans if span.role in roles]

    def rest(self) -> str:
        return tokens.blanked(self.text, [(span.start, span.end) for span in self.spans])

    def days(self, *roles: str, with_lead: bool = False) -> str:
        """The spans with these roles, and the words that join them. Other words between them become "…"."""
        chosen, rest = [span for span in self.spans if span.role in roles], self.rest()
        if not chosen:
            return ""
        lead = _LEAD.search(rest, max(chosen[0].start - 30, 0), chosen[0].start) if with_lead else None
        pieces = [lead[0] if lead else "", plain(chosen[0].words)]
        for one, other in pairwise(chosen):
            gap = _ENDING.sub("ending", " ".join(rest[one.end : other.start].split()))
            link = _LINK.search(gap)
            pieces += ["…" * bool(link and link.start()), link[0] if link else "", plain(other.words)]
        return " ".join(" ".join(pieces).split())

    def left_out(self) -> str:
        """The days or times that are not wanted, in the singular and without their "not"."""
        text = re.sub(r"\bn?or\b", "and", self.days("except"), flags=re.I)
        return re.sub(r"\b(?:not|except) |(?<=day)s\b", "", text, flags=re.I)

    def anchor(self, read: Callable[[str], when.When]) -> tuple[date, ...]:
        """The days of the background date that was said last before the wanted ones, for "the day after"."""
        first = next((span.start for span in self.spans if span.role in (*DAYS, "shift")), 0)
        for span in reversed(self.spans):
            with suppress(Refusal):
                if span.role == "aside" and span.start < first and (days := read(plain(span.words)).days):
                    return days
        return ()

    def unused(self, *roles: str) -> list[tuple[str, str]]:
        """Each date or number, with its kind of token, that no sure span with these roles uses or sets aside."""
        used = [span for span in self.spans if span.role in (*roles, "aside")]
        used = [span for span in used if span.odds >= (SURE_TO_LEAVE_OUT if span.role in ("aside", "except") else SURE)]
        rest = tokens.blanked(self.text, [(span.start, span.end) for span in used])
        # "The first day" and "that day" name no day of their own.
        found = [token for token in tokens.scan(rest) if token["side"] not in ("first", "last", "final", "that")]
        dangling = [_DANGLING.match(rest, span.end) for span in used if span.role == "when"]
        left = [(token.text, token.kind) for token in found if token.kind != "ignored"]
        return left + [(word[0].strip(), "word") for word in dangling if word]

    def is_amount(self, role: str) -> bool:
        """Whether these spans say by how much, as in "a day later", and name no day."""
        found = tokens.scan(plain(" ".join(self.each(role))))
        kinds = {"weekday" if token["weekday"] or token["side"] == "that" else token.kind for token in found}
        return kinds <= {"length", "minutes", "number", "clock", "relative"} if role == "shift" else kinds == {"length"}

    def direction(self, role: str = "shift") -> int:
        """Of an amount: 1 for later, and -1 for earlier."""
        for text in (" ".join(self.each(role)), self.text):
            if _LATER.search(text) or _EARLIER.search(text):
                return 1 if _LATER.search(text) else -1
        if re.search(r"\b(?:forward|up)\b", self.text, re.I):
            raise Refusal("I could not tell whether that is earlier or later.")
        return 1


def plain(words: str) -> str:
    for short, full in _SHORT.items():
        words = re.sub(short, full, words, flags=re.I)
    return words


def not_understood(unread: Iterable[str]) -> Refusal:
    return Refusal(f"I could not work out {join([f'“{text[:24]}”' for text in list(dict.fromkeys(unread))[:3]])}.")


def previous(request: Request) -> Request:
    """The message that this one follows up on, read again."""
    text, *before = request.earlier.get("asked") or [""]
    return Request(request.viewer, text, reading.understand(text, " ".join(before)))


def now_for(request: Request) -> datetime:
    employee = request.viewer.employee
    return timezone.localtime(timezone=zone_of(employee) if employee else None)


def period(request: Request, role: str = "when") -> tuple[date, date] | None:
    """The first and last day that a question is about, if it says. Raises Refusal if they cannot be read."""
    marked, now = Marked.of(request), now_for(request)
    if not marked.has(role):
        if dated := [text for text, kind in marked.unused("person", "is", "topic") if kind != "number"]:
            raise not_understood(dated)
        return None
    try:
        said = when.read(marked.days(role), now, anchor=[now.date()])
        if said.days and not said.unread:
            return said.days[0], said.days[-1]
    except Refusal:
        if any(token.kind in ("date", "numeric", "iso") for token in tokens.scan(" ".join(marked.each(role)))):
            raise
    words = plain(" ".join(marked.each(role)))
    if len(found := periods.find(f"in {words}", now.date(), prefer="future")) != 1:
        raise not_understood([words])
    return found[0].first, found[0].last

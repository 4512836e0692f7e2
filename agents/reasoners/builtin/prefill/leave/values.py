"""From the reader's spans to the leave card's days. Words that cannot all be used leave their field empty."""

import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from datetime import date

from agents.reasoners.builtin.prefill.leave.draft import Draft
from agents.reasoners.builtin.prefill.marked import ADDS, AMOUNTS, DAYS, Marked, not_understood, plain
from hrassist.errors import Refusal
from hrassist.schedule.leave.periods import Period
from hrassist.schedule.worktime.schedules import Schedule
from hrassist.text import calendar_names
from hrassist.text.when import lengths, tokens
from hrassist.text.when.lengths import Length

_NOON = re.compile(
    r"\b(?:(?P<lead>from|after|post|until|till?|before|at) )?"
    r"(?:noon|midday|lunch ?time|lunch|(?:12(?::00)?|1) ?pm)\b(?P<on> on(?= \w))?",
    re.I,
)
_AM_OR_PM = re.compile(r"(?<!\d )\b(?:(?P<am>am)|pm)\b", re.I)
_HALF = re.compile(r"(?<!first )(?<!second )\bhalf\b(?:[- ](?:an? )?days?\b)?", re.I)
_BARE_DAY = re.compile(r"(?:(?:from|until|till?|the) ){0,2}\d\d?(?: ?(?:-|to|and) ?\d\d?)?", re.I)
_AFTER_WEEKDAY = re.compile(rf"\b{calendar_names.WEEKDAY} \d\d?\b(?![:./])", re.I)
_FROM = re.compile(r"^(?:from|starting|beginning)(?: on| from)? ", re.I)
_UNTIL = re.compile(r"^(?:up )?(?:until|till?|through(?: to)?|to) ", re.I)
_START = re.compile(r"\b(?:start|begin|commenc)", re.I)
_WORKED = re.compile(r"\b(?:work\w*|in(?! the))\b", re.I)
_EXACTLY = re.compile(r"\b(?:just|only|all|whole)\b", re.I)


def fill(said: Marked, card: Period, schedule: Schedule, *, moves: bool = False) -> tuple[Period, str]:
    """The card's days as the words change them, and the reason for any field that is left empty.

    With `moves`, one new day is where all of the leave goes.
    """
    spans = [
        span.model_copy(update={"words": _for_leave(span.words)}) if span.role in DAYS else span for span in said.spans
    ]
    said, draft = replace(said, spans=spans), Draft.of(card, schedule)
    draft.anchor = said.anchor(draft.read)
    roles = [role for role in (*DAYS, *AMOUNTS) if role != "old" or draft.days]
    unused = said.unused(*roles)
    if not unused and not said.has(*roles):
        return card, ""
    steps: list[tuple[str, Callable[[], None], str]] = [
        ("shift", lambda: _shift(draft, said), "start"),
        ("when", lambda: _when(draft, said, moves), "start"),
        ("new_start", lambda: _edge(draft, said, "new_start"), "start"),
        ("new_end", lambda: _edge(draft, said, "new_end"), "end"),
        ("back", lambda: draft.come_back(_day(said, "back")), "end"),
        ("length", lambda: _last_for(draft, said), "end"),
        ("longer", lambda: _resize(draft, said, "longer"), "end"),
        ("shorter", lambda: _resize(draft, said, "shorter"), "end"),
        (
            "except",
            lambda: draft.leave_out(said.left_out(), may_be_gone=bool(card.start) and said.has("when")),
            "start",
        ),
        ("half", lambda: _halve(draft, said), "half"),
    ]
    doubtful = "start"
    try:
        for role, apply, field in steps:
            if said.has(role):
                doubtful = field
                apply()
        for text, kind in unused:
            doubtful = {"length": "end", "number": "end", "half": "half", "part": "half"}.get(kind, "start")
            _check(draft, text, kind)
        doubtful = "start"
        return draft.period(), ""
    except Refusal as refusal:
        if doubtful == "start" or not draft.days:
            return Period(), str(refusal)
        draft.is_open = draft.is_open or doubtful == "end"
        draft.halves = {day: half for day, half in draft.halves.items() if day == draft.days[0]}
        parts = {"start_part": None, "end_part": None} if doubtful == "half" else {}
        return draft.period().model_copy(update=parts), str(refusal)


def _for_leave(words: str) -> str:
    """In leave, noon, "am" and "half" speak of half a day, and a bare number is a day of the month."""

    def half(noon: re.Match[str]) -> str:
        lead = (noon["lead"] or "at").lower()
        part = "half day" if lead == "at" else "afternoon" if lead in ("from", "after", "post") else "morning"
        is_before_day = bool(tokens.scan(words[noon.end() :][:24])) and noon["on"]
        return f"{lead} {part} on" if is_before_day and lead != "at" else part + (noon["on"] or "")

    words = _HALF.sub("half day", words) if "and a half" not in words else words
    words = _NOON.sub(half, words) if not any(token.kind == "hours" for token in tokens.scan(words)) else words
    words = _AM_OR_PM.sub(lambda match: "morning" if match["am"] else "afternoon", words)
    return f"{words}th" if _BARE_DAY.fullmatch(words) else _AFTER_WEEKDAY.sub(r"\g<0>th", words)


def _day(said: Marked, role: str) -> str:
    return _FROM.sub("", _UNTIL.sub("", said.days(role)))


def _length(said: Marked, role: str) -> Length:
    length = lengths.read(" ".join(said.each(role)))
    if not length.unit and not re.search(r"\bdays?\b", said.text, re.I):
        raise not_understood(said.each(role))
    return Length(length.size, length.unit or "day")


def _shift(draft: Draft, said: Marked) -> None:
    if not said.is_amount("shift"):
        draft.move(said.days("shift"))
    else:
        draft.shift(_length(said, "shift"), said.direction())


def _resize(draft: Draft, said: Marked, role: str) -> None:
    length, sign = _length(said, role), 1 if role == "longer" else -1
    if _START.search(said.rest()) or re.search("first" if sign < 0 else "before|earlier", said.text, re.I):
        draft.start_on(draft.moved((draft.worked() or [date.min])[0], length, -sign).isoformat())
    else:
        draft.resize(length, sign)


def _edge(draft: Draft, said: Marked, role: str) -> None:
    is_start = role == "new_start"
    if said.is_amount(role):
        day = (draft.worked() or [date.min])[0 if is_start else -1]
        text = draft.moved(day, _length(said, role), said.direction(role)).isoformat()
    else:
        text = _day(said, role)
    (draft.start_on if is_start else draft.end_on)(text)


def _when(draft: Draft, said: Marked, moves: bool) -> None:
    text = said.days("when", with_lead=True)
    bare = _day(said, "when")
    named = [token for token in tokens.scan(text) if token.kind not in ("part", "half", "ignored", "week_of")]
    is_one = len(named) == 1 or ([token.kind for token in named[:1]] == ["weekday"] and _is_one_day(draft, bare))
    has_end = said.has("new_end", "back", "length")
    at = next(span.start for span in said.spans if span.role == "when")
    if is_one and (_FROM.match(text) or (not has_end and _START.search(said.rest()[max(at - 30, 0) : at]))):
        draft.start_on(bare)
    elif is_one and draft.days and (_UNTIL.match(text) or (draft.is_open and not has_end)):
        draft.end_on(bare)
    elif draft.days and ADDS.search(said.text):
        draft.add(text)
    elif not draft.days or has_end or _EXACTLY.search(said.text) or not is_one:
        draft.replace(text)
    elif moves or len(draft.worked()) == 1 or not _is_one_day(draft, bare):
        draft.move(text)
    else:  # One day, in place of several, may be all of it or where it starts.
        draft.replace(text)
        draft.is_open = True


def _is_one_day(draft: Draft, text: str) -> bool:
    return len(draft.read(text).days) == 1


def _last_for(draft: Draft, said: Marked) -> None:
    length = _length(said, "length")
    is_stated = said.has("new_end", "back") or (said.has("when") and len(draft.worked()) > 1)
    if is_stated and length.unit != "minute":
        _check_length(draft, length, said.each("length")[0], has_halves_to_come=said.has("half", "except"))
    else:
        draft.last_for(length)


def _check_length(draft: Draft, length: Length, text: str, *, has_halves_to_come: bool = False) -> None:
    """A length that is said beside both ends must agree with them."""
    other = deepcopy(draft, {id(draft.schedule): draft.schedule})
    other.last_for(length)
    is_near = has_halves_to_come and abs(other.count() - draft.count()) <= 1
    if not is_near and other.worked() != draft.worked() and length != (len(draft.days), "day"):
        raise Refusal(f"“{text[:24]}” does not match those days.")


def _halve(draft: Draft, said: Marked) -> None:
    stated = {day: half for day, half in draft.halves.items() if half and said.has("when")}
    for span in (span for span in said.spans if span.role == "half"):
        # "Working the morning" names the half that is not off.
        is_worked = _WORKED.search(said.text, max(span.start - len("working "), 0), span.end)
        draft.halve(re.sub("morning|afternoon", "half day", span.words) if is_worked else plain(span.words))
    if not stated.items() <= draft.halves.items():
        raise Refusal("I could not tell which half of that day you are off.")


def _check(draft: Draft, text: str, kind: str) -> None:
    """What the reader left unmarked does no harm if it only repeats what the card says."""
    if kind == "length" and draft.days and not draft.is_open:
        _check_length(draft, lengths.read(text), text)
    elif kind != "length" or draft.days:
        raise not_understood([text])

"""From the reader's spans to the leave card's days. Words that cannot all be used leave their field empty."""

import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from datetime import date

from agents.core.understanding import Span
from agents.reasoners.builtin.prefill.leave.draft import FIRST_OR_LAST, WHOLE, Draft
from agents.reasoners.builtin.prefill.marked import AMOUNTS, DAYS, Marked, not_understood, plain
from hrassist.errors import Refusal
from hrassist.schedule.leave.periods import Period
from hrassist.schedule.worktime.schedules import Schedule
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
_FROM = re.compile(r"(?:from|starting|beginning)(?: on| from)? ", re.I)
_UNTIL = re.compile(r"(?:until|till?|through|to) ", re.I)
_START = re.compile(r"\b(?:start|begin|commenc)", re.I)
_ONE_END = re.compile(r"\b(?:start|begin|finish|end|return|come)", re.I)
# The words that add to a list of dates, and those that narrow it.
_ADDS = re.compile(r"^\W*(?:and|plus)\b(?! (?:make|move|change))|\b(?:also|add|too|as well|include)\b", re.I)
_EXACTLY = re.compile(r"\b(?:just|only|all|whole)\b", re.I)


def fill(said: Marked, card: Period, schedule: Schedule, *, moves: bool = False) -> tuple[Period, str]:
    """The card's days as the words change them, and the reason for any field that is left empty.

    With `moves`, one new day is where all of the leave goes.
    """
    said, draft = _prepared(said), Draft.of(card, schedule)
    roles = [role for role in (*DAYS, *AMOUNTS) if role != "old" or draft.days]
    unused = said.unused(*roles)
    if draft.halves and not said.has(*roles) and (whole := WHOLE.search(said.text)):
        unused = [(whole[0], "half")]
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
        ("except", lambda: draft.leave_out(said.days("except")), "start"),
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


def fill_part(said: Marked, card: Period, named: set[date], schedule: Schedule) -> tuple[Period, str]:
    """As `fill`, for leave that is booked. A move of only the `named` days leaves the others where they are."""
    whole = Draft.of(card, schedule)
    kept = [day for day in whole.worked() if day not in named]
    if not (named and kept and len(named) >= _count_of_new_days(said, whole)):
        return fill(said, card, schedule, moves=True)
    part = Draft(schedule, [day for day in whole.days if day in named], dict(whole.halves), whole.hours)
    moved, doubt = fill(said, part.period(), schedule, moves=True)
    if not moved.days():
        return moved, doubt
    whole.on([*kept, *moved.days()])
    whole.halves |= Draft.of(moved, schedule).halves
    try:
        return whole.period(), ""
    except Refusal as refusal:
        return Period(), str(refusal)


def _count_of_new_days(said: Marked, draft: Draft) -> float:
    try:
        return len(draft.read(said.days("when")).days) or float("inf")
    except Refusal:
        return float("inf")


def _prepared(said: Marked) -> Marked:
    """A half that leads up to its day is part of it, and a length inside the days stands by itself."""
    spans: list[Span] = []
    for span in said.spans:
        words = _with_halves(span.words) if span.role in DAYS else span.words
        span = span.model_copy(update={"words": words})
        last = spans[-1] if spans else None
        gap = said.text[last.end : span.start].strip() if last else ""
        is_led = last is not None and last.role == "half" and gap in ("of", "on", "") and span.role in DAYS
        if is_led and gap and any(other.role == "when" for other in spans):
            span.role = "half"
        if last and is_led and span.role in ("half", "when", "new_start", "new_end", "back"):
            spans.pop()
            span = span.model_copy(update={"start": last.start, "words": f"{last.words} {gap} {words}"})
        inner = [token for token in tokens.scan(span.words) if token.kind == "length"] if span.role == "when" else []
        if len(inner) == 1 and not span.words[inner[0].end :].startswith(" on "):
            spans.append(span.model_copy(update={"role": "length", "words": inner[0].text}))
            span.words = re.sub(r"\bfor\s*$", "", tokens.blanked(span.words, [inner[0].span])).strip()
        spans += [span] if span.words else []
    return replace(said, spans=spans)


def _with_halves(words: str) -> str:
    """Noon, "am" and "half" in the words that the grammar has for halves of a day."""

    def half(noon: re.Match[str]) -> str:
        lead = (noon["lead"] or "at").lower()
        part = "half day" if lead == "at" else "afternoon" if lead in ("from", "after", "post") else "morning"
        is_before_day = bool(tokens.scan(words[noon.end() :][:24])) and noon["on"]
        return f"{lead} {part} on" if is_before_day and lead != "at" else part + (noon["on"] or "")

    words = _HALF.sub("half day", words) if "and a half" not in words else words
    words = _NOON.sub(half, words) if not any(token.kind == "hours" for token in tokens.scan(words)) else words
    words = _AM_OR_PM.sub(lambda match: "morning" if match["am"] else "afternoon", words)
    return f"{words}th" if _BARE_DAY.fullmatch(words) else words


def _day(said: Marked, role: str) -> str:
    text = said.days(role)
    return _FROM.sub("", _UNTIL.sub("", text, count=1), count=1)


def _length(said: Marked, role: str) -> Length:
    spans = [span for span in said.spans if span.role == role]
    length = lengths.read(" ".join(span.words for span in spans))
    if not length.unit and not re.search(r"\bdays?\b", said.text, re.I):
        raise not_understood(said.each(role))
    return Length(length.size, length.unit or "day")


def _shift(draft: Draft, said: Marked) -> None:
    if not said.is_amount("shift"):
        draft.move(said.days("shift"))
    elif len(draft.worked()) > 1 and _ONE_END.search(said.rest()):
        raise Refusal("I could not tell whether all of the leave moves, or one end of it.")
    else:
        draft.shift(_length(said, "shift"), said.direction())


def _resize(draft: Draft, said: Marked, role: str) -> None:
    length, sign = _length(said, role), 1 if role == "longer" else -1
    if _START.search(said.rest()):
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
    elif draft.days and _ADDS.search(said.text):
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
    for span in (span for span in said.spans if span.role == "half"):
        # The reader may leave "the last day" out of its span.
        words = " ".join([span.words, *FIRST_OR_LAST.findall(said.rest())[:1]])
        # "Working the morning" names the half that is not off.
        is_worked = re.search(r"\b(?:work\w*|in(?! the))\b", words, re.I)
        draft.halve(re.sub("morning|afternoon", "half day", words) if is_worked else plain(words))


def _check(draft: Draft, text: str, kind: str) -> None:
    """What the reader left unmarked does no harm if it only repeats what the card says."""
    if kind == "length" and draft.days and not draft.is_open:
        _check_length(draft, lengths.read(text), text)
    elif kind == "half":
        draft.halve(text)
    elif kind != "length" or draft.days:
        raise not_understood([text])

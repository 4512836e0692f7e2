"""Times of day and lengths of time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import time

from hrassist.errors import Refusal
from hrassist.text import numbers
from hrassist.text.when.tokens import Half, Span, Token

NOON, EVENING = time(12), time(17)
LUNCH_ENDS = time(13)
# Nobody who says "at 3" at work means the night.
LAST_AFTERNOON_HOUR = 7

_WINDOWS = {"morning": (None, NOON), "afternoon": (NOON, None), "evening": (EVENING, None)}
_PARTS = dict.fromkeys(("am", "first half", "first thing"), "morning")
_PARTS |= dict.fromkeys(("pm", "second half", "arvo"), "afternoon")
_NOT = re.compile(r"\b(?:not|except)\s{1,3}$", re.I)
_DIGITS = re.compile(r"(\d+)(?:[:.](\d\d))?")
_MERIDIEM = re.compile(r"(?<=[\d ])([ap])\.?m")


@dataclass
class Times:
    part: Half | None = None
    earliest: time | None = None
    latest: time | None = None
    at: time | None = None
    has_clock: bool = False
    minutes: int | None = None
    spans: list[Span] = field(default_factory=list)


def part_of(text: str, token: Token) -> str:
    """The part of the day that is wanted: "not in the morning" is the afternoon."""
    part = _PARTS.get(token["part"], token["part"])
    if _NOT.search(text, max(token.start - 16, 0), token.start):
        return "afternoon" if part == "morning" else "morning"
    return part


def read(text: str, found: Sequence[Token]) -> Times:
    """A second length or starting time is left unread, since only one can be meant."""
    times = Times(spans=[token.span for token in found if token.kind == "part"])
    parts = {part_of(text, token) for token in found if token.kind == "part"}
    part = parts.pop() if len(parts) == 1 else ""
    if part:
        times.earliest, times.latest = _WINDOWS[part]
        times.part = "am" if part == "morning" else "pm" if part == "afternoon" else None
    for token in found:
        if token.kind == "minutes" and times.minutes is None:
            times.minutes = minutes_of(token)
        elif token.kind == "hours" and not times.has_clock:
            times.earliest, times.latest = _between(token, part)
            times.has_clock = True
        elif (
            token.kind == "clock" and times.at is None and not _NOT.search(text, max(token.start - 16, 0), token.start)
        ):
            _apply(times, token["lead"], token["one"], part)
        else:
            continue
        times.spans.append(token.span)
    return times


def minutes_of(token: Token) -> int:
    if not token["count"]:
        words = token.text.lower()
        return 30 if "half" in words else 45 if "three" in words else 15
    if token["unit"]:
        return round(token.count)
    return round(token.count * 60) + 30 * bool(token["half"]) + int(token["more"] or token["close"] or 0)


def _apply(times: Times, lead: str, words: str, part: str) -> None:
    times.has_clock = True
    is_start = lead.endswith(("after", "later than", "from")) != lead.startswith("no")
    moment = LUNCH_ENDS if words.startswith("lunch") and lead == "after" else _time(words, part)
    if lead in ("", "at", "around"):
        times.at = moment
    elif is_start:
        times.earliest = moment
    else:
        times.latest = moment


def _between(token: Token, part: str) -> tuple[time, time]:
    first, last = _time(token["one"], part), _time(token["other"], part)
    if first >= last and first.hour > 12 and not _MERIDIEM.search(token["one"]):  # "7 to 9am"
        first = _time(token["one"], "morning")
    if first >= last and not _MERIDIEM.search(token["other"]):  # "9 to 8"
        last = _time(token["other"], "evening")
    if first >= last:
        raise Refusal(f"“{token.text}” ends before it starts.")
    return first, last


def _time(words: str, part: str) -> time:
    if words.startswith(("noon", "midday", "lunch")):
        return NOON
    digits = _DIGITS.search(words)
    hour = int(digits[1]) if digits else int(numbers.value_of(words))
    minute = int(digits[2] or 0) if digits else 0
    meridiem = _MERIDIEM.search(words)
    if hour > (12 if meridiem and meridiem[1] == "a" else 23) or minute > 59:
        raise Refusal(f"There is no such time as {words}.")
    if meridiem:
        hour = hour % 12 + 12 * (meridiem[1] == "p")
    elif 1 <= hour < 12 and not words.startswith("0") and part != "morning":
        hour += 12 * (hour <= LAST_AFTERNOON_HOUR or part == "evening")
    minute += 30 if "half past" in words else 15 if "quarter past" in words else -15 if "quarter to" in words else 0
    return time(*divmod((hour * 60 + minute) % (24 * 60), 60))

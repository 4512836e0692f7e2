"""Times of day and lengths of time."""

import re
from collections.abc import Sequence
from datetime import time

from hrassist.errors import Refusal
from hrassist.text import numbers
from hrassist.text.when.meaning import When
from hrassist.text.when.tokens import Token

NOON, EVENING = time(12), time(17)
LUNCH_ENDS = time(13)
# The first hour that is in the morning, by the part of the day that was named. At work, "at 3" is never the night.
MORNING_FROM = {"": 8, "morning": 0, "afternoon": 8, "evening": 12}

_WINDOWS = {"morning": (None, NOON), "afternoon": (NOON, None), "evening": (EVENING, None)}
_PARTS = dict.fromkeys(("am", "first half", "first thing"), "morning")
_PARTS |= dict.fromkeys(("pm", "second half", "arvo"), "afternoon")
_DIGITS = re.compile(r"(\d+)(?:[:.h](\d\d))?")
_MERIDIEM = re.compile(r"(?<=[\d ])([ap])\.?m")


def part_of(token: Token) -> str:
    return _PARTS.get(token["part"], token["part"])


def read(found: Sequence[Token], times: When) -> None:
    """A second length or starting time is left unread, since only one can be meant."""
    times.use(*(token.span for token in found if token.kind == "part"))
    parts = {part_of(token) for token in found if token.kind == "part"}
    part = parts.pop() if len(parts) == 1 else ""
    if part:
        times.earliest, times.latest = _WINDOWS[part]
        times.part = "am" if part == "morning" else "pm" if part == "afternoon" else None
    for token in found:
        if token.kind == "minutes" and times.minutes is None:
            times.minutes = minutes_of(token)
        elif token.kind == "hours" and not times.has_clock:
            times.earliest, times.latest = between(token["one"], token["other"], MORNING_FROM[part])
            times.has_clock = True
        elif token.kind == "clock" and times.at is None:
            _apply(times, token["lead"], token["one"], part)
        else:
            continue
        times.use(token.span)


def minutes_of(token: Token) -> int:
    if not token["count"]:
        words = token.text.lower()
        return 30 if "half" in words else 45 if "three" in words else 15
    if token["unit"]:
        return round(token.count)
    return round(token.count * 60) + 30 * bool(token["half"]) + int(token["more"] or token["close"] or 0)


def _apply(times: When, lead: str, words: str, part: str) -> None:
    times.has_clock = True
    is_start = lead.endswith(("after", "later than", "from")) != lead.startswith("no")
    moment = LUNCH_ENDS if words.startswith("lunch") and lead == "after" else time_of(words, MORNING_FROM[part])
    if lead in ("", "at", "around"):
        times.at = moment
    elif is_start:
        times.earliest = moment
    else:
        times.latest = moment


def between(one: str, other: str, morning_from: int) -> tuple[time, time]:
    first, last = time_of(one, morning_from), time_of(other, morning_from)
    if first >= last and first.hour > 12:  # "7 to 9am"
        first = time_of(one, 0)
    if first >= last:  # "9 to 8"
        last = time_of(other, 12)
    if first >= last:
        raise Refusal("Those hours must end after they start, on the same day.")
    return first, last


def time_of(words: str, morning_from: int) -> time:
    """A bare hour below `morning_from` is in the afternoon."""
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
    elif 1 <= hour < morning_from and not words.startswith("0"):
        hour += 12
    minute += 30 if "half" in words else 15 if "quarter past" in words else -15 if "quarter to" in words else 0
    return time(*divmod((hour * 60 + minute) % (24 * 60), 60))

"""The values in what someone says about their language, zone, hours or meeting-free times."""

import re
from collections.abc import Iterator
from datetime import time
from functools import cache

from babel import Locale

from hrassist.errors import Refusal
from hrassist.schedule.worktime.models import Preference
from hrassist.schedule.worktime.preferences import LANGUAGES
from hrassist.schedule.worktime.schedules import zone_named
from hrassist.text import calendar_names, numbers, words
from hrassist.text.when import clock, tokens

Kind = Preference.Kind
Hours = tuple[time | None, time | None]
NAMED_HOURS = {"morning": (None, time(12)), "afternoon": (time(12), None), "lunch": (time(12), time(13))}

_DAY = calendar_names.WEEKDAY.lower().replace("(?-i:sat|sun)", "sat|sun")
_TIME = rf"\b(?:\d\d?(?:[:.h]\d\d)?|{numbers.HOUR_IN_WORDS}|noon|midday|lunch)(?: ?[ap]m| oclock|h)?\b"
DAYS = re.compile(rf"\b(?P<first>{_DAY})s?\b(?:(?: to | thru | through | ?- ?)(?P<last>{_DAY})s?\b)?")
RANGE = re.compile(
    rf"(?P<starts>{_TIME}) ?(?:-|to|till?|until|and(?: (?:finish|leave|stop|end) at)?) ?(?P<ends>{_TIME})"
)
EDGE = re.compile(rf"\b(?:(?P<before>before|until|till?|earlier than)|after|past|later than|from) (?P<at>{_TIME})")
NAMED = re.compile(r"\b(morning|afternoon|lunch)")
# Between two statements, and not between two days or times.
CLAUSE = re.compile(rf"[.;!?] |,? (?:and|but) (?!{_DAY}|{_TIME}|after|before|finish|leave|stop|end)")


def read(kind: str, message: str) -> list[Preference]:
    """Not saved. Raises Refusal for something that cannot be kept."""
    text = re.sub(r"\b([ap])\.m\b\.?", r"\1m", re.sub("['’]", "", re.sub("[–—]", "-", words.unaccented(message))))
    if kind == Kind.LANGUAGE:
        codes = dict.fromkeys(_languages()[key] for key in words.keys(text) if key in _languages())
        return [Preference(kind=kind, value=code) for code in codes]
    if kind == Kind.ZONE:
        return [Preference(kind=kind, value=zone) for zone in dict.fromkeys(_zones(text))]
    return [row for clause in CLAUSE.split(" ".join(text.split())) for row in _weekly(kind, clause)]


def is_one_off(message: str) -> bool:
    return any(token.kind in tokens.DATED or token["step"] for token in tokens.scan(message))


def opposite(rows: list[Preference]) -> list[Preference]:
    """The habits that keep free all but these hours."""
    around = [(row, hours) for row in rows for hours in ((None, row.starts), (row.ends, None)) if any(hours)]
    return [Preference(kind=row.kind, weekday=row.weekday, starts=at[0], ends=at[1]) for row, at in around]


@cache
def _languages() -> dict[str, str]:
    """Each language by its English name and its own, and English by its name in each."""
    names = {"tagalog": "fil", "mandarin": "zh"}
    for code in LANGUAGES:
        own = Locale.parse(code).languages
        names |= {words.fold(own.get("en", "")): "en", words.fold(own.get(code, "")): code}
    return names | {words.fold(Locale("en").languages[code]): code for code in LANGUAGES}


def _zones(text: str) -> Iterator[str]:
    """By the longest runs of words that name one."""
    said, at = [word.strip(".-") for word in re.findall(r"[\w/+:.-]+", text)][:100], 0
    while at < len(said):
        runs = (said[at : at + size] for size in (3, 2, 1))
        named = ((run, zone_named(" ".join(run))) for run in runs if run[0] not in words.FUNCTION_WORDS)
        run, zone = next((item for item in named if item[1]), (said[:1], ""))
        yield from filter(None, [zone])
        at += len(run)


def _weekly(kind: str, clause: str) -> Iterator[Preference]:
    days: list[int | None] = []
    for match in DAYS.finditer(clause):
        first, last = (calendar_names.weekday_number(name) for name in (match["first"], match["last"] or match[0]))
        days += [(first + step) % 7 for step in range((last - first) % 7 + 1)]
    morning_from = 5 if kind == Kind.HOURS else 7
    hours: list[Hours] = [clock.between(starts, ends, morning_from) for starts, ends in RANGE.findall(clause)]
    rest = RANGE.sub(" ", clause)
    if kind == Kind.HABIT:
        for edge in EDGE.finditer(rest):
            at = clock.time_of(edge["at"], 7 if edge["before"] else 9)
            hours.append((None, at) if edge["before"] else (at, None))
        hours = hours or [NAMED_HOURS[name] for name in NAMED.findall(clause)] or [(None, None)] * bool(days)
        rest = EDGE.sub(" ", rest)
    if (hours or days) and (figure := re.search(r"\d+", rest)):
        raise Refusal(f"I could not work out “{figure[0][:24]}”.")
    for starts, ends in hours:
        yield from (Preference(kind=kind, weekday=day, starts=starts, ends=ends) for day in days or [None])

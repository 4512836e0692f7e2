"""Finds the phrases about days and times in a text. It does not work out which days they mean."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from hrassist.errors import Refusal
from hrassist.text import calendar_names, numbers, written_dates

Half = Literal["am", "pm"]
Span = tuple[int, int]

MAX_CHARACTERS = 20_000

# The kinds of token that name particular days, as a weekday alone does not.
DATED = ("date", "iso", "numeric", "ordinal", "near", "period", "month", "ahead", "coming", "feast", "nth")
# A month and day, or so many days from Easter Sunday.
FEASTS: dict[str, tuple[int, int] | int] = {
    "(?:christmas|xmas) eve": (12, 24),
    "(?:christmas|xmas) day": (12, 25),
    "boxing day": (12, 26),
    "new year['’]?s eve": (12, 31),
    "new year['’]?s day": (1, 1),
    "good friday": -2,
    "easter monday": 1,
}
PLACES = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3, "4th": 3, "last": -1}

_S = r"\s{1,3}"
_FULL_WEEKDAY = calendar_names.FULL_WEEKDAY
_WEEKDAY = rf"(?P<weekday>{calendar_names.WEEKDAY})"
_ANY_MONTH = calendar_names.MONTH
_MONTH = written_dates.MONTH
_YEAR = r"(?:,? (?:(?P<year>(?:19|20)\d\d)|(?P<year_step>this|next|last) year))?"
_TH = written_dates.ORDINAL_ENDING
_STEP = r"(?P<step>this coming|this|next|coming|last)"
_UNITS = r"(?:min(?:ute)?s?|h(?:ou)?rs?|h|days?|weeks?|months?|people)\b"
_NOT_A_TIME = r"(?!\s?[ap]\.?m\b|[:.]\d)"
_NOT_A_DAY = rf"(?!\.? (?:of )?{_ANY_MONTH}|[/.-]\d|\s?{_UNITS})"
_HOUR_WORD = numbers.HOUR_IN_WORDS
_AND_A_HALF = r"(?: and a half|\s?½)"
_COUNT = rf"(?P<count>(?:\d{{1,4}}(?:[.,]\d\d?)?|{numbers.IN_WORDS}){_AND_A_HALF}?|a couple of|an?)"
_MERIDIEM = r"\s?(?:[ap]\.m\.?|[ap]m)"
_EXACT = rf"(?:\d\d?(?:[:.]\d\d)?{_MERIDIEM}|\d\d?:\d\d|(?:\d\d?|{_HOUR_WORD}) o['’]?clock|noon|midday)"
_PAST = rf"(?:half(?: past)?|(?:a )?quarter (?:past|to)) (?:\d\d?|{_HOUR_WORD})(?!\s?{_UNITS})"
_CLOCK = rf"(?:{_PAST}|{_EXACT}|\d\d?(?:\.\d\d)?|(?:{_HOUR_WORD})(?! (?:of|on|to one)\b))"
_TO = r"(?: (?:to|until|till?) |\s?[-–—]\s?)"
# "The day after" needs a day to count from, unless it goes on to name one.
_NAMES_NO_DAY = rf"(?! (?:(?:the|next|noon|{_HOUR_WORD}|{calendar_names.WEEKDAY}|{_ANY_MONTH})\b|lunch|\d))"

_RULES = [
    ("ignored", r"good (?:morning|afternoon|evening|day)|1[:-]1|1[-\s]?(?:on|to)[-\s]?1|1-2-1"),
    ("ignored", r"asap|whenever|(?:any|some)\s?time|(?:the )?same (?:time|hour|days?)"),
    ("repeats", r"daily|weekly|fortnightly|monthly|recurring|every (?:other|week|month)"),
    ("zone", r"utc|gmt|bst|[ecmp][sd]t|ces?t|ist"),
    ("feast", "|".join(FEASTS)),
    ("half", r"(?:a )?(?:half(?:[-\s](?:an?|the))?|1/2|½|0[.,]5)[-\s]?days?|half (?:of|on)"),
    ("iso", written_dates.YEAR_FIRST),
    ("numeric", written_dates.YEAR_LAST),
    ("numeric", written_dates.WITH_SLASH),
    ("date", rf"(?:the )?{written_dates.DAY_FIRST}(?! (?:i|we|be)\b){_YEAR}"),
    ("date", rf"{written_dates.MONTH_FIRST}{_NOT_A_TIME}(?!\s?{_UNITS}){_YEAR}"),
    ("ordinal", rf"(?:the )?(?P<day>\d\d?){_TH}(?! (?:one|option|slot|floor|week|half|{_FULL_WEEKDAY})\b)"),
    ("ordinal", rf"(?:the )?(?P<day>\d\d?){_TH} (?:of )?(?P<step>this|next) month"),
    ("near", r"(?:the )?day (?:after tomorrow|before yesterday)|today|tomm?orr?ow|tomoz|tmrw?|yesterday"),
    ("near", r"this(?= (?:morning|afternoon|arvo|evening)\b)|(?:the )?rest of (?:the day|today)"),
    ("weekday", rf"(?P<later>a week on )?(?:the )?(?:{_STEP} )?{_WEEKDAY}(?P<after> after next)?"),
    (
        "relative",
        rf"(?:(?:the (?:{_COUNT} )?)?(?P<unit>day|week)(?(count)s?)|(?:the )?{_WEEKDAY}) (?:right |just )?"
        rf"(?P<side>before|after)(?: it| that)?\b{_NAMES_NO_DAY}",
    ),
    ("relative", rf"(?:the )?(?P<side>following|previous|(?<=the\s)next(?= day)) (?:(?P<unit>day|week)|{_WEEKDAY})"),
    ("relative", r"the (?P<side>next)(?: (?P<unit>week)|(?! (?!off)\w))"),
    ("relative", r"(?:(?:the )?(?P<edge>end|rest) of )?(?P<side>that) (?P<unit>day|week)"),
    ("relative", r"(?:the )?(?P<side>first|last|final) (?:day|one)"),
    ("weekdays", rf"(?:every|each) (?P<weekday>{_FULL_WEEKDAY})"),
    ("weekdays", rf"(?P<weekday>{_FULL_WEEKDAY})s"),
    (
        "period",
        r"(?:(?:the )?(?P<edge>early|late|later|mid|(?:start|beginning|middle|end|rest) of)[-\s])?"
        rf"(?:(?:the )?{_STEP}|(?<=of\s)the) (?P<unit>week|weekend|month)",
    ),
    ("period", r"(?:the )?(?P<unit>week) (?P<step>after next)"),
    ("month", rf"(?:in|during|(?P<whole>all of|the whole of|the month of)) {_MONTH}(?!\.? \d\d?{_TH}?\b){_YEAR}"),
    ("month", rf"(?!may [a-z]){_MONTH}"),
    (
        "nth",
        rf"(?:the )?(?P<nth>{'|'.join(PLACES)}) (?:week|(?P<day>working day)|{_WEEKDAY}) (?:of|in) {_MONTH}{_YEAR}",
    ),
    ("month", rf"(?:the )?(?P<edge>early|late|mid|(?:start|beginning|middle|end) of)[-\s]{_MONTH}{_YEAR}"),
    ("week_of", r"(?:the )?week (?:of|commencing|beginning|starting)|w/c"),
    ("ahead", rf"in {_COUNT} (?P<unit>day|week)s?(?:['’]s? time)?"),
    ("ahead", rf"(?<!take\s)(?<!for\s){_COUNT} (?P<unit>day|week)s? from (?:now|today)"),
    ("ahead", rf"{_COUNT} (?P<unit>week)s? (?:today|(?P<more>tomorrow))"),
    ("coming", rf"(?:the )?(?:next|coming) (?:{_COUNT}|few) (?:working )?(?P<unit>day|week)s"),
    ("length", rf"{_COUNT}[-\s](?:(?:working|work|business|full|whole) )?(?P<unit>day|week|fortnight)s?"),
    ("minutes", r"(?:an? )?half[-\s](?:an[-\s])?hour|(?:a |three )?quarters? of an hour"),
    (
        "minutes",
        rf"{_COUNT}[-\s]?(?:hours?|hrs?|(?<=\d)h)"
        rf"(?:(?P<half>{_AND_A_HALF})|\s?(?:and )?(?P<more>\d\d?)\s?(?:min(?:ute)?s?|m)|(?<=h)(?P<close>\d\d))?",
    ),
    ("minutes", rf"{_COUNT}(?<!\ba)[-\s]?(?P<unit>min(?:ute)?s?|(?<=\d)m)"),
    ("hours", rf"between (?P<one>{_CLOCK}) and (?P<other>{_CLOCK})\b{_NOT_A_DAY}"),
    ("hours", rf"from (?P<one>{_CLOCK}){_TO}(?P<other>{_CLOCK})\b{_NOT_A_DAY}"),
    ("hours", rf"(?:at )?(?P<one>{_CLOCK}){_TO}(?P<other>{_EXACT})"),
    ("hours", rf"(?:at )?(?P<one>{_EXACT}){_TO}(?P<other>{_CLOCK})\b{_NOT_A_DAY}"),
    (
        "clock",
        r"(?P<lead>at|around|(?:not? |nothing )?(?:after|before|later than|earlier than)|by|until|till|from)"
        rf" (?P<one>{_CLOCK}|lunch(?:time)?)(?!\w){_NOT_A_DAY}(?!(?:{_TO}| and )\d\d?{_TH}? (?:of )?{_ANY_MONTH})",
    ),
    ("clock", rf"(?P<one>{_PAST}|{_EXACT})"),
    (
        "part",
        r"(?:(?:in )?the )?(?P<part>morning|afternoon|arvo|evening|first thing|(?:first|second) half(?! of))"
        r"(?P<plural>s)?",
    ),
    ("part", r"(?:(?<=day\s)|(?<=row\s))(?P<part>am(?! i\b))"),
    ("part", r"(?P<part>pm)"),
    ("number", r"(?:the )?(?P<day>\d\d?)"),
]
# A space in a rule is any short gap. ASCII case folding, so that a matched word is always a key of the tables.
_GRAMMAR = [(kind, re.compile(rf"(?<!\w)(?a:{rule.replace(' ', _S)})(?!\w)", re.I)) for kind, rule in _RULES]


@dataclass(frozen=True)
class Token:
    kind: str
    match: re.Match[str]

    @property
    def start(self) -> int:
        return self.match.start()

    @property
    def end(self) -> int:
        return self.match.end()

    @property
    def span(self) -> Span:
        return self.match.span()

    @property
    def text(self) -> str:
        return " ".join(self.match[0].split())

    def __getitem__(self, group: str) -> str:
        """In lower case, and empty when the rule has no such part."""
        return " ".join((self.match.groupdict().get(group) or "").lower().split())

    @property
    def count(self) -> Fraction:
        """How many units. "A couple of" is two, and "few", which has no count, is three."""
        return Fraction({"a couple of": 2, "": 3}.get(self["count"]) or numbers.value_of(self["count"]))


def scan(text: str) -> list[Token]:
    """Where two readings overlap, the one that starts first wins, and then the longer."""
    if len(text) > MAX_CHARACTERS:
        raise Refusal(f"I read dates in texts of up to {MAX_CHARACTERS:,} characters.")
    found: list[Token] = []
    for start in (match.start() for match in re.finditer(r"(?<!\w)\w", text)):
        if found and start < found[-1].end:
            continue
        readings = [Token(kind, match) for kind, pattern in _GRAMMAR if (match := pattern.match(text, start))]
        if readings:
            found.append(max(readings, key=lambda token: token.end))
    return found


def blanked(text: str, spans: Iterable[Span]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = " " * (end - start)
    return "".join(characters)

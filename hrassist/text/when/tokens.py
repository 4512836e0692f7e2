"""Finds the phrases about days and times in a text. It does not work out which days they mean."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fractions import Fraction
from typing import Literal

from hrassist.errors import Refusal
from hrassist.text import calendar_names, numbers, written_dates
from hrassist.text.words import LETTERS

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
_STEP = r"(?P<step>this coming|this|next|coming|last|following)"
_UNITS = r"(?:min(?:ute)?s?|h(?:ou)?rs?|h|days?|weeks?|months?|people)\b"
_NOT_A_TIME = r"(?!\s?[ap]\.?m\b|[:.]\d)"
_NOT_A_DAY = rf"(?!\.? (?:of )?{_ANY_MONTH}|[/.-]\d|\s?{_UNITS})"
_HOUR_WORD = numbers.HOUR_IN_WORDS
_AND_A_HALF = r"(?: and a half|\s?½)"
_COUNT = rf"(?P<count>(?:\d{{1,4}}(?:[.,]\d\d?)?|{numbers.IN_WORDS}){_AND_A_HALF}?|a couple of|an?)"
_MERIDIEM = r"\s?(?:[ap]\.m\.?|[ap]m)"
_EXACT = rf"(?:\d\d?(?:[:.]\d\d)?{_MERIDIEM}|\d\d?:\d\d|(?:\d\d?|{_HOUR_WORD}) o['’]?clock|noon|midday)"
_PAST = rf"(?:half past|(?:a )?quarter (?:past|to)) (?:\d\d?|{_HOUR_WORD})"
_CLOCK = rf"(?:{_PAST}|{_EXACT}|\d\d?(?:\.\d\d)?|(?:{_HOUR_WORD})(?! (?:of|on|to one)\b))"
_TO = r"(?: (?:to|until|till?) |\s?[-–—]\s?)"

_RULES = [
    ("ignored", r"good (?:morning|afternoon|evening|day)|1[:-]1|1[-\s]?(?:on|to|2)[-\s]?1"),
    ("ignored", r"asap|whenever|(?:any|some)\s?time|(?:the )?same (?:time|hour|days?)"),
    ("repeats", r"daily|weekly|fortnightly|monthly|recurring|every (?:other|week|month)"),
    ("feast", "|".join(FEASTS)),
    ("half", r"(?:a )?(?:half(?:[-\s](?:an?|the))?|1/2|½|0[.,]5)[-\s]?days?|half (?:of|on)"),
    ("iso", written_dates.YEAR_FIRST),
    ("numeric", written_dates.YEAR_LAST),
    ("numeric", written_dates.WITH_SLASH),
    ("date", rf"(?:the )?{written_dates.DAY_FIRST}(?! (?:i|we|be)\b){_YEAR}"),
    ("date", rf"{written_dates.MONTH_FIRST}{_NOT_A_TIME}(?!\s?{_UNITS}){_YEAR}"),
    ("ordinal", rf"(?:the )?(?P<day>\d\d?){_TH}(?! (?:one|option|slot|floor|week|half|{_FULL_WEEKDAY})\b)"),
    ("ordinal", rf"(?:the )?(?P<day>\d\d?){_TH} (?:of )?(?P<step>this|next) month"),
    ("near", r"(?:the )?day after tomorrow|today|tomm?orr?ow|tomoz|tmrw?|yesterday"),
    ("near", r"this(?= (?:morning|afternoon|arvo|evening)\b)|(?:the )?rest of (?:the day|today)"),
    ("weekday", rf"(?:the )?(?:{_STEP} )?{_WEEKDAY}(?P<after> after next)?"),
    ("weekdays", rf"(?:every|each) (?P<weekday>{_FULL_WEEKDAY})"),
    ("weekdays", rf"(?P<weekday>{_FULL_WEEKDAY})s"),
    (
        "period",
        r"(?:(?:the )?(?P<edge>early|late|later|mid|(?:start|beginning|middle|end|rest) of)[-\s])?"
        rf"(?:(?:the )?{_STEP}|(?<=of\s)the) (?P<unit>week|weekend|month)",
    ),
    ("period", r"(?:the )?(?P<unit>week) (?P<step>after next)"),
    ("month", rf"(?:in|during|(?P<whole>all of|the whole of|the month of)) {_MONTH}(?!\.? \d\d?{_TH}?\b){_YEAR}"),
    ("nth", rf"(?:the )?(?P<nth>{'|'.join(PLACES)}) (?:week|{_WEEKDAY}) (?:of|in) {_MONTH}{_YEAR}"),
    ("month", rf"(?:the )?(?P<edge>early|late|mid|(?:start|beginning|middle|end) of)[-\s]{_MONTH}{_YEAR}"),
    ("week_of", r"(?:the )?week (?:of|commencing|beginning|starting)|w/c"),
    ("ahead", rf"in {_COUNT} (?P<unit>day|week)s?(?:['’]s? time)?"),
    ("ahead", rf"(?<!take\s)(?<!for\s){_COUNT} (?P<unit>day|week)s? from (?:now|today)"),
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

_ABOUT_TIME = re.compile(
    r"\b(?:(?:week|weekend|fortnight|month|year)s?|tonight|christmas|xmas|easter|thanksgiving|diwali|eid|ramadan"
    r"|(?:in|this|next|the) (?:spring|summer|autumn|fall|winter)|alternate|(?:days?) (?:after|before)"
    r"|(?:few|several|some|following|next|previous) days?|\d{1,4}(?:[/.:]\d{1,4}){1,2}|(?:19|20)\d\d|q[1-4]"
    r"|(?:first|second|third|fourth|last)(?= {3})|utc|gmt|bst|[ecmp][sd]t|cet|cest|ist)\b",
    re.I,
)
_ALSO_NAMES = {"april", "may", "june", "august", "domingo", "julio", "abril", "avril", "mars", "mai", "mei", "marco"}
_SPELLED = [name.lower() for name in (*calendar_names.WEEKDAYS.values(), "tomorrow")]
_NAMES = {
    name.lower().removesuffix("-feira")
    for locale in ("en", "de", "es", "fr", "it", "nl", "pt")
    for names in (calendar_names.weekday_names, calendar_names.month_names)
    for name in names(locale).values()
} - _ALSO_NAMES
_NEAR_MISSES = {"someday", "sundry", "holiday", "midday", "saturn", "frida", "freda", "monday’s", "morrow"}
_JOINING = frozenset(
    """
    a all also and any as at back between beginning both but by coming day days during every except for from in
    including inclusive just n not of off on only or plus returning right starting the through thru til till to too
    until up well whole
    """.split()  # noqa: SIM905
)
# Stands for a token.
_MARK = "|"
_LEADS = re.compile(r"\b(?:after|before)\s*\|", re.I)
_JOINED = re.compile(r"\s*(?:[-–—,&]|and|or|to|until|till|through)?\s*", re.I)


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


def unread(text: str, found: Sequence[Token], spans: Sequence[Span]) -> tuple[str, ...]:
    rest = blanked(text, spans)
    left = [token for token in found if rest[token.start] != " " and token.kind != "ignored"]
    # A number is somebody's head count or a room, unless it stands right beside a date.
    read = [token for token in found if rest[token.start] == " "]
    places = [(token.start, token.text) for token in left if token.kind != "number" or _is_beside(text, token, read)]
    rest = blanked(rest, [token.span for token in found])
    places += [(match.start(), match[0]) for match in _ABOUT_TIME.finditer(rest)]
    places += [(match.start(), match[0]) for match in LETTERS.finditer(rest) if _is_calendar_name(match[0].lower())]
    return tuple(dict.fromkeys(words for _, words in sorted(places)))


def strays(text: str) -> list[str]:
    """Of words that were picked out as a time, those that are no part of one: the "after" of "the Monday after"."""
    rest = _LEADS.sub(" ", _MARK.join(text[start:end] for start, end in _gaps(text)))
    return [word for word in LETTERS.findall(rest) if word.lower() not in _JOINING]


def _gaps(text: str) -> Iterator[Span]:
    edges = [0, *(edge for token in scan(text) for edge in token.span), len(text)]
    return zip(edges[::2], edges[1::2], strict=True)


def _is_beside(text: str, token: Token, others: Sequence[Token]) -> bool:
    gaps = ((other.end, token.start) if other.end <= token.start else (token.end, other.start) for other in others)
    return any(end - start < 12 and _JOINED.fullmatch(text, start, end) for start, end in gaps)


def _is_calendar_name(word: str) -> bool:
    """Whether the word names a month or a weekday, perhaps in another language or misspelt."""
    if word in _NAMES:
        return True
    return 5 <= len(word) <= 10 and word not in _NEAR_MISSES and bool(get_close_matches(word, _SPELLED, 1, 0.82))

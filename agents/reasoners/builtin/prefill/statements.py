"""Reads what someone says about their own language, zone, hours and meeting habits.

A clause counts only when all of it is understood, so "no meetings before 10 tomorrow" sets nothing.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import time
from functools import cache

from babel import Locale

from hrassist.schedule.worktime import zones
from hrassist.schedule.worktime.models import Preference
from hrassist.schedule.worktime.preferences import LANGUAGES
from hrassist.schedule.worktime.schedules import zone_named
from hrassist.text import calendar_names, numbers, sentences, words

Kind = Preference.Kind
MAX_CLAUSE_CHARACTERS = 200
NAMED_HOURS = {
    "morning": (None, time(12)),
    "afternoon": (time(12), None),
    "lunch": (time(12), time(13)),
}

_DAY = calendar_names.FULL_WEEKDAY.lower()
_DAYS = rf"{_DAY}s?(?:(?: and | or | to |-|, ){_DAY}s?)*"
_TIME = rf"(?:\d\d?(?:[:.h]\d\d)?|{numbers.HOUR_IN_WORDS}|noon|midday|lunch)(?: ?[ap]m| oclock|h)?"
_RANGE = rf"(?:from |between )?(?P<starts>{_TIME}) ?(?:-|to|till?|until|and) ?(?P<ends>{_TIME})"
_MEETINGS = r"(?:any |my )?(?:meetings?|calls?)"
_BOOK = r"(?:book|schedule|put|set up|arrange|plan|offer|suggest)"
_NO_MEETINGS = (
    rf"(?:(?:i (?:prefer|want|have|take|would like)|id (?:like|prefer)) )?no {_MEETINGS}"
    rf"|(?:i (?:dont|do not|never|cant|cannot)|id rather not|i prefer not to) (?:(?:do|take|want|like|have|attend) "
    rf"{_MEETINGS}|meet)|(?:dont|do not|never) {_BOOK} (?:me(?: for| in)?(?: {_MEETINGS})?|{_MEETINGS}|anything)"
    rf"|(?:i )?avoid {_MEETINGS}"
)
_ONLY_MEETINGS = (
    rf"(?:i )?(?:only (?:{_BOOK}|do|take|want|have) {_MEETINGS}|only {_BOOK} me|(?:prefer|like) {_MEETINGS}(?: only)?"
    rf"|prefer to meet|(?:{_BOOK} )?{_MEETINGS} only)"
)
QUOTED = re.compile(r'"[^"]*"|“[^”]*”|«[^»]*»|`[^`]*`|^\s*>.*', re.MULTILINE)
NEW_QUESTION = re.compile(r",? (?=and (?:how|what|who|when|where|which)\b)")
CLAUSE = re.compile(
    rf",? (?:and|but|so|also) (?=(?:also |please )?(?:i|im|my|no|none|keep|dont|never|answer|reply|forget|use)\b)"
    rf"|, (?!{_DAY})| - (?!\d)"
)
# What follows is somebody else's words, or only supposed.
NOT_MEANT = re.compile(r"\b(?:says?|said|told|writes?|wrote|reads|if|suppose|imagine|unless|whether|translate)\b")
_POLITE = (
    r"hi|hello|hey|ok|okay|thanks|thank you|please|pls|bitte|por favor|fyi|btw|by the way|actually|also|and|from now on"
    r"|going forward|in (?:the )?future|always|ever|usually|normally|generally|as a rule|just so you know|every day"
)
OPENING = re.compile(
    rf"^(?:(?:{_POLITE}|(?:can|could|would|will) you|(?:remember|note|keep in mind)(?: that)?)\b[ ,:]*)+"
)
CLOSING = re.compile(rf"(?: (?:{_POLITE}|instead|again|(?:for|with|to) me|any ?more))+$")
ON_DAYS = re.compile(rf"(?:^| )(?P<lead>on |every |each )?(?P<days>{_DAYS})(?= |$)")
SPAN = re.compile(
    rf"(?:(?:before|until|till|earlier than) (?P<before>{_TIME}))?(?: n?or | and )?"
    rf"(?:(?:after|past|later than|from) (?P<after>{_TIME}))?"
    rf"|{_RANGE}|(?:(?:in|over|during|at) )?(?:the |my )?(?P<named>morning|afternoon|lunch)(?:s| ?time| break)?"
)
HABITS = [
    re.compile(rf"(?:{_NO_MEETINGS})(?: for me)?(?: (?P<span>.+))?"),
    re.compile(
        r"(?:(?:i )?keep|i like)(?: my)?(?: (?P<span>.+?))? (?:(?:free|clear)(?: of meetings)?|meeting[ -]free)"
    ),
    re.compile(r"(?:is|are) my (?:focus|no[ -]meeting|meeting[ -]free) days?(?P<span>)"),
]
PREFERRED = [
    re.compile(rf"(?:{_ONLY_MEETINGS}) (?P<span>.+)"),
    re.compile(r"i prefer (?P<span>morning|afternoon)s? (?:for )?(?:meetings|calls)"),
]
HOURS = re.compile(
    r"(?:i (?:(?:usually|normally|now|only) )?work|my (?:(?:usual|normal|new) )?(?:work(?:ing)? )?hours are(?: now)?"
    rf"|(?:set|change|update) my (?:work(?:ing)? )?hours to) {_RANGE}(?: now| these days)?"
)
START_AND_END = re.compile(
    rf"i (?:usually )?start(?: work)? at (?P<starts>{_TIME}) and (?:finish|leave|stop|end) at (?P<ends>{_TIME})"
)
ZONES = [
    re.compile(r"my time ?zone is(?: now)? (?P<place>.+?)(?: now)?"),
    re.compile(r"(?:set|change|switch|update) my time ?zone to (?P<place>.+)"),
    re.compile(r"(?:use|show (?:me )?(?:my |all )?times in|(?:im|i am) (?:on|in)) (?P<place>.+ time(?: ?zone)?)"),
]
# These may name no place at all: "I'm in trouble now".
WHEREABOUTS = [
    re.compile(r"(?:im|i am|i work|i live)(?: working| living| back| based)? (?:in|from|on) (?P<place>.+) now"),
    re.compile(r"(?:im|i am) (?:now(?: based| working| living)?|based|back) (?:in|from) (?P<place>.+)"),
    re.compile(r"(?:i|ive|i have)(?: just)? (?:moved|relocated) to (?P<place>.+)"),
]
SPEAKS = re.compile(
    r"(?:(?:answer|reply|respond|write|speak|talk)(?: to| with)?(?: me)?(?: in)?|switch(?: back)? to|use"
    r"|i (?:prefer|want|would like)(?: (?:my |your )?(?:answers|replies) in| to (?:chat|talk) in)?"
    r"|my (?:preferred )?language is|(?:set|change) my language to"
    r"|(?:antworte|antworten sie|sprich|schreib)(?: mir| mit mir)?(?: bitte| immer)* auf"
    r"|(?:respondeme|responde|contestame|hablame)(?: siempre)? en|(?:reponds|repondez|parle|parlez)(?:[ -]moi)? en"
    r"|(?:responda|responde|fale)(?:[ -]me| comigo)? em|(?:rispondimi|parlami|rispondi) in|antwoord(?: mij)? in het)"
    r" (?P<language>.+)"
)
SHOWS = re.compile(
    r"what (?:do|did|have) you (?:remember(?:ed)?|saved?|stored?|noted?)(?: about me)?"
    r"|(?:(?:what are|do you (?:still )?remember|show(?: me)?|list|see|tell me) )?my "
    r"(?:saved |meeting )?(?:preferences|habits)"
    r"|(?:what|which) (?:meeting )?(?:preferences|habits) (?:do you (?:have|remember)|have i (?:set|saved))"
    r"|(?:what|which) (?:time ?zone|language) (?:do you use|are you using|did i (?:set|choose))"
)
FORGETS = re.compile(r"(?:forget|delete|clear|remove|reset|drop|stop remembering)(?: about| that)? (?P<what>.+)")
ALLOWS = re.compile(rf"{_MEETINGS} (?P<span>.+ )?(?:are|is) (?:fine|ok|okay)(?: now)?")
SUBJECTS = {
    r"(?:my|the) (?:preferred )?language": [Kind.LANGUAGE],
    r"(?:my|the) time ?zone": [Kind.ZONE],
    r"(?:my|the) (?:work(?:ing)? )?hours": [Kind.HOURS],
    r"(?:all )?(?:my|the) (?:meeting (?:habits?|preferences?|rules?)|habits)": [Kind.HABIT],
    r"(?:all )?(?:of )?my (?:saved )?preferences|(?:everything|all|what) (?:you (?:remember|know) )?about me"
    r"|(?:everything|all|what) you remember": list(Kind),
}


@dataclass
class Statements:
    # Not saved.
    stated: list[Preference] = field(default_factory=list)
    withdrawn: list[Preference] = field(default_factory=list)
    withdrawn_kinds: list[str] = field(default_factory=list)
    wants_list: bool = False
    # Why something that was clearly meant cannot be kept.
    problems: list[str] = field(default_factory=list)
    # Clauses that are about something else.
    others: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.stated or self.withdrawn or self.withdrawn_kinds or self.wants_list or self.problems)


class _CannotKeep(Exception):
    pass


def split(message: str) -> list[str]:
    """The sentences, where "and how…" also starts one."""
    return sentences.split_message(NEW_QUESTION.sub("\n", message))


def read(message: str) -> Statements:
    found = Statements()
    for sentence in split(QUOTED.sub(" quotation ", message)):
        text = _plain(sentence)
        is_question = sentence.strip().endswith("?") and not re.search(r"\b(?:can|could|would|will) you\b", text)
        is_meant = not NOT_MEANT.search(text)
        for clause in CLAUSE.split(text):
            if not (clause := CLOSING.sub("", OPENING.sub("", clause))):
                continue
            try:
                if SHOWS.fullmatch(clause):
                    found.wants_list = True
                elif is_question or not is_meant or len(clause) > MAX_CLAUSE_CHARACTERS or not _take(clause, found):
                    found.others.append(clause)
            except _CannotKeep as problem:
                found.problems.append(str(problem))
    return found


def _plain(text: str) -> str:
    text = words.unaccented(text)
    text = re.sub(r"\b([ap])\.m\b\.?", r"\1m", re.sub("['’]", "", re.sub("[–—]", "-", text)))
    return " ".join(text.split()).strip(" .!?;¡¿")


def _take(clause: str, found: Statements) -> bool:
    if match := FORGETS.fullmatch(clause):
        what = re.sub(r" (?:preference|setting)$", "", match["what"])
        kinds = [kinds for pattern, kinds in SUBJECTS.items() if re.fullmatch(pattern, what)]
        kinds = kinds or [kinds for pattern, kinds in SUBJECTS.items() if re.fullmatch(pattern, match["what"])]
        withdrawn = [] if kinds else _preferences(re.sub(r"^(?:my|the) (.+) (?:rule|habit)$", r"\1", what))
        found.withdrawn_kinds += kinds[0] if kinds else []
    elif match := ALLOWS.fullmatch(clause):
        kinds, withdrawn = [], _preferences(f"no meetings {match['span'] or ''}".strip())
    else:
        stated = _preferences(clause)
        found.stated += stated
        return bool(stated)
    found.withdrawn += withdrawn
    return bool(kinds or withdrawn)


def _preferences(clause: str) -> list[Preference]:
    readers: list[Callable[[str], Iterator[Preference]]] = [_language, _zone, _hours, _habits]
    return next((found for reader in readers if (found := list(reader(clause)))), [])


def _language(clause: str) -> Iterator[Preference]:
    if (match := SPEAKS.fullmatch(clause)) and (code := _languages().get(match["language"])):
        yield Preference(kind=Kind.LANGUAGE, value=code)


@cache
def _languages() -> dict[str, str]:
    english = Locale("en").languages
    names = {_plain(english[code]): code for code in LANGUAGES} | {"tagalog": "fil", "mandarin": "zh"}
    for code in ("de", "es", "fr", "it", "nl", "pt"):
        own = Locale(code).languages
        names |= {_plain(own[code]): code, _plain(own["en"]): "en"}
    return names


def _zone(clause: str) -> Iterator[Preference]:
    for pattern in (*ZONES, *WHEREABOUTS):
        if match := pattern.fullmatch(clause):
            if zone := zone_named(match["place"]):
                yield Preference(kind=Kind.ZONE, value=zone)
                return
            is_wide_country = words.fold(match["place"]).removeprefix("the ") in zones.countries()
            if is_wide_country or "timezone" in clause.replace(" ", ""):
                raise _CannotKeep(
                    "I cannot tell which time zone that is. Name a large city in it: “my time zone is Lisbon”."
                )


def _on_days(clause: str) -> tuple[str, list[int | None]]:
    """The clause without its weekdays, and those. "On Friday" is one day and no habit, so it stays in the clause."""
    match = ON_DAYS.search(clause)
    if not match:
        return clause, [None]
    said, rest = match["days"], f"{clause[: match.start()]}{clause[match.end() :]}".strip()
    days = [calendar_names.weekday_number(name) for name in re.findall(_DAY, said)]
    if is_range := len(days) == 2 and bool(re.search(" to |-", said)):
        days = [(days[0] + step) % 7 for step in range((days[1] - days[0]) % 7 + 1)]
    recurs = "days" in said or match["lead"] in ("every ", "each ") or re.search(r"(?:mornings|afternoons|is my)", rest)
    return (rest, [*days]) if recurs or (is_range and "work" in rest) else (clause, [None])


def _hours(clause: str) -> Iterator[Preference]:
    rest, days = _on_days(clause)
    if match := HOURS.fullmatch(rest) or START_AND_END.fullmatch(rest):
        starts, ends = _range(match, morning_from=5)
        yield from (Preference(kind=Kind.HOURS, weekday=day, starts=starts, ends=ends) for day in days)


def _habits(clause: str) -> Iterator[Preference]:
    rest, days = _on_days(clause)
    for pattern in (*HABITS, *PREFERRED):
        if (match := pattern.fullmatch(rest)) and (span := SPAN.fullmatch(match["span"] or "")):
            kept_free = _spans(span)
            if pattern in PREFERRED:
                kept_free = _around(*kept_free[0]) if len(kept_free) == 1 else []
            for starts, ends in kept_free:
                if starts or ends or days != [None]:
                    yield from (Preference(kind=Kind.HABIT, weekday=day, starts=starts, ends=ends) for day in days)
            return


def _around(starts: time | None, ends: time | None) -> list[tuple[time | None, time | None]]:
    return [span for span in ((None, starts), (ends, None)) if any(span)]


def _spans(span: re.Match[str]) -> list[tuple[time | None, time | None]]:
    if span["named"]:
        return [NAMED_HOURS[span["named"]]]
    if span["starts"]:
        return [_range(span, morning_from=7)]
    edges: list[tuple[time | None, time | None]] = []
    if span["before"]:
        edges.append((None, _time(span["before"], morning_from=7)))
    if span["after"]:
        edges.append((_time(span["after"], morning_from=9), None))
    return edges or [(None, None)]


def _range(match: re.Match[str], morning_from: int) -> tuple[time, time]:
    starts = _time(match["starts"], morning_from)
    ends = _time(match["ends"], morning_from=starts.hour)
    if ends <= starts:
        ends = _time(match["ends"], morning_from=12)
    if ends <= starts:
        raise _CannotKeep("Those hours must end after they start, on the same day.")
    return starts, ends


def _time(said: str, morning_from: int) -> time:
    """A bare hour below `morning_from` is in the afternoon."""
    if said.startswith(("noon", "midday", "lunch")):
        return time(12)
    figures = [int(figure) for figure in re.findall(r"\d+", said)]
    hour = figures[0] if figures else next(n for word, n in numbers.WORDS.items() if said.startswith(word))
    minute = figures[1] if len(figures) > 1 else 0
    if hour > 23 or minute > 59 or (said.endswith("am") and hour > 12):
        raise _CannotKeep("That is not a time of day.")
    if said.endswith(("am", "pm")):
        hour = hour % 12 + 12 * said.endswith("pm")
    elif hour < min(morning_from, 12) and not said.startswith("0"):
        hour += 12
    return time(hour, minute)

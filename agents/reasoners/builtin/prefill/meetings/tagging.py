"""Which words of a message about a meeting mean what. It works out no date, length or employee."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from agents.reasoners.builtin.prefill.meetings.people import HR, PRONOUNS
from agents.reasoners.builtin.prefill.meetings.spans import Label, Span, Tagged
from agents.reasoners.builtin.prefill.meetings.times import ANY_TIME, WEEK_AFTER
from agents.tools.phrases import mentions
from hrassist.errors import Refusal
from hrassist.schedule.worktime.schedules import zone_named
from hrassist.text import when, words
from hrassist.text.when import tokens

Verb = Literal["book", "list", "move", "cancel"]
GAP = "|"


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_NOUN = (
    r"(?:meeting|call|catch[- ]?up|chat|sync|check[- ]?in|appointment|session|one[- ](?:to|on)[- ]one|invit(?:e|ation))"
)
NOUN = _pattern(rf"\b{_NOUN}s?\b")
ONE_TO_ONE = _pattern(r"\b1(?::|-|-?2-?|[- ](?:on|to)[- ])1s?\b")
CANCEL = _pattern(
    r"\b(?:cancel|call off|call (?:it|that) off|scrap|delete|unbook)\b|\b(?:drop|remove) (?:my|the|our|it)\b"
)
MOVE = _pattern(
    r"\b(?:move|re-?schedule|re-?arrange|re-?book|postpone|push|shift|delay|extend|shorten|bump)\b"
    rf"|\bbring\b.*\bforward\b|\bchange\b.*\b{_NOUN}\b|\bmake (?:my|our|the|\w+['’]s) .*\b{_NOUN}\b"
)
BOOK = _pattern(
    r"\b(?:set ?up|book|(?<!my )schedule|arrange|organi[sz]e|find|get|put|grab|fix|plan|pencil|need|want|like|meet|free"
    r"|available)\b"
)
LIST = _pattern(
    rf"\b(?:list|show|see|view|check) (?:me )?(?:all )?(?:my|the|upcoming|meetings)\b(?! (?:manager|boss|team))"
    rf"|\b(?:what|which|any|how many|my|upcoming|booked) (?:\w+ )?{_NOUN}s\b"
    r"|\b(?:when|what time)(?: is|['’]?s) (?:my|our|the)\b"
    r"|\b(?:do|did|have) i (?:have|got|book)\b|\bam i (?:meeting|seeing)\b|\bwhat(?:['’]?s| is| have i got) (?:on|in)\b"
    rf"|\bmy next {_NOUN}"
)
TOPIC = _pattern(
    r"(?:(?<!how )(?<!what )(?<!for )\babout(?! (?:\d+ ?(?:min|h)|an hour|half))"
    r"|\bregarding|\bre:|\bre(?= )|\btitled|\bcalled"
    r"|\b(?:topic|subject|agenda)(?: is|:)|\bto (?:discuss|review|go (?:over|through)|talk (?:about|through)))"
    r"\s*(?P<topic>(?:(?![.?!](?:\s|$)).)+)"
)
QUOTED = re.compile(r"(?:(?:about|called|titled|re:?) )?[\"“](?P<topic>[^\"”]+)[\"”]")
# The people are whatever stands between one of these and the next thing that is plainly not a person.
LEAD_IN = _pattern(
    r"\b(?:(?P<out>without|except|drop|remove|leave out|instead of|not)"
    r"|with|meet(?! (?:up|with))|see(?! (?:if|when|wh|my (?:meet|cal)))|invite|add|include|bring in|loop in|plus)\s+"
)
LEAD_OUT = _pattern(
    r"[|?!;:]|\.(?:\s|$)|\s[-–—]\s|\b(?:for|to|on(?! (?:my|the) \w* ?team)"
    r"|at|so|please|pls|thanks|some ?time|any ?time|soon"
    r"|asap|as|too|also|instead|if|when|whenever|that|who|but|then|now|again|either|over|via|during|before|after|with|without"
    r"|except|by|back|forward|earlier|later|every|each|weekly|daily|monthly|online"
    r"|in person|quickly|briefly|urgently|early"
    rf"|late|around|ideally|preferably|maybe|i|we|it|is|are|can|could|has|does|make|and (?:add|invite)|{_NOUN}s?)\b"
)
SEPARATOR = _pattern(r",|\band\b|&|\+|\bplus\b")
GROUP = _pattern(
    r"\bmy (?:manager['’]s manager|(?:line )?manager|boss|supervisor|(?:whole )?team|(?:direct )?reports)\b"
    r"|\b(?:some(?:one|body)|any(?:one|body)) (?:in|from) \w+"
)
TEAM_MEETING = _pattern(rf"\b(?:a|an) (?:\S+ )?(?P<team>team) {_NOUN}")
ZONE = _pattern(
    r"\b(?:(?P<place>(?:[\w'’/]+ ){1,3})time(?: ?zone)?|(?:utc|gmt) ?[+-]\d\d?|utc|gmt|[ecmp][sd]t|ces?t)\b"
)
DIRECTION = _pattern(r"\b(?:earlier|later|sooner|back|forward)\b")
# What stands before and after an amount that is a change, and not the new length.
CHANGES: dict[Label, tuple[re.Pattern[str], re.Pattern[str]]] = {
    "longer": (_pattern(r"\b(?:extend\b.* by|longer(?: by)?|another|extra|add) $"), _pattern(" (?:longer|more)")),
    "shorter": (_pattern(r"\b(?:(?:shorten|cut)\b.* by|shorter(?: by)?) $"), _pattern(" (?:shorter|less)")),
    "shift": (_pattern(rf"(?:{DIRECTION.pattern}|\bby) $"), _pattern(f" {DIRECTION.pattern}")),
}


@dataclass(frozen=True)
class ParsedMeeting(Tagged):
    verb: Verb | None
    # The text without its people, topic, dates and times.
    rest: str


def read(text: str, now: datetime, *, is_follow_up: bool = False) -> ParsedMeeting:
    text = ONE_TO_ONE.sub("meeting", text.replace(GAP, " "))
    left, spans = _take_topic(text, now)
    verb = _verb(left)
    spans += _zones(left)
    spans += _amounts(left, is_change=is_follow_up or verb == "move")
    rest = _blank(left, [*_places(spans), *_time_spans(left, now)])
    people = _people(rest) or _implied_people(left, rest)
    spans += people
    timed = _blank(left, _places(spans))
    # The words up to here say which booked meeting is meant.
    turn = len(text) if verb in ("list", "cancel") else _start_of_new_time(left, now) if verb == "move" else 0
    spans += _time_words(timed, 0, turn, "old", now) + _time_words(timed, turn, len(text), "when", now)
    return ParsedMeeting(text, spans, verb, _blank(rest, _places(people)))


def _people(rest: str) -> list[Span]:
    found: list[Span] = []
    for lead in LEAD_IN.finditer(rest):
        stop = LEAD_OUT.search(rest, lead.end())
        at, end = lead.end(), stop.start() if stop else len(rest)
        for gap in [*SEPARATOR.finditer(rest, at, end), None]:
            piece = _up_to_the_name(rest[at : gap.start() if gap else end])
            if may_be_someone(piece, strictly=bool(lead["out"])) and not _overlaps(at, at + len(piece), found):
                found.append(Span(at, at + len(piece), "drop" if lead["out"] else "person"))
            at = gap.end() if gap else end
    others = [match.span() for match in GROUP.finditer(rest)]
    others += [(mention.start, mention.end) for mention in mentions(rest) if mention.kind == "person"]
    for start, end in others:
        if not _overlaps(start, end, found):
            found.append(Span(start, end, "person"))
    return found


def _implied_people(text: str, rest: str) -> list[Span]:
    """ "A team meeting", "an HR call"."""
    if team := TEAM_MEETING.search(text):
        return [Span(*team.span("team"), "person")]
    return [Span(*match.span(), "person") for match in HR.finditer(rest)][:1]


def _zones(text: str) -> list[Span]:
    """A known zone anywhere, or anyone's "time" right after a time of day."""
    clocks = [token.end for token in tokens.scan(text) if token.kind in ("clock", "hours")]
    for match in ZONE.finditer(text):
        starts = [match.start() + word.start() for word in re.finditer(r"\S+", match["place"] or "z")]
        for start in starts:
            is_after_clock = any(end <= start and not text[end:start].strip(" (,") for end in clocks)
            place = text[start : match.end("place")].split()
            is_a_name = len(place) <= 1 or all(word[0].isupper() for word in place)
            if (is_after_clock and is_a_name) or (clocks and zone_named(text[start : match.end()])):
                return [Span(start, match.end(), "zone")]
    return []


def _amounts(text: str, *, is_change: bool) -> list[Span]:
    """The first length of time, and the first change of each kind."""
    found: dict[Label, Span] = {}
    for token in tokens.scan(text):
        if token.kind not in ("minutes", "length"):
            continue
        changes = [
            label
            for label, (before, after) in CHANGES.items()
            if is_change and (before.search(text[: token.start][-200:]) or after.match(text, token.end))
        ]
        label = changes[0] if changes else "length"
        if token.kind == "minutes" or label == "shift":
            found.setdefault(label, Span(*token.span, label))
    directions = [Span(*match.span(), "shift") for match in DIRECTION.finditer(text)] if "shift" in found else []
    return [*found.values(), *directions]


def _start_of_new_time(text: str, now: datetime) -> int:
    for mark in re.finditer(r"\b(?:to|until|till|for|by|back|forward)\b", text, re.IGNORECASE):
        after = text[mark.end() :]
        if not NOUN.search(after) and _time_spans(after, now):
            return mark.end()
    return len(text)


def _verb(text: str) -> Verb | None:
    if CANCEL.search(text):
        return "cancel"
    if MOVE.search(text):
        return "move"
    return "list" if LIST.search(text) else "book" if BOOK.search(text) else None


def _take_topic(text: str, now: datetime) -> tuple[str, list[Span]]:
    """The text without the topic and the words that lead to it, and the topic."""
    if quoted := QUOTED.search(text):
        return _blank(text, [quoted.span()]), [Span(*quoted.span("topic"), "topic")]
    if not (match := TOPIC.search(text)):
        return text, []
    topic = match["topic"]
    for company in re.finditer(r"\bwith\b", topic):
        if may_be_someone(" ".join(topic[company.end() :].split()[:3]), strictly=True):
            topic = topic[: company.start()]
            break
    # A time at the very end is the meeting's; one in the middle ("the 5 March launch") is the topic's.
    for start, end in sorted(_time_spans(topic, now), reverse=True):
        if set(words.content(topic[end:])) <= {"sometim", "long"}:
            topic = topic[:start]
    if not words.content(topic):
        return text, []
    end = match.start("topic") + len(topic)
    tail = re.search(r"(?:[\s,]+(?:on|at|for|in|please|some ?time|and))*[\s,]*$", topic[-100:], re.IGNORECASE)
    return _blank(text, [(match.start(), end)]), [
        Span(match.start("topic"), end - len(tail[0] if tail else ""), "topic")
    ]


def _time_spans(text: str, now: datetime) -> list[tuple[int, int]]:
    try:
        return [*when.read(text, now).spans, *(match.span() for match in WEEK_AFTER.finditer(text))]
    except Refusal:
        # An impossible date still has to be kept apart from the names.
        return [match.span() for match in re.finditer(r"\b\d[\w/.:-]*(?: of)?(?: [^\W\d]+)?", text)]


def _time_words(text: str, start: int, end: int, label: Label, now: datetime) -> list[Span]:
    """The shortest stretch between `start` and `end` that says the same about time as all of it, in pieces."""
    part = text[start:end].replace(GAP, " ")
    with suppress(Refusal):
        whole = when.read(part, now)
        if not whole.unread and not WEEK_AFTER.search(part):
            if not whole.spans:
                return [Span(start + at.start(), start + at.end(), label) for at in ANY_TIME.finditer(part)]
            first, last = whole.spans[0][0], max(last for _, last in whole.spans)
            if replace(when.read(part[first:last], now), spans=whole.spans) == whole and not ANY_TIME.search(part):
                start, end = start + first, start + last
    return [Span(*piece.span(), label) for piece in re.compile(r"[^|\s]+").finditer(text, start, end)]


def may_be_someone(piece: str, *, strictly: bool) -> bool:
    """Whether the words could name a person. Lenient by default, so that an unknown name is reported, not dropped."""
    if words.fold(piece) in PRONOUNS or GROUP.search(piece) or HR.search(piece):
        return True
    if strictly:
        return any(mention.kind == "person" for mention in mentions(piece))
    is_filler = set(words.content(piece)) <= set(words.content("someone colleague time minute hour another extra"))
    return not is_filler or any(mention.kind == "person" for mention in mentions(piece))


def _up_to_the_name(piece: str) -> str:
    """After a capitalised name, small words that say nothing about the person are no surname: "Ana first thing"."""
    found = mentions(piece)
    if not found or found[0].kind != "person" or not found[0].text.istitle():
        return piece
    is_plain = all(item.kind not in ("person", "value") for item in found[1:])
    return piece[: found[0].end] if is_plain and piece[found[0].end :].islower() and "@" not in piece else piece


def _places(spans: list[Span]) -> list[tuple[int, int]]:
    return [(span.start, span.end) for span in spans]


def _overlaps(start: int, end: int, found: list[Span]) -> bool:
    return any(start < other.end and other.start < end for other in found)


def _blank(text: str, spans: list[tuple[int, int]]) -> str:
    """Replaces text with spaces, so that positions in it stay valid."""
    for start, end in spans:
        text = text[:start] + GAP.ljust(end - start)[: end - start] + text[end:]
    return text

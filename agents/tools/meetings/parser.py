"""Cuts a message about a meeting into what is wanted, with whom, when and about what."""

import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from agents.tools.meetings.attendees import HR
from agents.tools.meetings.constraints import WEEK_AFTER
from agents.tools.phrases import mentions
from hrassist.errors import Refusal
from hrassist.text import when, words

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
TEAM_MEETING = _pattern(rf"\b(?:a|an) (?:\S+ )?team {_NOUN}")
PRONOUNS = frozenset(("him", "her", "them"))


@dataclass(frozen=True)
class ParsedMeeting:
    verb: Verb | None
    people: list[str]
    without: list[str]
    when: str
    topic: str
    # The words that none of the above accounts for.
    rest: str


def read(text: str, now: datetime) -> ParsedMeeting:
    text, topic = _take_topic(ONE_TO_ONE.sub("meeting", text.replace(GAP, " ")), now)
    rest = _blank(text, _time_spans(text, now))
    found: list[tuple[int, int, bool]] = []
    for lead in LEAD_IN.finditer(rest):
        stop = LEAD_OUT.search(rest, lead.end())
        at, end = lead.end(), stop.start() if stop else len(rest)
        for gap in [*SEPARATOR.finditer(rest, at, end), None]:
            piece = _up_to_the_name(rest[at : gap.start() if gap else end])
            if may_be_someone(piece, strictly=bool(lead["out"])) and not _overlaps(at, at + len(piece), found):
                found.append((at, at + len(piece), bool(lead["out"])))
            at = gap.end() if gap else end
    others = [match.span() for match in GROUP.finditer(rest)]
    others += [(mention.start, mention.end) for mention in mentions(rest) if mention.kind == "person"]
    for start, end in others:
        if not _overlaps(start, end, found):
            found.append((start, end, False))
    names = [(_trimmed(rest[start:end]), is_out) for start, end, is_out in sorted(found)]
    people = [name for name, is_out in names if not is_out]
    if not people:
        people = ["my team"] if TEAM_MEETING.search(text) else ["someone in HR"] if HR.search(rest) else []
    spans = [(start, end) for start, end, _ in found]
    return ParsedMeeting(
        verb=_verb(text),
        people=people,
        without=[name for name, is_out in names if is_out],
        when=_time_words(_blank(text, spans), now),
        topic=topic,
        rest=_blank(rest, spans),
    )


def split_move(text: str, now: datetime) -> tuple[str, str]:
    """The words that say which meeting, and those that say where it should go."""
    text = ONE_TO_ONE.sub("meeting", text)
    for mark in re.finditer(r"\b(?:to|until|till|for|by|back|forward)\b", text, re.IGNORECASE):
        after = text[mark.end() :]
        is_shift = mark[0].lower() in ("by", "back", "forward")
        if not NOUN.search(after) and (is_shift or _time_spans(after, now)):
            return text[: mark.start()], text[mark.start() if is_shift else mark.end() :].strip(" ?.!")
    for start, end in _time_spans(text, now):
        if not NOUN.search(text[start:]) and when.read(text[start:end], now).minutes:
            return text[:start], text[start:].strip(" ?.!")
    return text, ""


def _verb(text: str) -> Verb | None:
    if CANCEL.search(text):
        return "cancel"
    if MOVE.search(text):
        return "move"
    return "list" if LIST.search(text) else "book" if BOOK.search(text) else None


def _take_topic(text: str, now: datetime) -> tuple[str, str]:
    if quoted := QUOTED.search(text):
        return _blank(text, [quoted.span()]), quoted["topic"].strip()
    if not (match := TOPIC.search(text)):
        return text, ""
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
        return text, ""
    end = match.start("topic") + len(topic)
    topic = re.sub(r"(?:[\s,]+(?:on|at|for|in|please|some ?time|and))*[\s,]*$", "", topic[-600:], flags=re.IGNORECASE)
    return _blank(text, [(match.start(), end)]), topic


def _time_spans(text: str, now: datetime) -> list[tuple[int, int]]:
    try:
        return [*when.read(text, now).spans, *(match.span() for match in WEEK_AFTER.finditer(text))]
    except Refusal:
        # The tool reads the words again and explains. Here the date only has to be kept apart from the names.
        return [match.span() for match in re.finditer(r"\b\d[\w/.:-]*(?: of)?(?: [^\W\d]+)?", text)]


def _time_words(text: str, now: datetime) -> str:
    """The shortest stretch that says the same about time as the whole text."""
    tidy = " ".join(text.replace(GAP, " ").split())
    try:
        whole = when.read(tidy, now)
        if whole.unread or WEEK_AFTER.search(tidy):
            return tidy
        if not whole.spans:
            return ""
        part = tidy[min(start for start, _ in whole.spans) : max(end for _, end in whole.spans)]
        return part if replace(when.read(part, now), spans=whole.spans) == whole else tidy
    except Refusal:
        return tidy


def may_be_someone(piece: str, *, strictly: bool) -> bool:
    """Whether the words could name a person. Lenient by default, so that an unknown name is reported, not dropped."""
    if words.fold(piece) in PRONOUNS or GROUP.search(piece) or HR.search(piece):
        return True
    if strictly:
        return any(mention.kind == "person" for mention in mentions(piece))
    is_filler = set(words.content(piece)) <= {"someon", "colleagu", "time", "minut", "hour"}
    return not is_filler or any(mention.kind == "person" for mention in mentions(piece))


def _up_to_the_name(piece: str) -> str:
    """After a capitalised name, small words that say nothing about the person are no surname: "Ana first thing"."""
    found = mentions(piece)
    if not found or found[0].kind != "person" or not found[0].text.istitle():
        return piece
    is_plain = all(item.kind not in ("person", "value") for item in found[1:])
    return piece[: found[0].end] if is_plain and piece[found[0].end :].islower() and "@" not in piece else piece


def _trimmed(piece: str) -> str:
    return re.sub(r"^(?:both|also) |(?: (?:in|from|the|this|next))+$|['’]s$", "", " ".join(piece.split()))[:200]


def _overlaps(start: int, end: int, found: list[tuple[int, int, bool]]) -> bool:
    return any(start < other_end and other_start < end for other_start, other_end, _ in found)


def _blank(text: str, spans: list[tuple[int, int]]) -> str:
    """Replaces text with spaces, so that positions in it stay valid."""
    for start, end in spans:
        text = text[:start] + GAP.ljust(end - start)[: end - start] + text[end:]
    return text

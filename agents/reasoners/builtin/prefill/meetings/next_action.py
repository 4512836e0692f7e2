"""How the built-in reasoner takes a request about a meeting, and the turns that follow it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.utils import timezone

from agents.core.cards import Values
from agents.models import Outcome
from agents.reasoners.builtin.prefill.meetings import people, tagging, times
from agents.reasoners.builtin.prefill.meetings.draft import Draft
from agents.reasoners.builtin.prefill.meetings.spans import Label
from agents.reasoners.builtin.prefill.meetings.tagging import ParsedMeeting
from agents.tools.base import Call, Intent, Request, Result, open_card
from agents.tools.markup import escape
from agents.tools.meetings import booked
from agents.tools.meetings.thread import Thread
from agents.tools.meetings.tools import FIND, MOVE
from agents.tools.phrases import mentions
from agents.tools.records.subjects import chosen_namesake
from hrassist.errors import Refusal
from hrassist.schedule.meetings import availability
from hrassist.schedule.meetings.models import Meeting
from hrassist.text import numbers, when, words

Move = tuple[str, Call | Result]

# All that an amendment may say beside its people, times and topic.
AMENDING = frozenset(
    words.content(
        """
        actually add ah alright another anytime around available back bring better book call cancel change check chat
        cut day delete different doesnt drop earlier else except extend extra find first fit forward free
        fourth go good hmm
        ideally include instead invite join keep last later leave length less let lets like long longer look loop make
        maybe mean meant meet meeting minute more move need neither none oh one only option other perhaps plus possible
        postpone prefer push rather remove reschedule say scrap second set shift shorten shorter show slot something
        sometime sooner sorry start suit thanks thank third time try use wait want well without work yeah yes
        """
    )
)
OTHER_TIMES = re.compile(
    r"\b(?:other|another|different|more|else|none|neither|(?P<later>later)|(?P<earlier>earlier))\b"
)
ADDS = re.compile(r"\b(?:add|invite|include|also|too|as well|plus|bring|loop|join)\b|^and\b")
# Time off, a question about a person, or a standing habit.
ELSEWHERE = re.compile(
    r"\boff\b|\bleave\b(?! out)|\b(?:who[sm]?|where|why|i work|i start)\b|\b(?:no|dont \w+) meetings\b"
)
TIME_OFF = re.compile(r"\b(?:leave|holidays?|vacation|pto|off)\b", re.IGNORECASE)
BACKGROUND = re.compile(r"\b(?:i|we)(?: have| had|['’]ve got|['’]m| am| was)\b", re.IGNORECASE)
OTHERS_DIARY = re.compile(
    r"\w['’]s (?:calendar|diary|schedule|meetings)\b|\b(?:does|is) \w+(?: \w+)? (?:have|meeting)\b"
)
PRIVATE = "I can't show anyone else's calendar or meetings. I can look for a time when you are both free."
REPEATS = re.compile(r"\b(?:every|each) (?:\w+day|day|week|month|other)\b|\b(?:weekly|daily|monthly|recurring)\b")
POSITION = re.compile(
    r"(?:^|\b(?:number|option|cancel|move) )(\d)(?=$| to\b)|\b(\d)(?:st|nd|rd|th) one\b", re.IGNORECASE
)
NEXT_ONE = re.compile(rf"\bnext {tagging.NOUN.pattern}(?<!s)", re.IGNORECASE)
ONE_AT_A_TIME = "I book one meeting at a time, not a series."
FIXED_PEOPLE = "I cannot change who is in a booked meeting. You can cancel it and book a new one with everyone."


def continues(text: str, memory: dict[str, Any]) -> bool:
    thread, new, moving = Thread.of(memory), open_card(memory, FIND.name), open_card(memory, MOVE.name)
    if not (new or moving or thread.meetings):
        return False
    if _bare_minutes(text, new or moving):
        return True
    parsed, folded = tagging.read(text, timezone.localtime(), is_follow_up=True), words.fold(text)
    if ELSEWHERE.search(words.fold(parsed.rest).replace("call it off", "")):
        return False
    unexplained, named = set(words.content(POSITION.sub("", parsed.rest))) - AMENDING, parsed.each("person")
    says_when = parsed.says_when or bool(parsed.each("old"))
    if new and (thread.unsettled or not _has_people(new)):
        # The answer to "who?" may be a title, a place, or a name that is not in the directory either.
        values = {key for item in mentions(parsed.rest) if item.kind == "value" for key in words.content(item.text)}
        is_a_name = len(folded.split()) <= 3 and text.istitle() and "?" not in text and folded not in ("no", "yes")
        has_content = bool(named or says_when or values or _position(text, len(thread.namesakes)) is not None)
        return (unexplained <= values and has_content) or (is_a_name and bool(unexplained))
    # "Can I add dependants?" names nobody, and "anything about pensions?" no topic.
    strangers = [name for name in named if name.islower() and not tagging.may_be_someone(name, strictly=True)]
    if unexplained or strangers or (parsed.each("topic") and "?" in text and parsed.verb is None):
        return False
    if not (new or moving) and thread.stage != "move":
        is_change = parsed.verb in ("move", "cancel") or bool(re.search(r"\bmake (?:it|that)\b|\binstead\b", folded))
        return is_change or bool(named and ADDS.search(folded) and folded[:3] != "and")
    if not (new or moving) and _position(text, len(thread.meetings)) is not None:
        return True
    return bool(says_when or parsed.each("person", "drop", "topic") or OTHER_TIMES.search(folded))


def evidence(text: str) -> float:
    """A factor on the router's odds: a meeting word beside a colleague or a day is rarely about the handbook."""
    text = tagging.ONE_TO_ONE.sub("meeting", text)
    if not tagging.NOUN.search(text) and not re.search(r"\bmeet\b", text, re.IGNORECASE):
        return 0.1 if TIME_OFF.search(text) else 1
    parsed = tagging.read(text, timezone.localtime())
    if parsed.verb is None and BACKGROUND.search(text):
        return 0.02
    if parsed.verb == "book" and re.search(r"\bmeetings\b", text, re.IGNORECASE):  # In the plural, it is a habit.
        return 1
    asks_for_a_field = any(mention.kind == "field" for mention in mentions(parsed.rest))
    return 6 if parsed.verb and (parsed.says_when or parsed.each("person", "old")) and not asks_for_a_field else 1


def arrange(request: Request, results: Sequence[Result]) -> Move | None:
    if results:
        return None
    if request.viewer.employee is None:
        return "Meetings belong to employees.", booked.no_record()
    text, now = request.text, timezone.now().astimezone(availability.zone_of(request.viewer.employee))
    parsed = tagging.read(text, now)
    named, has_noun = parsed.each("person"), tagging.NOUN.search(parsed.text)
    is_new = parsed.verb == "book" and named and tagging.NOUN.search(parsed.rest)
    awaits_people = (card := request.open_card(FIND.name)) and not _has_people(card)
    if continues(text, request.earlier) and (awaits_people or not is_new):
        return _follow_up(request, tagging.read(text, now, is_follow_up=True), now)
    if parsed.verb is None and not has_noun and ("meeting" in request.earlier or not named):
        return None
    if parsed.verb in ("move", "cancel") and not (has_noun or named) and set(words.content(parsed.rest)) - AMENDING:
        return None  # Something other than a meeting is to be cancelled.
    if parsed.verb is None and BACKGROUND.search(text):
        return None
    if parsed.verb in ("list", None) and named and OTHERS_DIARY.search(text):
        return "Only free times are shared.", Result.say(Outcome.DENIED, PRIVATE)
    if parsed.verb in ("list", "cancel", "move"):
        return _about_booked(request, parsed.verb, parsed, parsed, now)
    draft, doubt = times.amended(Draft.usual(now.date()), parsed, now)
    if REPEATS.search(words.fold(text.replace(parsed.words("topic"), ""))):
        draft.days, doubt = [], ONE_AT_A_TIME
    call = _find(request, {}, people.references(request, named), parsed, draft, doubt)
    return "I look for times that suit everyone's hours and calendars.", call


def _follow_up(request: Request, parsed: ParsedMeeting, now: datetime) -> Move:
    thread, new, moving = Thread.of(request.earlier), request.open_card(FIND.name), request.open_card(MOVE.name)
    named, adds = people.references(request, parsed.each("person")), ADDS.search(words.fold(request.text))
    if parsed.verb == "list" or (new and parsed.verb == "cancel" and not parsed.each("drop")):
        return _about_booked(request, parsed.verb, parsed, parsed, now)
    if new:
        if thread.unsettled or not _has_people(new):
            named = _answer_to_who(request, parsed, thread) or named
        elif named and not (adds or parsed.each("drop")):
            new |= {"people": [], "one_of": [], "with_hr": False}
        call = _find(request, new, named, parsed, *_amended(new, parsed, thread, now))
        return "This changes the meeting that we were planning, so I look again.", call
    if (named and adds) or parsed.each("drop"):
        return "Its people are fixed.", Result.say(Outcome.DENIED, FIXED_PEOPLE)
    if moving and parsed.verb != "cancel" and not named:
        return "This changes the new time, so I look again.", _move(
            moving["meeting"], *_amended(moving, parsed, thread, now)
        )
    verb, which, to = "cancel" if parsed.verb == "cancel" else "move", parsed, parsed
    if not moving and thread.stage == verb == "move":  # This says which meeting, and an earlier message where to.
        which, to = _relabelled(parsed, "when", "old"), tagging.read(thread.to, now, is_follow_up=True)
    spoken_of = [moving["meeting"]] if moving else thread.meetings
    position = _position(which.untagged, len(spoken_of))
    if position is not None:
        spoken_of = [spoken_of[position]]
    elif which.each("person", "old", "topic"):
        return _about_booked(request, verb, which, to, now)
    return _about_booked(request, verb, replace(which, spans=[]), to, now, among=spoken_of)


def _about_booked(
    request: Request, verb: str, which: ParsedMeeting, to: ParsedMeeting, now: datetime, among: list[int] | None = None
) -> Move:
    viewer = request.viewer
    try:
        pks = [meeting.pk for meeting in _matching(request, booked.coming(viewer, among), which, now)]
    except Refusal as refusal:
        return "I cannot tell which meeting is meant.", Result.say(Outcome.CLARIFY, escape(str(refusal)))
    if verb == "list":
        return "I look up the meetings booked here.", Call(booked.my_meetings.__name__, {"only": pks})
    if verb == "cancel":
        return "I ask before cancelling the meeting.", Call(booked.call_off_meeting.__name__, {"meetings": pks})
    found = booked.organised(viewer, pks, verb)
    if isinstance(found, Result):
        return "There is no such meeting for the asker to move.", found
    if len(found) > 1:
        listed = booked.numbered(found, viewer, availability.zone_of(found[0].organiser))
        memory = Thread(stage="move", meetings=[item.pk for item in found], to=to.text).memory
        question = f"Which meeting would you like to move?\n\n{listed}"
        return "Several meetings fit.", Result.say(Outcome.CLARIFY, question, memory=memory)
    return "I look for a new time, and ask before moving it.", _move(
        found[0].pk, *times.moved(found[0], _without_position(to), now)
    )


def _matching(request: Request, meetings: list[Meeting], which: ParsedMeeting, now: datetime) -> list[Meeting]:
    """Those that fit everything that the words say of people, time and topic."""
    for reference in people.references(request, which.each("person")):
        try:
            pks = {person.pk for person in people.everyone(request.viewer, reference)}
        except people.Unsettled as doubt:
            pks = set(doubt.pks)
        meetings = [item for item in meetings if any(person.pk in pks for person in item.attendees.all())]
    said = when.read(which.words("old"), now)
    if said.unread:
        raise Refusal(f"I am not sure what time is meant by “{said.unread[0][:20]}”. Which meeting is it?")
    meetings = [item for item in meetings if times.is_then(item.start.astimezone(now.tzinfo), said)]
    # "The budget meeting" narrows the choice only if a meeting has such a topic.
    hints = set(words.content(f"{which.words('topic')} {tagging.NOUN.sub('', which.rest)}"))
    on_topic = [item for item in meetings if hints.intersection(words.content(item.topic))]
    meetings = on_topic if on_topic or which.each("topic") else meetings
    return meetings[:1] if NEXT_ONE.search(which.text) else meetings


def _amended(card: Values, parsed: ParsedMeeting, thread: Thread, now: datetime) -> tuple[Draft, str]:
    if minutes := _bare_minutes(parsed.text, card):
        return replace(Draft.of(card), minutes=minutes), ""
    # With a card open there is no meeting to pick out, so "move it, Friday" names the new day.
    parsed, draft = parsed if parsed.says_when else _relabelled(parsed, "old", "when"), Draft.of(card)
    folded = words.fold(parsed.untagged)
    if thread.offered and not (parsed.says_when or parsed.each("person")) and OTHER_TIMES.search(folded):
        direction = next((word for word in ("later", "earlier") if word in folded.split()), "")
        draft = times.other_times(draft, thread.offered, direction, now)
    return times.amended(draft, _without_position(parsed) if thread.namesakes else parsed, now)


def _bare_minutes(text: str, card: Values) -> int | None:
    """A number alone, in reply to "how long?"."""
    return int(text) if card and card["minutes"] is None and re.fullmatch(r"\d{2,3}", text) else None


def _answer_to_who(request: Request, parsed: ParsedMeeting, thread: Thread) -> list[str]:
    if (position := _position(request.text, len(thread.namesakes))) is not None:
        return [thread.namesakes[position]]
    if thread.namesakes:
        chosen = chosen_namesake(request)
        return [chosen] if chosen else [] if parsed.each("person") else [thread.unsettled]
    if parsed.spans:
        return [] if parsed.each("person", "drop") or not thread.unsettled else [thread.unsettled]
    return [request.text.strip(" .!")[:200]]


def _has_people(card: Values) -> bool:
    return bool(card["people"] or card["one_of"] or card["with_hr"])


def _relabelled(parsed: ParsedMeeting, old: Label, new: Label) -> ParsedMeeting:
    return replace(parsed, spans=[span._replace(label=new) if span.label == old else span for span in parsed.spans])


def _without_position(parsed: ParsedMeeting) -> ParsedMeeting:
    """So that the 2 of "move number 2" is not taken for a number that was left unused."""
    return replace(parsed, text=POSITION.sub(lambda match: " " * len(match[0]), parsed.text))


def _position(text: str, count: int) -> int | None:
    """Which of `count` listed things "the second one" or "2" picks."""
    keys = words.keys(text)
    picks = [place - 1 for ordinal, place in numbers.ORDINALS.items() if place <= count and ordinal in keys]
    if number := POSITION.search(" ".join(keys)):
        picks.append(int(number[1] or number[2]) - 1)
    if "last" in keys:
        picks.append(count - 1)
    return picks[0] if picks and 0 <= picks[0] < count else None


def _find(request: Request, card: Values, added: list[str], parsed: ParsedMeeting, draft: Draft, doubt: str) -> Call:
    try:
        who = people.amended(request, card, added, parsed)
    except Refusal as refusal:
        who, doubt = {}, str(refusal)
    more = {**who, "topic": (parsed.words("topic") or card.get("topic", ""))[:1000], "doubt": doubt}
    return Call(FIND.name, {**draft.arguments(), **{name: value for name, value in more.items() if value}})


def _move(meeting: int, draft: Draft, doubt: str) -> Call:
    return Call(MOVE.name, {"meeting": meeting, **draft.arguments(), **({"doubt": doubt} if doubt else {})})


INTENT = Intent(
    "meeting",
    "a request about a meeting",
    (),
    arrange,
    fallbacks=("policy", "own_record", "people"),
    evidence=evidence,
    continues=continues,
)

"""How the built-in reasoner takes a request about a meeting, and the turns that follow it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from agents.models import Outcome
from agents.tools.base import Call, Request, Result
from agents.tools.meetings import booked, parser, tools
from agents.tools.meetings.constraints import MAX_DECLINED, MeetingConstraints, Thread
from agents.tools.meetings.parser import ParsedMeeting
from agents.tools.phrases import mentions
from agents.tools.records.subjects import chosen_namesake
from hrassist.schedule.meetings import services
from hrassist.text import numbers, words

Move = tuple[str, Call | Result]

# All that an amendment may say beside its people, times and topic.
AMENDING = frozenset(
    words.content(
        """
        actually add ah alright another anytime around available back bring better book call cancel change check chat
        day delete different doesnt drop earlier else except extend find first fit forward free fourth go good hmm
        ideally include instead invite join keep last later leave length let lets like long longer look loop make
        maybe mean meant meet meeting minute move need neither none oh one only option other perhaps plus possible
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
ONE_AT_A_TIME = "I book one meeting at a time, not a series. When should the first one be?"
FIXED_PEOPLE = "I cannot change who is in a booked meeting. You can cancel it and book a new one with everyone."


def continues(text: str, memory: dict[str, Any]) -> bool:
    if (thread := Thread.of(memory)) is None:
        return False
    parsed, folded = parser.read(text, timezone.localtime()), words.fold(text)
    if ELSEWHERE.search(words.fold(parsed.rest).replace("call it off", "")):
        return False
    unexplained = set(words.content(parsed.rest)) - AMENDING
    if thread.stage == "book" and (thread.unsettled or not thread.people):
        # The answer to "who?" may be a title, a place, or a name that is not in the directory either.
        named = {key for item in mentions(parsed.rest) if item.kind == "value" for key in words.content(item.text)}
        is_a_name = len(folded.split()) <= 3 and text.istitle() and "?" not in text and folded not in ("no", "yes")
        has_content = bool(parsed.people or parsed.when or named or _position(text, len(thread.namesakes)) is not None)
        return (unexplained <= named and has_content) or (is_a_name and bool(unexplained))
    # "Can I add dependants?" names nobody, and "anything about pensions?" no topic.
    strangers = [name for name in parsed.people if name.islower() and not parser.may_be_someone(name, strictly=True)]
    if unexplained or strangers or (parsed.topic and "?" in text and parsed.verb is None):
        return False
    if thread.stage in ("settled", "cancel"):
        is_change = parsed.verb in ("move", "cancel") or bool(re.search(r"\bmake (?:it|that)\b|\binstead\b", folded))
        return bool(thread.meetings) and (
            is_change or bool(parsed.people and ADDS.search(folded) and folded[:3] != "and")
        )
    if len(thread.meetings) > 1 and _position(text, len(thread.meetings)) is not None:
        return True
    is_other = bool(OTHER_TIMES.search(folded) or re.search(r"\bany ?time\b", folded))
    return bool(parsed.when or parsed.people or parsed.without or parsed.topic or is_other)


def evidence(text: str) -> float:
    """A factor on the router's odds: a meeting word beside a colleague or a day is rarely about the handbook."""
    text = parser.ONE_TO_ONE.sub("meeting", text)
    if not parser.NOUN.search(text) and not re.search(r"\bmeet\b", text, re.IGNORECASE):
        return 0.1 if TIME_OFF.search(text) else 1
    parsed = parser.read(text, timezone.localtime())
    if parsed.verb is None and BACKGROUND.search(text):
        return 0.02
    if parsed.verb == "book" and re.search(r"\bmeetings\b", text, re.IGNORECASE):  # In the plural, it is a habit.
        return 1
    asks_for_a_field = any(mention.kind == "field" for mention in mentions(parsed.rest))
    return 6 if parsed.verb and (parsed.people or parsed.when) and not asks_for_a_field else 1


def arrange(request: Request, results: Sequence[Result]) -> Move | None:
    if results:
        return None
    if request.viewer.employee is None:
        return "Meetings belong to employees.", Result.say(Outcome.NOT_FOUND, tools.NO_RECORD)
    now = tools.local_now(request.viewer.employee)
    parsed = parser.read(request.text, now)
    known = request.earlier.get("people", [])
    people = [one for name in parsed.people for one in (known if name.lower() in parser.PRONOUNS else [name])]
    parsed = replace(parsed, people=people)
    thread = Thread.of(request.earlier)
    is_new = parsed.verb == "book" and parsed.people and parser.NOUN.search(parsed.rest)
    if thread and continues(request.text, request.earlier) and not (is_new and thread.people):
        return _follow_up(request, parsed, thread, now)
    if parsed.verb is None and not parser.NOUN.search(request.text) and (thread or not parsed.people):
        return None
    is_vague = not parser.NOUN.search(request.text) and not parsed.people
    if parsed.verb in ("move", "cancel") and is_vague and set(words.content(parsed.rest)) - AMENDING:
        return None  # Something other than a meeting is to be cancelled.
    if parsed.verb is None and BACKGROUND.search(request.text):
        return None
    if parsed.verb in ("list", None) and parsed.people and OTHERS_DIARY.search(request.text):
        return "Only free times are shared.", Result.say(Outcome.DENIED, PRIVATE)
    return _fresh(request.text, parsed, now)


def _fresh(text: str, parsed: ParsedMeeting, now: datetime) -> Move:
    if parsed.verb == "list":
        return "I look up the meetings booked here.", _call("my_meetings", do="list", which=text)
    if parsed.verb == "cancel":
        return "I find the meeting, and ask before cancelling it.", _call("my_meetings", do="cancel", which=text)
    if parsed.verb == "move":
        which, to = _move_words(text, now)
        return "I find the meeting and look for a new time.", _call("my_meetings", do="move", which=which, to=to)
    thread = Thread(people=parsed.people, without=parsed.without, topic=parsed.topic)
    if REPEATS.search(words.fold(text.replace(parsed.topic, ""))):
        return "This asks for a series.", Result.say(Outcome.CLARIFY, ONE_AT_A_TIME, memory=thread.memory)
    return "I look for times that suit everyone's hours and calendars.", _find(thread, parsed.when)


def _follow_up(request: Request, parsed: ParsedMeeting, thread: Thread, now: datetime) -> Move:
    text = request.text
    if thread.stage == "book":
        if parsed.verb in ("list", "cancel") and not parsed.without:
            return _fresh(text, parsed, now)
        constraints = _constraints(text, parsed, thread, now)
        thread = _with_people(request, parsed, thread).model_copy(update={"constraints": constraints})
        thread.topic = parsed.topic or thread.topic
        return "This changes the meeting that we were planning, so I look again.", _find(thread, parsed.when)
    if parsed.people and ADDS.search(words.fold(text)):
        return "Its people are fixed.", Result.say(Outcome.DENIED, FIXED_PEOPLE, memory=thread.memory)
    do = "cancel" if parsed.verb == "cancel" else "move"
    thought = f"This is about the meeting just spoken of; I ask before I {do} it."
    if thread.stage == do == "move" and len(thread.meetings) == 1:
        earlier = _constraints(text, parsed, thread, now).model_dump(mode="json", exclude_defaults=True)
        return thought, _call("my_meetings", do=do, to=parsed.when, meeting=thread.meetings[0], earlier=earlier)
    if thread.stage == do == "move":
        which, to = text, thread.to
    elif parsed.verb is None or parsed.verb == "book":
        which, to = "", parsed.when
    else:
        which, to = _move_words(text, now) if do == "move" else (text, "")
    described = parser.read(which, now)
    position = _position(which, len(thread.meetings))
    if position is None and len(thread.meetings) == 1 and not (described.people or described.when or described.topic):
        position = 0
    if position is None:
        return thought, _call("my_meetings", do=do, which=which, to=to)
    return thought, _call("my_meetings", do=do, to=to, meeting=thread.meetings[position])


def _move_words(text: str, now: datetime) -> tuple[str, str]:
    which, to = parser.split_move(text, now)
    if to.lower().startswith("by") and (resize := re.search(r"\b(?:extend|(shorten))\b", which, re.IGNORECASE)):
        to = f"{to[2:].strip()} {'shorter' if resize[1] else 'longer'}"
    elif booked.SHIFT.match(to) and re.search(r"\b(?:forward|earlier)\b", which, re.IGNORECASE):
        to += " earlier"
    return which, to


def _with_people(request: Request, parsed: ParsedMeeting, thread: Thread) -> Thread:
    people, said = list(thread.people), parsed.people
    if thread.unsettled in people:
        chosen = (
            chosen_namesake(replace(request, earlier={"namesakes": thread.namesakes})) if thread.namesakes else None
        )
        if (position := _position(request.text, len(thread.namesakes))) is not None:
            chosen = thread.namesakes[position]
        is_bare = not (parsed.when or parsed.without or thread.namesakes)
        if answer := [chosen] if chosen else said or ([request.text.strip(" .!")] if is_bare else []):
            at = people.index(thread.unsettled)
            people[at : at + 1] = answer
    elif not people and not said and not parsed.when:
        people = [request.text.strip(" .!")]
    elif said:
        people = [*people, *said] if ADDS.search(words.fold(request.text)) or parsed.without else said
    without = [name for name in (*thread.without, *parsed.without) if name not in said and name != thread.unsettled]
    people = [name for name in people if name not in parsed.without]
    return thread.model_copy(update={"people": people, "without": without})


def _constraints(text: str, parsed: ParsedMeeting, thread: Thread, now: datetime) -> MeetingConstraints:
    """The constraints so far, without the times that "any others?" or "anything later?" turns down."""
    constraints = thread.constraints.model_copy(deep=True)
    if thread.offered and not (parsed.when or parsed.people) and (other := OTHER_TIMES.search(words.fold(text))):
        declined = thread.offered
        if re.search(r"\blater\b", text, re.IGNORECASE):
            declined = [(now, declined[-1][1])]
        elif other["earlier"]:
            declined = [(declined[0][0], now + timedelta(days=services.HORIZON_DAYS))]
        constraints.declined, constraints.at = [*constraints.declined, *declined][-MAX_DECLINED:], None
    elif parsed.when:
        constraints.declined = []
    return constraints


def _position(text: str, count: int) -> int | None:
    """Which of `count` listed things "the second one" or "2" picks."""
    keys = words.keys(text)
    picks = [place - 1 for ordinal, place in numbers.ORDINALS.items() if place <= count and ordinal in keys]
    if number := re.search(r"(?:^|\b(?:number|option|cancel|move) )(\d)$|\b(\d)(?:st|nd|rd|th) one\b", " ".join(keys)):
        picks.append(int(number[1] or number[2]) - 1)
    if "last" in keys:
        picks.append(count - 1)
    return picks[0] if picks and 0 <= picks[0] < count else None


def _find(thread: Thread, when: str) -> Call:
    earlier = thread.constraints.model_dump(mode="json", exclude_defaults=True)
    call = _call("find_meeting_times", when=when, topic=thread.topic, without=thread.without, earlier=earlier)
    return Call(call.tool, {"people": thread.people, **call.arguments})


def _call(tool: str, **arguments: Any) -> Call:
    return Call(tool, {name: value for name, value in arguments.items() if value})

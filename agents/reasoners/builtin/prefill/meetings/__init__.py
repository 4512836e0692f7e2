"""The meetings agent's intents. `people` and `times` turn the reader's spans into values."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

from agents.core.candidates import Candidate
from agents.models import Outcome
from agents.reasoners.builtin.prefill import marked
from agents.reasoners.builtin.prefill.marked import Marked
from agents.reasoners.builtin.prefill.meetings import people, times
from agents.reasoners.builtin.prefill.meetings.draft import Draft
from agents.tools import registry
from agents.tools.base import Call, Intent, Request, Result
from agents.tools.markup import escape
from agents.tools.meetings import booked
from agents.tools.meetings.thread import Thread
from agents.tools.meetings.tools import FIND, MOVE
from hrassist.employees.directory import directory
from hrassist.errors import Refusal
from hrassist.schedule.meetings.models import Meeting
from hrassist.schedule.worktime.schedules import zone_of
from hrassist.text import numbers, words

FIXED = "I cannot change the people or the topic of a booked meeting. You can cancel it and book a new one."
PRIVATE = "I can't show anyone else's calendar or meetings. I can look for a time when you are both free."
# Below these odds, one of several names may be only background.
SURE_OF_GUEST = 0.85
# A name on an open card joins the list, unless one of these makes it the list.
INSTEAD = re.compile(r"\b(?:instead|rather|meant?|not|only|just|sorry|wrong)\b", re.IGNORECASE)


def arrange(request: Request, now: datetime) -> Call | Result:
    said, thread, card = Marked.of(request), Thread.of(request.earlier), request.open_card(FIND.name)
    guests = [span for span in said.spans if span.role == "person"]
    gaps = [said.rest()[one.end : other.start] for one, other in pairwise(guests)]
    for (one, other), gap in zip(pairwise(guests), gaps, strict=True):
        if gap.strip() in ("from", "in"):  # "Ida from Stores" is one guest.
            one.words, other.role = said.text[one.start : other.end], "aside"
    named, dropped = (people.references(request, said.each(role)) for role in ("person", "drop"))
    rest = said.rest().replace(",", " and")  # A name is known by its capital, within a sentence.
    unmarked = [name.text for name in directory().names_in(rest.title() if named and said.text.islower() else rest)]
    if not (card or named):
        named, unmarked = unmarked, []
    if any(map(INSTEAD.search, gaps)):  # "Ida, sorry, Bo": the first may be taken back.
        unmarked += named
    elif len(named) > 1:
        unmarked += [span.words for span in said.spans if span.role == "person" and span.odds < SURE_OF_GUEST]
    if not card and not named and (request.open_card(MOVE.name) or thread.meetings):
        return change(request, now)
    is_asked_who = card and thread.unsettled and (card["people"] or []) == thread.beside
    if is_asked_who:
        chosen = people.namesake(request.text, thread.namesakes)
        named = [chosen] if chosen else named or ([thread.unsettled] if said.spans else [request.text[:200]])
        said = replace(said, text="", spans=[]) if chosen and not said.has(*times.TIMES) else said
    elif named and not dropped and INSTEAD.search(said.rest()) and not marked.ADDS.search(said.text):
        if len(card.get("people") or ()) > 1 and not {"only", "just"} & {*words.keys(said.text)}:
            unmarked = named  # It is not said in whose place they come.
        card |= {"people": [], "one_of": [], "with_hr": False} if card else {}
    draft, doubt = _amended(request, Draft.of(card) if card else Draft.usual(now.date()), said, now)
    try:
        who = people.amended(request.viewer, card, named, dropped)
    except Refusal as refusal:
        who, doubt = {}, str(refusal)
    if card and named and not is_asked_who and who.get("people") == card["people"] and not said.has(*times.TIMES):
        unmarked = unmarked if who["one_of"] or who["with_hr"] else named  # Naming them changed nothing.
    if unmarked and not is_asked_who:
        who, doubt = {}, f"I am not sure whether to invite {unmarked[0][:80]}."
    more = {**who, "topic": (" ".join(said.each("topic")) or card.get("topic", ""))[:1000], "doubt": doubt}
    return Call(FIND.name, {**draft.arguments(), **{name: value for name, value in more.items() if value}})


def _amended(request: Request, draft: Draft, said: Marked, now: datetime) -> tuple[Draft, str]:
    """A follow-up with nothing to change asks for other times, and one with no amount for earlier or later ones."""
    offered, keys = Thread.of(request.earlier).offered, words.keys(said.text)
    if draft.minutes is None and said.text.isdecimal():  # In reply to "how long?".
        return replace(draft, minutes=int(said.text[:4])), ""
    if not said.spans and numbers.MULTIPLES.keys() & keys:
        return replace(draft, minutes=None), ""
    direction = next((word for word in ("later", "earlier") if word in keys), "")
    if offered and all(span.words.lower() == direction for span in said.spans) and not said.unused():
        return times.other_times(draft, offered, direction, now), ""
    return times.amended(draft, said, now)


def change(request: Request, now: datetime) -> Call | Result:
    said, card = Marked.of(request), request.open_card(MOVE.name)
    if request.open_card(FIND.name):
        return arrange(request, now)
    if card and not said.has("old", "person", "drop"):
        return _move(card["meeting"], *_amended(request, Draft.of(card), said, now))
    pks = [meeting.pk for meeting in _meant(request, now)]
    is_about_people = said.has("drop") or (said.has("person") and not said.has(*times.TIMES) and (card or not pks))
    if is_about_people and booked.coming(request.viewer):
        return Result.say(Outcome.DENIED, FIXED)
    found = booked.organised(request.viewer, pks, "move")
    if isinstance(found, Result):
        return found
    if len(found) > 1:
        listed = booked.numbered(found, request.viewer, zone_of(found[0].organiser))
        memory = Thread(meetings=[item.pk for item in found]).memory
        return Result.say(Outcome.CLARIFY, f"Which meeting would you like to change?\n\n{listed}", memory=memory)
    if not said.has(*times.TIMES) and len(Thread.of(request.earlier).meetings) > 1:
        # This says which meeting, and the message before may have said what is to change.
        before = marked.previous(request)
        is_a_change = before.understood.labels.get("meeting_change", 0) > marked.SURE
        said = Marked.of(before) if is_a_change else Marked("", [])
    return _move(found[0].pk, *times.moved(found[0], said, now))


def _move(meeting: int, draft: Draft, doubt: str) -> Call:
    return Call(MOVE.name, {"meeting": meeting, **draft.arguments(), **({"doubt": doubt} if doubt else {})})


def cancel(request: Request, now: datetime) -> Call:
    meetings = _meant(request, now, "when")
    return Call(booked.call_off_meeting.__name__, {"meetings": [meeting.pk for meeting in meetings]})


def listing(request: Request, now: datetime) -> Call | Result:
    owners = [word for word in words.split(request.text) if word.is_possessive]
    if any(span.start <= word.start < span.end for span in request.understood.marked("person") for word in owners):
        return Result.say(Outcome.DENIED, PRIVATE)
    meetings = _meant(replace(request, earlier={}), now, "when")
    return Call(booked.my_meetings.__name__, {"only": [meeting.pk for meeting in meetings]})


def _meant(request: Request, now: datetime, *roles: str) -> list[Meeting]:
    """The asker's meetings that fit all that the words say of people, time and topic. Raises Refusal."""
    said, meetings = Marked.of(request), booked.coming(request.viewer)
    spoken_of = Thread.of(request.earlier).meetings or [*filter(None, [request.open_card(MOVE.name).get("meeting")])]
    if spoken_of and not said.has("person", "topic", "old", *roles):
        place = people.position(said.rest(), len(spoken_of))
        return [item for item in meetings if item.pk in (spoken_of if place is None else [spoken_of[place]])]
    for reference in people.references(request, said.each("person")):
        try:
            pks = {person.pk for person in people.everyone(request.viewer, reference)}
        except people.Unsettled as doubt:
            pks = set(doubt.pks)
        meetings = [item for item in meetings if any(person.pk in pks for person in item.attendees.all())]
    then = times.read(said.days("old", *roles), now)
    meetings = [item for item in meetings if times.is_then(item.start.astimezone(now.tzinfo), then)]
    if hints := set(words.content(" ".join(said.each("topic")))):
        on_topic = [item for item in meetings if hints.intersection(words.content(item.topic))]
        meetings = on_topic or [item for item in meetings if not item.topic]
    return meetings


def _intent(name: str, description: str, prefill: Callable[[Request, datetime], Call | Result], *card: str) -> Intent:
    """`card` is its candidate's label and preview."""

    def candidates(request: Request) -> list[Candidate]:
        is_open = prefill in (arrange, change) and (request.open_card(FIND.name) or request.open_card(MOVE.name))
        return [Candidate(label=card[0], preview=card[1], is_harmless=True, key="meeting card" if is_open else "")]

    def next_action(request: Request, results: Sequence[Result]) -> tuple[str, Call | Result] | None:
        if results:
            return None
        if request.viewer.employee is None:
            return "Meetings belong to employees.", booked.no_record()
        try:
            move = prefill(request, marked.now_for(request))
        except Refusal as refusal:
            question = f"{escape(str(refusal))} Which day or meeting do you mean?"
            return "I cannot tell which meeting is meant.", Result.say(Outcome.CLARIFY, question)
        return "I fill in what the message says. Nothing is booked, moved or cancelled without a yes.", move

    return Intent(name, description, (), next_action, candidates)


registry.extend(
    "meetings",
    intents=[
        _intent("meeting_request", "a request for a meeting", arrange, "Arrange a meeting", "Looks for free times."),
        _intent("meeting_change", "a change to a meeting", change, "Change a meeting", "Looks for a new time."),
        _intent("meeting_cancel", "a request to cancel a meeting", cancel, "Cancel a meeting", "Asks you first."),
        _intent("meeting_list", "a question about booked meetings", listing, "Your meetings", ""),
    ],
)

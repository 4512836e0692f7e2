"""The tools that look for times. They only propose; `actions` holds what a yes does."""

from datetime import date
from typing import Annotated, Any

from django.utils.translation import gettext_lazy as _
from pydantic import Field

from agents.core.cards import Card, CardKind, FieldError, OnCard, Values
from agents.models import Outcome
from agents.tools.argument_types import Clock, LongText, People, Weekday
from agents.tools.base import Privacy, Result, Tool, ToolContext
from agents.tools.markup import escape, join
from agents.tools.meetings import attendees, booked, constraints, options
from agents.tools.meetings.booked import MeetingId
from agents.tools.meetings.thread import Thread
from agents.tools.records import wording
from agents.tools.records.tool import SHOWN_NAMESAKES
from hrassist.employees.models import Employee
from hrassist.employees.query import Text
from hrassist.errors import Refusal
from hrassist.schedule.meetings import availability, services

MAX_OTHER_TIMES = 10
TEMPLATE = "meetings/card.html"

Minutes = Annotated[int | None, OnCard(_("Minutes"), required=True)]
Start = Annotated[date | None, OnCard(_("From"), required=True)]
End = Annotated[date | None, OnCard(_("To"))]
At = Annotated[Clock | None, OnCard(_("Starting at"))]
Earliest = Annotated[Clock | None, OnCard(_("Not before"))]
Latest = Annotated[Clock | None, OnCard(_("Over by"))]
Zone = Annotated[Text, OnCard(_("Time zone"), help=_("Of the times above. Empty for your own."))]
SkipDays = Annotated[list[date], Field(max_length=400)] | None
SkipWeekdays = Annotated[list[Weekday] | None, OnCard(_("Not on"))]
OtherTimes = Annotated[int, Field(ge=0, le=MAX_OTHER_TIMES)]


def find_meeting_times(
    context: ToolContext,
    people: Annotated[People | None, OnCard(_("With"), type="people")] = None,
    minutes: Minutes = services.USUAL_MINUTES,
    start: Start = None,
    end: End = None,
    at: At = None,
    earliest: Earliest = None,
    latest: Latest = None,
    zone: Zone = "",
    skip_days: SkipDays = None,
    skip_weekdays: SkipWeekdays = None,
    topic: Annotated[LongText, OnCard(_("About"))] = "",
    with_hr: Annotated[bool, OnCard(_("Someone from HR"))] = False,
    one_of: Annotated[People | None, OnCard(_("And any one of"), type="people")] = None,
    other_times: OtherTimes = 0,
    doubt: LongText = "",
) -> Result:
    """Propose times for a new meeting, between the days `start` and `end` (if unsaid, the next 7).
    `people`: ids or names. `zone`: IANA, only if they name one. `other_times`: offers turned down so far."""
    viewer = context.viewer
    if (asker := viewer.employee) is None:
        return booked.no_record()
    fits = {reference: attendees.fitting(viewer, reference) for reference in (*(people or ()), *(one_of or ()))}
    required, pool = ([fits[name][0] for name in names or () if len(fits[name]) == 1] for names in (people, one_of))
    settled: Values = {"people": _ids(required, asker), "one_of": _ids(pool, asker)}
    if unsettled := [name for name, found in fits.items() if len(found) != 1]:
        return _with_card(_ask_who(unsettled[0], fits, settled["people"]), **settled)
    party = attendees.party(viewer, required, pool, with_hr=with_hr)
    if not party.required and not party.pool:
        return _with_card(_ask(doubt, "Who would you like to meet?"), **settled)
    if minutes is None or start is None:
        return _with_card(_ask(doubt, _question(minutes, start)), **settled)
    try:
        topic = services.clean_topic(topic)
    except Refusal as refusal:
        raise FieldError("topic", str(refusal)) from None
    times: dict[str, Any] = {"minutes": minutes, "start": start, "end": end, "at": at, "earliest": earliest}
    times |= {"latest": latest, "zone": zone, "skip_days": skip_days, "skip_weekdays": skip_weekdays}
    wanted = constraints.checked(availability.zone_of(asker), **times, other_times=other_times)
    again = _as_json(FIND, **times, **settled, topic=topic, with_hr=with_hr)
    return _with_card(options.offer(asker, party, wanted, topic, again), **settled)


def find_new_time(
    context: ToolContext,
    meeting: MeetingId,
    minutes: Minutes = None,
    start: Start = None,
    end: End = None,
    at: At = None,
    earliest: Earliest = None,
    latest: Latest = None,
    zone: Zone = "",
    skip_days: SkipDays = None,
    skip_weekdays: SkipWeekdays = None,
    other_times: OtherTimes = 0,
    doubt: LongText = "",
) -> Result:
    """Propose to move or resize a booked meeting. Repeat what stays: its `minutes`, its day, its time."""
    viewer = context.viewer
    if (asker := viewer.employee) is None:
        return booked.no_record()
    found = booked.organised(viewer, [meeting], "move")
    if isinstance(found, Result):
        return found
    moving, own_zone = found[0], availability.zone_of(asker)
    staying = [person for person in booked.others(moving, viewer) if person.state != Employee.State.LEFT]
    if not staying:
        return Result.say(Outcome.DENIED, "Nobody else in that meeting is still in the directory. You can cancel it.")
    if minutes is None or start is None:
        now = f"The meeting is now on {booked.label(moving, viewer, own_zone)}."
        return _with_card(_ask(f"{now} {doubt}", _question(minutes, start)))
    times: dict[str, Any] = {"minutes": minutes, "start": start, "end": end, "at": at, "earliest": earliest}
    times |= {"latest": latest, "zone": zone, "skip_days": skip_days, "skip_weekdays": skip_weekdays}
    wanted = constraints.checked(own_zone, **times, other_times=other_times)
    again = _as_json(MOVE, **times, meeting=meeting)
    return _with_card(options.offer(asker, attendees.Party(staying), wanted, "", again, moving))


# `doubt` is the built-in reasoner's reason for leaving a value empty.
FIND = Tool(
    find_meeting_times,
    label=_("Looked for meeting times"),
    privacy=Privacy.OPEN,
    hidden=("doubt", "one_of"),
    card=CardKind("meeting", _("New meeting"), "meeting_request", TEMPLATE),
)
MOVE = Tool(
    find_new_time,
    label=_("Looked for a new time for a meeting"),
    privacy=Privacy.OPEN,
    hidden=("doubt",),
    card=CardKind("meeting", _("Change a meeting"), "meeting_change", TEMPLATE),
)


def _ids(people: list[Employee], asker: Employee) -> list[str]:
    return [person.employee_id for person in dict.fromkeys(people) if person != asker]


def _as_json(tool: Tool, **arguments: Any) -> Values:
    return tool.arguments(**arguments).model_dump(mode="json", exclude_defaults=True)


def _with_card(result: Result, **values: Any) -> Result:
    return result.model_copy(update={"card": Card(values={**values, "doubt": ""})})


def _question(minutes: int | None, start: date | None) -> str:
    if minutes is None:
        return "How long should it be?" if start else "When should it be, and how long?"
    return "When should it be?"


def _ask(doubt: str, question: str) -> Result:
    return Result.say(Outcome.CLARIFY, f"{escape(doubt.strip())} {question}".strip(), memory=Thread().memory)


def _ask_who(name: str, fits: dict[str, list[Employee]], beside: list[str]) -> Result:
    shown = fits[name][:SHOWN_NAMESAKES]
    thread = Thread(unsettled=name, namesakes=[person.employee_id for person in shown], beside=beside)
    if not shown:
        reply = f"I could not find {escape(name[:80])} in the directory, and I can only invite colleagues."
        reply += " Who do you mean?"
    else:
        listed = "\n".join(f"- {wording.introduce(person)}" for person in shown)
        reply = f"Several people fit “{escape(name)}”. Which one do you mean?\n\n{listed}"
    if more := [escape(other[:80]) for other, found in fits.items() if len(found) != 1 and other != name]:
        reply += f"\n\nI am not sure about {join(more)} either, so please add them by their full names."
    observation = f"{reply}\n\nTheir ids, in order: {', '.join(thread.namesakes)}" if shown else reply
    return Result(outcome=Outcome.CLARIFY, observation=observation, reply=reply, memory=thread.memory)

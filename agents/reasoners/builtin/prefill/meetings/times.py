"""From the spans about time to a period, times of day, a zone and a length. What is in doubt is left empty."""

import re
from copy import deepcopy
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from agents.reasoners.builtin.prefill.meetings.draft import Draft
from agents.reasoners.builtin.prefill.meetings.spans import Tagged
from agents.tools.meetings.tools import MAX_OTHER_TIMES
from hrassist.errors import Refusal
from hrassist.schedule.meetings.models import Meeting
from hrassist.schedule.worktime import zones
from hrassist.schedule.worktime.schedules import zone_named
from hrassist.text import when
from hrassist.text.when import dates, tokens

NOON = time(12)
# A range of hours up to this long is the meeting itself ("2-3 pm"), and a longer one where to look for it.
LONGEST_RANGE = timedelta(hours=2)
WEEK_AFTER = re.compile(r"\b(?:the )?(?:week after(?! next)|following week)\b", re.IGNORECASE)
ANY_TIME = re.compile(r"\bany ?time\b", re.IGNORECASE)
HOURS = re.compile(r"\d ?(?:[ap]m)? ?(?:[-–]|to|until|till) ?\d", re.IGNORECASE)
EARLIER = re.compile(r"\b(?:earlier|forward|sooner)\b", re.IGNORECASE)
OWN_ZONE = re.compile(r"(?:my|our|local) ", re.IGNORECASE)
NUMBER = re.compile(r"\b\d+\b")


def amended(before: Draft, said: Tagged, now: datetime) -> tuple[Draft, str]:
    """What is said replaces what stood on that point. With it comes the reason for any value that was left empty."""
    wanted, doubt = deepcopy(before), ""
    wanted.other_times = 0 if said.says_when else before.other_times
    try:
        _set_length(wanted, said, now)
        unused = NUMBER.findall(f"{said.untagged} {_set_times(wanted, said.words('when'), now)}")
        _set_zone(wanted, said)
        _shift(wanted, said.words("shift"), now)
    except Refusal as refusal:
        wanted.days, wanted.at = [], None
        return wanted, str(refusal)
    if unused:
        doubt = f"I am not sure what “{unused[0][:20]}” stands for."
        if said.each("length", "longer", "shorter"):
            wanted.days = []
        else:
            wanted.minutes = None
    return wanted, doubt


def moved(meeting: Meeting, said: Tagged, now: datetime) -> tuple[Draft, str]:
    """What the words leave unsaid stays as it is: "to 3 pm" keeps the day, and "45 minutes" keeps the start."""
    start = meeting.start.astimezone(now.tzinfo)
    as_it_is = Draft(days=[start.date()], minutes=meeting.minutes)
    if not said.each("when"):
        as_it_is.at = start.time()
    wanted, doubt = amended(as_it_is, said, now)
    is_ruled_out = wanted.days == as_it_is.days and (wanted.excluded_days or wanted.excluded_weekdays)
    if not said.says_when or is_ruled_out:
        wanted.days, wanted.at = Draft.usual(now.date()).days, None
    return wanted, doubt


def other_times(before: Draft, offered: list[tuple[datetime, datetime]], direction: str, now: datetime) -> Draft:
    """For "any others?", or with a direction for "anything later?" and "anything earlier?"."""
    wanted, zone = replace(before, at=None), zones.parse(before.zone) or now.tzinfo
    first, last = offered[0][0].astimezone(zone), offered[-1][1].astimezone(zone)
    if direction == "later" and first.date() == last.date():
        wanted.days, wanted.earliest, wanted.latest = [last.date()], last.time(), None
    elif direction == "later":
        wanted.days = Draft.usual(last.date() + timedelta(days=1)).days
    elif direction and (first.date() == last.date() or first.date() <= now.date()):
        wanted.days, wanted.earliest, wanted.latest = [first.date()], None, first.time()
    elif direction:
        wanted.days = dates.between(max(now.date(), first.date() - dates.WEEK), first.date() - timedelta(days=1))
    wanted.other_times = 0 if direction else min(before.other_times + 1, MAX_OTHER_TIMES)
    return wanted


def is_then(start: datetime, said: when.When) -> bool:
    return (
        (not said.days or start.date() in said.days)
        and said.at in (None, start.time())
        and (said.earliest or time.min) <= start.time() < (said.latest or time.max)
    )


def _set_length(wanted: Draft, said: Tagged, now: datetime) -> None:
    amounts = said.words("length"), said.words("longer"), said.words("shorter")
    length, more, less = (when.read(words, now).minutes for words in amounts)
    if said.each("length"):
        wanted.minutes = length
    if said.each("longer", "shorter"):
        wanted.minutes = wanted.minutes + (more or 0) - (less or 0) if wanted.minutes and (more or less) else None


def _set_times(wanted: Draft, text: str, now: datetime) -> str:
    """Returns the words that it had no use for."""
    if wanted.days and WEEK_AFTER.search(text):
        monday = dates.monday_of(wanted.days[-1]) + dates.WEEK
        text = WEEK_AFTER.sub(f"{monday} to {monday + timedelta(days=6)}", text, count=1)
    said = when.read(text, now)
    if said.unread:
        raise Refusal(f"I am not sure what time is meant by “{said.unread[0][:20]}”.")
    if said.minutes:
        raise Refusal("That names two lengths of time, and I am not sure what the second is for.")
    wanted.excluded_days = sorted({*wanted.excluded_days, *said.excluded_days} - {*said.days})
    wanted.excluded_weekdays = sorted({*wanted.excluded_weekdays, *said.excluded_weekdays})
    if said.days:
        wanted.days = _in_the_same_week(wanted.days, said.days, text)
        wanted.excluded_days = sorted({*wanted.excluded_days} - {*wanted.days})
        if len(wanted.days) == 1:
            wanted.excluded_weekdays = [day for day in wanted.excluded_weekdays if day != wanted.days[0].weekday()]
    if (hours := _hours(said, text)) is not None:
        wanted.at, wanted.earliest, wanted.latest = hours
        wanted.zone = ""
    if said.earliest and said.latest and HOURS.search(text):
        length = datetime.combine(now, said.latest) - datetime.combine(now, said.earliest)
        if length <= LONGEST_RANGE:
            wanted.at, wanted.earliest, wanted.latest, wanted.minutes = said.earliest, None, None, length.seconds // 60
    return said.rest(text)


def _hours(said: when.When, text: str) -> tuple[time | None, time | None, time | None] | None:
    """The exact start, the earliest start and the latest end, if the text speaks of the time of day."""
    if said.at is not None:
        return said.at, None, None
    if said.earliest is not None or said.latest is not None:
        return None, said.earliest, said.latest
    if len(halves := set(said.halves.values())) == 1:
        return (None, None, NOON) if halves == {"am"} else (None, NOON, None)
    return (None, None, None) if ANY_TIME.search(text) else None


def _set_zone(wanted: Draft, said: Tagged) -> None:
    if words := said.words("zone"):
        wanted.zone = "" if OWN_ZONE.match(words) else zone_named(words)
        if not wanted.zone and not OWN_ZONE.match(words):
            raise Refusal(f"I am not sure which time zone is meant by “{words[:40]}”.")


def _shift(wanted: Draft, text: str, now: datetime) -> None:
    if not text:
        return
    days = [
        token.count * {"day": 1, "week": 7}.get(token["unit"], 14)
        for token in tokens.scan(text)
        if token.kind == "length"
    ]
    step = timedelta(days=int(days[0])) if days else timedelta(minutes=when.read(text, now).minutes or 0)
    step *= -1 if EARLIER.search(text) else 1
    if not step or not wanted.days or not (days or wanted.at):
        raise Refusal("I am not sure what time to count that from.")
    starts = [datetime.combine(day, wanted.at or NOON) + step for day in wanted.days]
    wanted.days, wanted.at = [start.date() for start in starts], wanted.at and starts[0].time()


def _in_the_same_week(before: list[date], days: tuple[date, ...], text: str) -> list[date]:
    """After "next week", a bare "Thursday" is that week's."""
    named = [token for token in tokens.scan(text) if token.kind not in ("clock", "hours", "part", "ignored")]
    weeks = set(map(dates.monday_of, before))
    if len(weeks) != 1 or len(days) > 5 or any(token.kind != "weekday" or token["step"] for token in named):
        return list(days)
    monday = weeks.pop()
    return sorted(max(day, monday + timedelta(days=day.weekday())) for day in days)

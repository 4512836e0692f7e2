"""From the spans about time to a period, times of day, a zone and a length. What is in doubt is left empty."""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from agents.reasoners.builtin.prefill.marked import AMOUNTS, DAYS, Marked, not_understood
from agents.reasoners.builtin.prefill.meetings.draft import Draft
from agents.tools.meetings.tools import MAX_OTHER_TIMES
from hrassist.errors import Refusal
from hrassist.schedule.meetings.models import Meeting
from hrassist.schedule.worktime import zones
from hrassist.schedule.worktime.schedules import zone_named
from hrassist.text import when
from hrassist.text.when import dates, lengths, tokens

NOON = time(12)
# A range of hours up to this long is the meeting itself ("2-3 pm"), and a longer one where to look for it.
LONGEST_RANGE = timedelta(hours=2)
# The roles that say something about the wanted time or length.
TIMES = (*(role for role in DAYS if role != "old"), *AMOUNTS, "zone")
HOURS = re.compile(r"\d ?(?:[ap]m)? ?(?:[-–]|to|until|till) ?\d", re.IGNORECASE)
BARE_HOUR = re.compile(r"(?<![\w/.:-])(?:(?:1[0-2]|\d)(?P<range> ?(?:-|to) ?\d\d?)?|\d\d?\.\d\d)(?![\w/.:-])")
ONE_AT_A_TIME = "I book one meeting at a time, not a series."
OWN_ZONE = re.compile(r"(?:my|our|local) ", re.IGNORECASE)


def amended(before: Draft, said: Marked, now: datetime) -> tuple[Draft, str]:
    """What is said replaces what stood on that point. With it comes the reason for any value that was left empty."""
    wanted, doubt = deepcopy(before), ""
    wanted.other_times = 0 if said.has(*TIMES) else before.other_times
    unused = said.unused(*TIMES, "old", "person", "drop", "topic")
    amounts = [text for text, kind in unused if kind in ("number", "minutes")]
    try:
        _set_length(wanted, said)
        if amounts and not said.has("length", "longer", "shorter"):
            unused = [item for item in unused if item[0] not in amounts]
            raise not_understood(amounts)
    except Refusal as refusal:
        wanted.minutes, doubt = None, str(refusal)
    minutes = wanted.minutes
    try:
        text = said.days("when", "half", "new_start", with_lead=not said.has("new_start"))
        _set_times(wanted, text, now, said.anchor(lambda words: read(words, now, wanted.chosen_days(now.date()))))
        if said.has("length") and wanted.at and minutes and wanted.minutes and wanted.minutes > minutes:
            # Hours that are longer than the stated length are where to look.
            end = (datetime.combine(now, wanted.at) + timedelta(minutes=wanted.minutes)).time()
            wanted.at, wanted.earliest, wanted.latest, wanted.minutes = None, wanted.at, end, minutes
        _leave_out(wanted, said, now)
        _set_end(wanted, said, now)
        _set_zone(wanted, said)
        _shift(wanted, said, now)
        if unused:
            raise Refusal(ONE_AT_A_TIME) if unused[0][1] == "repeats" else not_understood(text for text, _ in unused)
    except Refusal as refusal:
        wanted.days, wanted.at, doubt = [], None, str(refusal)
    return wanted, doubt


def moved(meeting: Meeting, said: Marked, now: datetime) -> tuple[Draft, str]:
    """What the words leave unsaid stays as it is: "to 3 pm" keeps the day, and "45 minutes" keeps the start."""
    start = meeting.start.astimezone(now.tzinfo)
    as_it_is = Draft(days=[start.date()], minutes=meeting.minutes)
    if not said.has("when", "except") or "same" in said.text.lower():
        as_it_is.at = start.time()
    wanted, doubt = amended(as_it_is, said, now)
    is_ruled_out = wanted.days == as_it_is.days and (wanted.excluded_days or wanted.excluded_weekdays)
    if not doubt and (not said.has(*TIMES) or is_ruled_out):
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


def read(text: str, now: datetime, card: Sequence[date] = (), anchor: Sequence[date] = ()) -> when.When:
    """A number that is no part of a date is the hour: "Monday 9". Raises Refusal unless all of the text is used."""
    said = when.read_near(text, now, card, anchor=anchor)
    if not said.has_clock and (bare := BARE_HOUR.search(said.rest)):
        text = f"{text[: bare.start()]}{'from' if bare['range'] else 'at'} {text[bare.start() :]}"
        said = when.read_near(text, now, card, anchor=anchor)
    if said.unread or said.minutes:
        raise not_understood(said.unread or [text])
    return said


def _minutes(said: Marked, role: str) -> int:
    length = lengths.read(" ".join(said.each(role)))
    if length.unit != "minute" and (length.unit or length.size < 5):
        raise not_understood(said.each(role))
    return round(length.size)


def _set_length(wanted: Draft, said: Marked) -> None:
    if said.has("length"):
        wanted.minutes = _minutes(said, "length")
    for role, sign in (("longer", 1), ("shorter", -1)):
        if said.has(role):
            wanted.minutes = wanted.minutes and wanted.minutes + sign * _minutes(said, role)


def _set_times(wanted: Draft, text: str, now: datetime, anchor: Sequence[date] = ()) -> None:
    card = wanted.chosen_days(now.date())
    said = read(text, now, card, anchor)
    if said.days:
        # After one day, "the week after" is the same weekday.
        is_same_weekday = len(card) == 1 and len(said.days) == 7 and any(token["side"] for token in tokens.scan(text))
        wanted.days = [said.days[card[0].weekday()]] if is_same_weekday else list(said.days)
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


def _leave_out(wanted: Draft, said: Marked, now: datetime) -> None:
    text = said.left_out()
    heard = read(text, now, wanted.chosen_days(now.date()))
    if (heard.at and wanted.at in (None, heard.at)) or (heard.earliest and heard.latest):
        raise not_understood([text])
    if heard.is_weekly:
        wanted.excluded_weekdays = sorted({*wanted.excluded_weekdays, *(day.weekday() for day in heard.days)})
    elif heard.days:
        wanted.excluded_days = sorted({*wanted.excluded_days, *heard.days})
    if heard.has_clock or not heard.days:  # "Not before 10" sets the earliest start.
        wanted.earliest, wanted.latest = heard.latest or wanted.earliest, heard.earliest or wanted.latest


def _set_end(wanted: Draft, said: Marked, now: datetime) -> None:
    if text := said.days("new_end"):
        heard = read(text, now)
        if (end := heard.at or heard.latest) is None or wanted.at is None or end <= wanted.at:
            raise Refusal("I am not sure when it would then start.")
        wanted.minutes = (datetime.combine(now, end) - datetime.combine(now, wanted.at)).seconds // 60


def _hours(said: when.When, text: str) -> tuple[time | None, time | None, time | None] | None:
    """The exact start, the earliest start and the latest end, if the text speaks of the time of day."""
    if said.at is not None:
        return said.at, None, None
    if said.earliest is not None or said.latest is not None:
        return None, said.earliest, said.latest
    return (None, None, None) if re.search("any ?time", text, re.IGNORECASE) else None


def _set_zone(wanted: Draft, said: Marked) -> None:
    if words := " ".join(said.each("zone")):
        wanted.zone = "" if OWN_ZONE.match(words) else zone_named(words)
        if not wanted.zone and not OWN_ZONE.match(words):
            raise Refusal(f"I am not sure which time zone is meant by “{words[:40]}”.")


def _shift(wanted: Draft, said: Marked, now: datetime) -> None:
    if not said.has("shift"):
        return
    if not said.is_amount("shift"):
        _set_times(wanted, said.days("shift"), now)
        return
    count, unit = lengths.read(" ".join(said.each("shift")))
    days = int(count) * {"day": 1, "week": 7}.get(unit, 0)
    step = (timedelta(days=days) if days else timedelta(minutes=_minutes(said, "shift"))) * said.direction()
    if not wanted.days or not (days or wanted.at):
        raise Refusal("I am not sure what time to count that from.")
    starts = [datetime.combine(day, wanted.at or NOON) + step for day in wanted.days]
    wanted.days, wanted.at = [start.date() for start in starts], wanted.at and starts[0].time()

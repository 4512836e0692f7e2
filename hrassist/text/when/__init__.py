"""Reads the days, times and lengths that a request names, looking forward: "Monday to Wednesday", "at 3".

The rules, where people differ:

- Weeks begin on Monday. "Next Thursday" is the Thursday of next week, whatever today is. A plain "Thursday" is the
  first one after today, and "this Thursday" may be today.
- "This week" is what is left of it. Once its last working day is over, it is the week that comes.
- A date without a year is the next one, unless it passed in the last 30 days: then it is that day, to be refused.
- 03/04 is refused, since it reads two ways; 25/04 and 04/25 are not.
- An hour from 1 to 7 is in the afternoon, unless the words say otherwise.
"""

from collections.abc import Sequence
from datetime import date, datetime, time

from hrassist.errors import Refusal
from hrassist.text.periods import DAY
from hrassist.text.when import clock, dates, days, tokens
from hrassist.text.when.dates import WorksOn
from hrassist.text.when.meaning import JOINING, When
from hrassist.text.when.tokens import Half, Token

__all__ = ["JOINING", "Half", "When", "read", "read_near"]

# "The 2nd" is in the card's month, unless another month's is within so many days of the card.
NEAR = 10


def _is_weekday(day: date) -> bool:
    return day.weekday() < 5


def read(text: str, now: datetime, *, works_on: WorksOn = _is_weekday, anchor: Sequence[date] = ()) -> When:
    """`now` is in the asker's zone, and "the day after" counts from `anchor`.

    Raises Refusal for a date or time that does not exist or reads two ways.
    """
    found = tokens.scan(text)
    said = days.Reader(text, found, now, works_on, anchor).read()
    clock.read(found, said)
    said.use(*(token.span for token in found if token.kind == "ignored"))
    return said


def read_near(
    text: str,
    now: datetime,
    card: Sequence[date],
    *,
    works_on: WorksOn = _is_weekday,
    anchor: Sequence[date] = (),
    is_inside: bool = False,
) -> When:
    """As `read`, for a correction: what the words lack, a week, month, year or the days of a month, is the card's."""
    found = tokens.scan(text)
    if 0 < len(card) < 28 and found and found[0]["month"] == text.lower():
        text = f"{card[0].day} {text} to {card[-1].day} {text}"
    readings, refusal = [], Refusal()
    for today in _vantages(found, card, now.date(), is_inside):
        try:
            then = datetime.combine(today, time(), now.tzinfo) if today else now
            readings.append(read(text, then, works_on=works_on, anchor=anchor or card))
        except Refusal as error:
            refusal = error
    if not readings:
        raise refusal
    if len(readings) == 1 or not all(each.days for each in readings):
        return readings[0]
    # Only days that have begun are corrected to others in the past.
    earliest = card[0] - NEAR * DAY if card[0] <= now.date() else now.date()
    readings = [each for each in readings if each.days[0] >= earliest] or readings
    nearest = min(readings, key=lambda each: distance(each.days[0], card))
    return nearest if distance(nearest.days[0], card) <= NEAR or any(token["month"] for token in found) else readings[0]


def distance(day: date, card: Sequence[date]) -> int:
    return max((card[0] - day).days, (day - card[-1]).days, 0)


def _vantages(found: list[Token], card: Sequence[date], today: date, is_inside: bool) -> list[date | None]:
    """The days from which to look ahead, the likeliest first. None is today."""
    kinds = {token.kind for token in found}
    if not card or any(token["step"] or token["later"] for token in found) or kinds & {"near", "ahead", "coming"}:
        return [None]
    first = card[0]
    if kinds & {"date", "iso", "numeric", "month", "feast", "nth"}:
        return [None, first]
    if "ordinal" in kinds:
        return [first] if is_inside else [first.replace(day=1), first - NEAR * DAY, first]
    # A weekday is in the card's week, unless that day has passed.
    return [first - DAY if is_inside else max(dates.monday_of(first) - DAY, min(first - DAY, today))]

"""What a phrase about time says. `days` and `clock` each fill in their part."""

import re
from dataclasses import dataclass, field
from datetime import date, time

from hrassist.text.when.tokens import Half, Span, blanked

# The words that may stand between the days and times of a phrase.
JOINING = (
    "a|after|all|also|and|any|as|at|before|beginning|being|between|both|by|days?|during|either|ending|every|for|from|in"
    "|including|inclusive|is|just|n|of|off|on|only|or|plus|right|starting|the|through|thru|till?|to|too|until|up|well"
    "|whole|with"
)


@dataclass
class When:
    # The text, with spaces in place of what was understood.
    rest: str
    # Sorted, with weekends. A past day that was named is kept, for the caller to refuse.
    days: tuple[date, ...] = ()
    # None for half a day of which it was not said which half.
    halves: dict[date, Half | None] = field(default_factory=dict)
    # These are there even if no day was named: "half a day", and "the morning" or "the afternoon" if only one of them.
    is_half_day: bool = False
    part: Half | None = None
    earliest: time | None = None
    latest: time | None = None
    at: time | None = None
    # A time of day was given by the clock, and not only as "morning".
    has_clock: bool = False
    minutes: int | None = None
    # Only weekdays are named, and no week.
    is_weekly: bool = False
    # The days are to be chosen from, not all meant: "Monday or Tuesday", "before Friday", "in May".
    is_window: bool = False

    def use(self, *spans: Span) -> None:
        self.rest = blanked(self.rest, spans)

    @property
    def unread(self) -> list[str]:
        """With any of these words the rest may be half a reading: ask, do not act."""
        return [word for word in re.findall(r"\w+", self.rest) if not re.fullmatch(JOINING, word, re.I)]

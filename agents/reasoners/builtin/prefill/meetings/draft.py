"""The times on a meeting card, in a form that is easy to amend."""

from dataclasses import dataclass, field
from datetime import date, time, timedelta

from agents.core.cards import Values
from agents.tools.argument_types import WEEKDAYS
from hrassist.schedule.meetings.services import HORIZON_DAYS, USUAL_DAYS, USUAL_MINUTES


@dataclass
class Draft:
    """Without days or minutes, the card asks for them."""

    days: list[date] = field(default_factory=list)
    minutes: int | None = USUAL_MINUTES
    at: time | None = None
    earliest: time | None = None
    latest: time | None = None
    zone: str = ""
    excluded_days: list[date] = field(default_factory=list)
    excluded_weekdays: list[int] = field(default_factory=list)
    other_times: int = 0

    @classmethod
    def usual(cls, first: date) -> "Draft":
        return cls([first + timedelta(days=offset) for offset in range(USUAL_DAYS)])

    @classmethod
    def of(cls, card: Values) -> "Draft":
        ends = [date.fromisoformat(day) for day in (card["start"], card["end"] or card["start"]) if card["start"]]
        skipped = sorted(set(map(date.fromisoformat, card["skip_days"] or ())) - set(ends))
        at, earliest, latest = (card[name] and time.fromisoformat(card[name]) for name in ("at", "earliest", "latest"))
        days = [day for day in _between(*ends) if day not in skipped] if ends else []
        weekdays = sorted(map(WEEKDAYS.index, card["skip_weekdays"] or ()))
        return cls(days, card["minutes"], at, earliest, latest, card["zone"], skipped, weekdays, card["other_times"])

    def chosen_days(self, today: date) -> list[date]:
        """Empty if they are only the usual ones, or have passed."""
        return [] if self.days == self.usual(today).days else [day for day in self.days if day >= today]

    def arguments(self) -> Values:
        """Only those that have a value, and `minutes`, which has a default."""
        days = [day for day in self.days if day not in self.excluded_days]
        gaps = set(_between(days[0], days[-1])) - set(days) if days else set()
        values = {
            "start": days and days[0].isoformat(),
            "end": days and days[-1].isoformat(),
            **{name: f"{at:%H:%M}" for name in ("at", "earliest", "latest") if (at := getattr(self, name))},
            "zone": self.zone,
            "skip_days": [day.isoformat() for day in sorted({*gaps, *self.excluded_days})[: 2 * HORIZON_DAYS]],
            "skip_weekdays": [WEEKDAYS[day] for day in self.excluded_weekdays],
            "other_times": self.other_times,
        }
        return {"minutes": self.minutes, **{name: value for name, value in values.items() if value}}


def _between(first: date, last: date) -> list[date]:
    """A card can hold any dates, so this stops where no meeting could be."""
    return [first + timedelta(days=offset) for offset in range(min((last - first).days, 2 * HORIZON_DAYS) + 1)]

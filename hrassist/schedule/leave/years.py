"""How a balance runs through leave years: what is added, what is booked and what lapses. Plain arithmetic."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from fractions import Fraction

from dateutil.relativedelta import relativedelta

DAY = timedelta(days=1)
MONTHS = 12

# An amount of leave on a day, in the unit of the balance.
Entry = tuple[date, Fraction]


@dataclass(frozen=True)
class Terms:
    # The month and day on which each leave year starts.
    starts: tuple[int, int]
    # For a whole year. None when it is not known, and then neither is any later year.
    entitlement: Fraction | None = None
    # A twelfth is added as each month of the leave year starts. Otherwise all of it is added on the first day.
    is_monthly: bool = False
    # None is no limit.
    carry_over_cap: Fraction | None = None
    # Leave that was carried over and not taken in so many months expires.
    carry_over_months: int | None = None

    def year_of(self, day: date) -> tuple[date, date]:
        """The first and last day of the leave year that holds this day."""
        first = date(day.year - ((day.month, day.day) < self.starts), *self.starts)
        return first, first + relativedelta(years=1) - DAY

    def grants(self, first: date) -> list[Entry]:
        if self.entitlement is None:
            return []
        if not self.is_monthly:
            return [(first, self.entitlement)]
        return [(first + relativedelta(months=month), self.entitlement / MONTHS) for month in range(MONTHS)]

    def expiry(self, first: date) -> date | None:
        """The last day on which leave that was carried into this year can be taken."""
        return first + relativedelta(months=self.carry_over_months) - DAY if self.carry_over_months else None


@dataclass(frozen=True)
class Year:
    first: date
    last: date
    # Today's balance in the current year, and what was carried over in a later one.
    opening: Fraction
    grants: list[Entry]
    booked: Fraction
    # Carried-over leave that is not taken in time, with the last day on which it could be.
    expired: Entry | None
    carry_over_cap: Fraction | None

    def added_by(self, day: date) -> Fraction:
        return sum((amount for granted, amount in self.grants if granted <= day), Fraction(0))

    def expired_by(self, day: date) -> Fraction:
        return self.expired[1] if self.expired and self.expired[0] < day else Fraction(0)

    def on(self, day: date) -> Fraction:
        """What is free to take on this day: leave that is booked for later in the year is already taken off."""
        return self.opening + self.added_by(day) - self.booked - self.expired_by(day)

    @property
    def closing(self) -> Fraction:
        return self.on(self.last)

    @property
    def lapsing(self) -> Fraction:
        """What the cap cuts off at the year's end. A debt is carried over whole."""
        return Fraction(0) if self.carry_over_cap is None else max(self.closing - self.carry_over_cap, Fraction(0))


def run(terms: Terms, today: date, balance: Fraction, booked: Iterable[Entry]) -> Iterator[Year]:
    """The current leave year, then each later one for as long as the terms allow, which may be without end.

    `balance` holds what was added up to today, and none of `booked`. Leave of earlier years counts in the current one.
    """
    booked, year = list(booked), None
    first, last = terms.year_of(today)
    while year is None or terms.entitlement is not None:
        taken = [(day, amount) for day, amount in booked if day <= last and (year is None or day >= first)]
        expired = None
        # How much of today's balance was carried over is not on record, so only later years have an expiry.
        if year and (expiry := terms.expiry(first)):
            unused = balance - sum(amount for day, amount in taken if day <= expiry)
            expired = (expiry, unused) if unused > 0 else None
        grants = [(day, amount) for day, amount in terms.grants(first) if day > today]
        total = sum((amount for _, amount in taken), Fraction(0))
        year = Year(first, last, balance, grants, total, expired, terms.carry_over_cap)
        yield year
        balance = year.closing - year.lapsing
        first, last = terms.year_of(last + DAY)

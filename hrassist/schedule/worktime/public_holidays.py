"""Public holidays and weekends from the `holidays` library, with HR's changes laid over them.

Only the changes are stored, so each new year is filled without anyone's doing.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from babel import Locale
from django.utils import timezone

if TYPE_CHECKING:
    from holidays import HolidayBase


@dataclass(frozen=True)
class Change:
    day: date
    # Empty when the day is worked after all.
    name: str
    # The library's name for the day, by which a yearly change follows a feast that moves.
    replaces: str = ""
    is_yearly: bool = False


class Holidays(Mapping[date, str]):
    """Any day can be looked up. Iterating gives this year and the next."""

    def __init__(self, country: str, subdivision: str, changes: Iterable[Change] = ()) -> None:
        self._place = (country, subdivision)
        # A change to one day wins over a yearly one.
        self._changes = sorted(changes, key=lambda change: not change.is_yearly)
        self._years: dict[int, dict[date, str]] = {}

    def year(self, year: int) -> dict[date, str]:
        if year not in self._years:
            listed = official(*self._place, year)
            days = dict(listed)
            for change in self._changes:
                days |= dict.fromkeys(days_of(change, year, listed), change.name)
            self._years[year] = {day: name for day, name in sorted(days.items()) if name}
        return self._years[year]

    def __getitem__(self, day: date) -> str:
        return self.year(day.year)[day]

    def __iter__(self) -> Iterator[date]:
        year = timezone.localdate().year
        return iter([*self.year(year), *self.year(year + 1)])

    def __len__(self) -> int:
        return sum(1 for _ in self)


def days_of(change: Change, year: int, listed: Mapping[date, str]) -> list[date]:
    if not change.is_yearly or year < change.day.year:
        return [change.day] if change.day.year == year else []
    if change.replaces:
        return [day for day, name in listed.items() if name == change.replaces]
    try:
        return [change.day.replace(year=year)]
    except ValueError:  # 29 February
        return []


@lru_cache(maxsize=1024)
def official(country: str, subdivision: str, year: int) -> Mapping[date, str]:
    if country not in countries():
        return {}
    return dict(_calendar(country, subdivision if subdivision in subdivisions(country) else None, year))


@cache
def countries() -> dict[str, str]:
    """English names by code."""
    from holidays.registry import COUNTRIES

    names = Locale("en").territories
    return {code: names.get(code, name) for name, code, *_ in COUNTRIES.values()}


@cache
def subdivisions(country: str) -> dict[str, str]:
    """Names by code, for the regions that have holidays of their own."""
    if country not in countries():
        return {}
    calendar = _calendar(country)
    names = {code: name for name, code in reversed(calendar.subdivisions_aliases.items())}
    return {code: names.get(code, code) for code in calendar.subdivisions}


@cache
def vary_by_region(country: str) -> bool:
    year = timezone.localdate().year
    national = official(country, "", year).keys()
    return any(official(country, region, year).keys() != national for region in subdivisions(country))


@cache
def weekend(country: str) -> frozenset[int]:
    if country not in countries():
        return frozenset({5, 6})
    # Some countries have moved their weekend, and the library settles it when it fills a year.
    return frozenset(_calendar(country, None, timezone.localdate().year).weekend)


def _calendar(country: str, subdivision: str | None = None, year: int | None = None) -> "HolidayBase":
    # Imported here, because it loads every country and most commands need none.
    import holidays

    return holidays.country_holidays(country, subdiv=subdivision, years=year, language="en_US")

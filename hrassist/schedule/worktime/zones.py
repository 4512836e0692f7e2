"""Time zones, from the ways that HR systems and people name them."""

from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from babel import Locale
from babel.core import get_global

from hrassist.text import words

# People who say "EST" mean New York's clock all year, where the database's "EST" never changes.
EVERYDAY_NAMES = {
    "America/New_York": ("est", "edt", "et", "eastern", "us eastern"),
    "America/Chicago": ("cdt", "ct", "central", "us central"),
    "America/Denver": ("mst", "mdt", "mt", "mountain"),
    "America/Los_Angeles": ("pst", "pdt", "pt", "pacific", "us pacific"),
    "Europe/Paris": ("cet", "cest", "central european"),
    "Europe/Athens": ("eet", "eest", "eastern european"),
    "Asia/Tokyo": ("jst",),
    "Asia/Singapore": ("sgt",),
}
# Countries whose other clocks are on outlying islands.
MAINLANDS = {"ES": "Europe/Madrid", "NZ": "Pacific/Auckland", "PT": "Europe/Lisbon"}
COUNTRY_NAMES = {
    "US": ("us", "usa", "united states of america"),
    "GB": ("uk", "britain", "great britain", "england", "scotland", "wales", "northern ireland"),
    "AE": ("uae",),
    "CZ": ("czech republic",),
    "TR": ("turkey",),
}


def cldr(name: Any) -> Any:
    return get_global(name)


@cache
def names() -> frozenset[str]:
    return frozenset(available_timezones() - {"Factory", "localtime"})


def parse(text: str) -> ZoneInfo | None:
    """A name from the time zone database or from Windows, or an everyday one such as "Pacific"."""
    name = _spellings().get(" ".join(text.casefold().split()))
    return ZoneInfo(name) if name else None


def country_of(name: str) -> str:
    """The code of the zone's country. Empty for a name such as "CET", which many countries share."""
    if "/" not in name or (zone := parse(name)) is None:
        return ""
    return str(cldr("zone_territories").get(cldr("zone_aliases").get(zone.key, zone.key), ""))


def of_country(country: str) -> list[str]:
    return [name for name in cldr("territory_zones").get(country, ()) if name in names()]


def only_zone(country: str) -> str:
    """The country's one time zone, or its mainland's. Otherwise empty."""
    found = of_country(country)
    return found[0] if len({offsets(name) for name in found}) == 1 else MAINLANDS.get(country, "")


def offsets(name: str) -> tuple[timedelta | None, ...]:
    """The zone's offsets from UTC in January and July. Zones that agree on both show the same time."""
    year = datetime.now(UTC).year
    return tuple(datetime(year, month, 15, tzinfo=ZoneInfo(name)).utcoffset() for month in (1, 7))


@cache
def cities() -> dict[str, str]:
    """The cities that name a zone, folded, without any that name two."""
    found: dict[str, set[str]] = {}
    for country in cldr("territory_zones"):
        for name in of_country(country):
            found.setdefault(words.fold(name.rpartition("/")[2]), set()).add(name)
    return {city: min(zones) for city, zones in found.items() if len(zones) == 1}


@cache
def countries() -> dict[str, str]:
    """Country codes by folded English name."""
    listed = {words.fold(name): code for code, name in Locale("en").territories.items() if of_country(code)}
    return listed | {name: code for code, others in COUNTRY_NAMES.items() for name in others}


@cache
def _spellings() -> dict[str, str]:
    windows = {label.casefold(): name for label, name in cldr("windows_zone_mapping").items() if name in names()}
    everyday = {label: name for name, labels in EVERYDAY_NAMES.items() for label in labels}
    return windows | {name.casefold(): name for name in names()} | everyday

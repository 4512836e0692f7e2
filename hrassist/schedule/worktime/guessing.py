"""Where a location is, from its name and its people's time zones. Signs that disagree give no guess."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from functools import cache

from hrassist.schedule.worktime import public_holidays, zones
from hrassist.schedule.worktime.models import location_key
from hrassist.text import words

SEPARATOR = re.compile(r"[,;/|()]|\s[-–—]\s")
PREMISES = re.compile(r"\b(?:head|main|offices?|hq|headquarters|remote|campus|branch|site|plant|warehouse|hub)\b")
# As in "Austin, TX". Without the comma, "Head office - HR" would be in Croatia.
CODE = re.compile(r",\s*([A-Z]{2,3})\s*$")
# Their regions are written without the country, and hold many namesakes of cities elsewhere.
FEDERATIONS = ("US", "CA", "AU")
# Regions that are as often a city somewhere else.
TWO_PLACES = ("washington", "victoria")
# The regions of the larger cities that name a time zone, where the region has another name.
CITY_REGIONS = {
    "GB": {"london": "ENG", "belfast": "NIR"},
    "CA": {"toronto": "ON", "montreal": "QC", "vancouver": "BC", "edmonton": "AB", "winnipeg": "MB", "halifax": "NS"},
    "AU": {"sydney": "NSW", "melbourne": "VIC", "brisbane": "QLD", "perth": "WA", "adelaide": "SA", "hobart": "TAS"},
}


@dataclass(frozen=True)
class Place:
    country: str = ""
    subdivision: str = ""
    time_zone: str = ""


def for_records(records: Iterable[tuple[str, str]]) -> dict[str, dict[str, str]]:
    """From pairs of location and time zone, each location's fields by its key."""
    names: dict[str, str] = {}
    stated = defaultdict(set)
    for name, zone in sorted(records):
        if key := location_key(name):
            names.setdefault(key, " ".join(name.split()))
            stated[key].add(zone)
    return {key: {"name": name, **asdict(guess(name, stated[key]))} for key, name in names.items()}


def guess(name: str, time_zones: Collection[str] = ()) -> Place:
    parts = [" ".join(PREMISES.sub("", words.fold(part)).split()) for part in SEPARATOR.split(name)]
    code = match[1] if (match := CODE.search(name)) else ""
    signs = [found for found in (*map(_countries_named, parts), _countries_coded(code)) if found]
    stated = sorted({known.key for known in map(zones.parse, time_zones) if known})
    clocks = {zones.offsets(zone) for zone in stated}
    if signs:
        fitting = {
            country
            for country in set.intersection(*signs)
            if not clocks or clocks & set(map(zones.offsets, zones.of_country(country)))
        }
    else:
        fitting = {zones.country_of(text) for text in time_zones if text}
    country = min(fitting) if len(fitting) == 1 else ""
    if stated:
        zone = stated[0] if len(clocks) == 1 else ""
    else:
        cities = [zones.cities()[part] for part in parts if zones.cities().get(part) in zones.of_country(country)]
        zone = cities[0] if cities else zones.only_zone(country)
    if not country or country not in public_holidays.countries():
        return Place(time_zone=zone)
    regions = {key for key, label in public_holidays.subdivisions(country).items() if words.fold(label) in parts}
    regions = regions or {region for city, region in CITY_REGIONS.get(country, {}).items() if city in parts}
    if country in FEDERATIONS and code != country and code in public_holidays.subdivisions(country):
        regions = {code}
    return Place(country, min(regions) if len(regions) == 1 else "", zone)


def _countries_named(part: str) -> set[str]:
    found = {zones.countries().get(part, ""), zones.country_of(zones.cities().get(part, ""))}
    return (found | _regions().get(part, set())) - {""} if part else set()


def _countries_coded(code: str) -> set[str]:
    if not code:
        return set()
    found = {country for country in FEDERATIONS if code in public_holidays.subdivisions(country)}
    return found | {code} if zones.of_country(code) else found


@cache
def _regions() -> dict[str, set[str]]:
    found = defaultdict(set)
    for country in FEDERATIONS:
        for name in map(words.fold, public_holidays.subdivisions(country).values()):
            if name not in TWO_PLACES:
                found[name].add(country)
    return dict(found)

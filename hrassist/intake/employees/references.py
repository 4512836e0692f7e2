"""Find the person whom a cell refers to. Nothing is matched loosely, because a link grants access."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from hrassist.employees.models import Employee
from hrassist.employees.status_words import REPLACED
from hrassist.files.tables.headers import fold

FORMATTED_NUMBER = re.compile(r"([1-9]\d{0,2}(?:[,. ]\d{3})+)|(\d+)[.,]00?")

_NAME_AND_KEY = re.compile(r"([^(\[<]*)[(\[<]([^()\[\]<>]+)[)\]>]")
# What follows a comma without being a first name.
_SUFFIX = re.compile(r"(?i:jr|sr|ii|iii|iv|esq|ph\.?d|m\.?d|mba|[bm]sc|cpa|cfa|rn|pmp|dds|jd)\.?")


def in_spoken_order(name: str) -> str:
    """ "Okafor, Ada" as "Ada Okafor". A name such as "Ada Okafor, PhD" stays as it is."""
    last, *rest = (part.strip() for part in name.split(","))
    given = [part for part in rest if not _SUFFIX.fullmatch(part)]
    if len(given) != 1 or not (last and given[0]):
        return name
    return ", ".join([f"{given[0]} {last}", *(part for part in rest if part != given[0])])


def name_key(name: str) -> str:
    """The same for "Okafor, Ada N" and "Ada N. Okafor"."""
    return fold((in_spoken_order(name) if "," in name else name).replace(".", " ").replace(",", " "))


def loose_id(employee_id: str) -> str:
    """An id without what a spreadsheet or a typist changes: leading zeros, number formats, and case."""
    if number := FORMATTED_NUMBER.fullmatch(employee_id):
        employee_id = number[2] or re.sub(r"\D", "", number[1])
    return employee_id.lstrip("0") if employee_id.isdigit() else employee_id.casefold()


class People:
    def __init__(self, people: Iterable[tuple[str, str, str]]) -> None:
        """Each person is an id, a name and an email."""
        self._ids: set[str] = set()
        self._by_loose_id: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_email: dict[str, list[str]] = defaultdict(list)
        for employee_id, name, email in people:
            self._ids.add(employee_id)
            self._by_loose_id[loose_id(employee_id)].append(employee_id)
            self._by_name[name_key(name)].append(employee_id)
            self._by_email[email.casefold()].append(employee_id)

    @classmethod
    def stored(cls) -> "People":
        """Everyone on record, except those whose id changed hands, who may be stored again under their present id."""
        return cls(Employee.objects.exclude(activity=REPLACED).values_list("employee_id", "name", "email").iterator())

    def find(self, text: str) -> list[str]:
        """The ids of everyone who fits an id, an email, a full name, or "Name (id)"."""
        if found := self._by_key(text) or self._named(text):
            return found
        if both := _NAME_AND_KEY.fullmatch(text):
            keyed, named = self._by_key(both[2].strip()), self._named(both[1])
            return keyed if not named or set(keyed) <= set(named) else []
        return []

    def _by_key(self, text: str) -> list[str]:
        if text in self._ids:
            return [text]
        return self._by_email.get(text.casefold(), []) if "@" in text else self._by_loose_id.get(loose_id(text), [])

    def _named(self, text: str) -> list[str]:
        return self._by_name.get(name_key(text), [])


def find_cycle(manager_of: Mapping[str, str | None]) -> list[str]:
    """The ids on one reporting loop, or none."""
    cleared: set[str] = set()
    for start in manager_of:
        path: dict[str, None] = {}
        person: str | None = start
        while person is not None and person not in cleared:
            if person in path:
                return list(path)[list(path).index(person) :]
            path[person] = None
            person = manager_of.get(person)
        cleared.update(path)
    return []

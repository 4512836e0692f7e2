"""Whether a row is the person who is stored under its id. The signs are the name, the work email and the hire date."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from hrassist.employees.models import Employee
from hrassist.files.tables.headers import fold

Values = Mapping[str, Any]
# By employee id. A row has only the fields that its file has a column for.
People = Mapping[str, Values]


def is_same_person(stored: Values, row: Values) -> bool:
    """One sign may change by itself, except the first name, which needs another sign to vouch for it."""
    email, hired = _agrees(stored, row, "email"), _agrees(stored, row, "hire_date")
    old, new = _name(stored), _name(row)
    if not new or set(old) <= set(new) or set(new) <= set(old):
        return email is not False or hired is not False
    if old[0] == new[0]:
        # A new surname often brings a new address with it.
        if email:
            return True
        if hired is not None:
            return hired
        return email is None or (stored["state"] != Employee.State.LEFT and bool(_agrees(stored, row, "position")))
    if set(old) & set(new):
        return True in (email, hired) and False not in (email, hired)
    return bool(email and hired)


def doubtful_ids(stored: People, rows: People) -> list[str]:
    """The ids whose row seems to be someone other than the stored person."""
    known = [key for key in rows if key in stored]
    respelled = (key for key in known if rows[key].get("name", stored[key]["name"]) != stored[key]["name"])
    renamed = [key for key in respelled if _whole_name(rows[key]) != _whole_name(stored[key])]
    given_up = {_whole_name(stored[key]) for key in renamed}
    # Similar names pass as a change of name, unless the new one was a colleague's until this file.
    exchanged = {key for key in renamed if _whole_name(rows[key]) in given_up}
    return [key for key in known if key in exchanged or _differs(stored[key], rows[key])]


def new_ids(stored: People, rows: People) -> dict[str, str]:
    """The new id by the old one, for current employees whom the file lists only under an id that nobody has."""
    newcomers = [key for key, row in rows.items() if key not in stored and "name" in row]
    absent = defaultdict(list)
    for key, person in stored.items() if newcomers else ():
        if key not in rows and person["state"] != Employee.State.LEFT:
            absent[_whole_name(person)].append(key)
    moves = {}
    for key in newcomers if absent else ():
        fitting = [old for old in absent.get(_whole_name(rows[key]), ()) if _is_vouched_for(stored[old], rows[key])]
        if len(fitting) == 1 and fitting[0] not in moves:
            moves[fitting[0]] = key
    return moves


def former_id(employee_id: str, taken: Collection[str]) -> str:
    """The id under which someone's record is kept once their own has gone to another person."""
    base = candidate = f"{employee_id[:50]}-former"
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{base}-{number}"
    return candidate


def _differs(stored: Values, row: Values) -> bool:
    # Most rows repeat their record, and comparing names word by word would slow a large import.
    is_repeat = all(row.get(sign, stored[sign]) == stored[sign] for sign in ("name", "email"))
    return not is_repeat and not is_same_person(stored, row)


def _is_vouched_for(stored: Values, row: Values) -> bool:
    email = _agrees(stored, row, "email")
    return bool(_agrees(stored, row, "hire_date")) if email is None else email


def _agrees(stored: Values, row: Values, sign: str) -> bool | None:
    """Whether the record and the row have the same value in this field. None unless both have one."""
    if not (stored[sign] and row.get(sign)):
        return None
    return str(stored[sign]).casefold() == str(row[sign]).casefold()


def _name(person: Values) -> list[str]:
    """The words of the name, with the first name first."""
    last, _, first = fold(person.get("name", "")).partition(",")
    return re.findall(r"[^\s,.\-]+", re.sub("['’]", "", f"{first} {last}"))


def _whole_name(person: Values) -> frozenset[str]:
    return frozenset(_name(person))

"""Find what a file calls by a new name: a kind of leave, or a location, unit or status."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from hrassist.employees import renaming
from hrassist.employees.linking.lexicon import groups_in
from hrassist.employees.models import Column, Employee
from hrassist.employees.renaming import Rename

People = Mapping[str, Mapping[str, Any]]


def balance_questions(in_file: list[Column], held: Collection[str]) -> list[tuple[Column, list[Column]]]:
    """Each new kind of leave, with the stored kinds that it may be. `held` are those that the file's people have."""
    stored = {column.key: column for column in Column.objects.filter(kind=Column.Kind.LEAVE).order_by("pk")}
    keys = {column.key for column in in_file}
    absent = [column for key, column in stored.items() if key in held and key not in keys]
    return [
        (column, candidates)
        for column in in_file
        if column.key not in stored and (candidates := [old for old in absent if _may_be_same(column, old)])
    ]


def _may_be_same(one: Column, other: Column) -> bool:
    """False only for kinds that are known to differ, such as sick leave and vacation."""
    kinds, other_kinds = (set(groups_in(column.label, "leave")) for column in (one, other))
    return not kinds or not other_kinds or bool(kinds & other_kinds)


def renamed_values(before: People, after: People, changed: Collection[str]) -> Iterator[Rename]:
    """Names that something uses and that nobody has any more.

    The new name is the one that most of their people now have. It is empty if there is none, or others had it already.
    """
    for field in renaming.FIELDS:
        moves: dict[str, Counter[str]] = defaultdict(Counter)
        for key in changed:
            old, new = before[key][field], after[key][field]
            if old and old.casefold() != new.casefold() and after[key]["state"] != Employee.State.LEFT:
                moves[old][new] += 1
        if not moves:
            continue
        had, have = _in_use(before, field), _in_use(after, field)
        mentions = list(renaming.mentions(field))
        for old, destinations in moves.items():
            new, count = destinations.most_common(1)[0]
            if old.casefold() in have:
                continue
            if new.casefold() in had or 2 * count <= destinations.total():
                new = ""
            if affected := {each.key: each.label for each in mentions if each.has(old) and not each.has(new)}:
                yield Rename(field, old, new, affected)


def _in_use(people: People, field: str) -> set[str]:
    return {person[field].casefold() for person in people.values() if person["state"] != Employee.State.LEFT}

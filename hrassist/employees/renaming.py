"""Whatever refers to a location, unit or status by name, so that it can follow when the records rename one.

Each function in `settings.NAME_MENTIONS` takes a field of `Employee` and yields the mentions that its app holds.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.conf import settings
from django.utils.module_loading import import_string

from hrassist.accounts.models import User
from hrassist.system.audit.services import record

FIELDS = ("location", "unit", "status")


@dataclass(frozen=True)
class Mention:
    """A stored list of names, such as the locations that a document is for."""

    key: str  # tells it from every other mention of the field
    label: str  # for HR, such as "the document “Travel”"
    names: list[str]
    save: Callable[[list[str]], None]

    def has(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.names)


@dataclass(frozen=True)
class Rename:
    field: str
    old: str
    new: str
    # The labels of the mentions that have the old name and lack the new one, by key.
    affected: dict[str, str]


def mentions(field: str) -> Iterator[Mention]:
    for path in settings.NAME_MENTIONS:
        yield from import_string(path)(field)


def carry_over(rename: Rename, *, actor: User | None) -> None:
    """Put the new name in the stored lists that have the old. Call in the transaction that changes the records."""
    for mention in list(mentions(rename.field)):
        if mention.key in rename.affected and mention.has(rename.old):
            mention.save([rename.new if name.casefold() == rename.old.casefold() else name for name in mention.names])
    record(
        "employees.name_carried_over",
        actor=actor,
        field=rename.field,
        old=rename.old,
        new=rename.new,
        mentions=list(rename.affected),
    )

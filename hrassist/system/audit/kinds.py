"""The kinds of row that the chain covers, and the seal that each gets in the transaction that stores it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, reduce
from typing import Any
from uuid import UUID

from django.apps import apps
from django.conf import settings
from django.db import connection
from django.db.models import Model, Q, QuerySet
from django.utils.module_loading import import_string

from hrassist.system.audit.digests import as_stored, digest, new_salt

BATCH = 500

# The run or case that a row belongs to, and its number there. Ids alone would not do: after a restore, a database
# may give the id of an erased row to a new one.
Key = tuple[str, int]
# Kind, owner, number, salt, digest and erased_by.
NewSeal = tuple[str, str, int, str, str, int]


@dataclass(frozen=True)
class Kind:
    name: str
    # How a fault names the row, from `owner` and `number`.
    title: str
    model: str
    owner: str | None
    number: str | None
    # Stored digests depend on this list. To cover other columns, add a kind.
    columns: tuple[str, ...]
    # For a row that is sealed later than it is created: the condition from which on it must have a seal.
    due: Q = field(default_factory=Q)

    @property
    def rows(self) -> QuerySet[Any]:
        rows: QuerySet[Any] = apps.get_model(self.model)._base_manager.order_by()
        return rows

    @property
    def key_columns(self) -> tuple[str, str]:
        return self.owner or "pk", self.number or "pk"

    def key(self, owner: Any, number: Any) -> Key:
        return str(owner) if self.owner else "", number if self.number else 0

    def describe(self, key: Key) -> str:
        return self.title.format(owner=key[0], number=key[1])

    def read(self, keys: Collection[Key]) -> dict[Key, tuple[Any, ...]]:
        """The sealed columns of those rows that exist."""
        if self.number and (self.number == "pk" or len(keys) == 1):
            wanted = Q(**{f"{self.number}__in": {number for _owner, number in keys}})
        else:
            wanted = Q()
        if self.owner and self.number != "pk":
            wanted &= Q(**{f"{self.owner}__in": {owner for owner, _number in keys}})
        found = self.rows.filter(wanted).values_list(*self.key_columns, *self.columns)
        return {key: row[2:] for row in found if (key := self.key(row[0], row[1])) in keys}

    def seal_of(self, key: Key, values: Any) -> NewSeal:
        salt = new_salt()
        return self.name, *key, salt, digest(salt, values), 0

    def seal_of_instance(self, row: Model) -> NewSeal:
        owner, number, *values = (_value(row, column) for column in (*self.key_columns, *self.columns))
        return self.seal_of(self.key(owner, number), as_stored(values))


# The details are covered through `digest`, so that they can be erased.
ENTRY = Kind(
    "entry",
    "Audit entry {number}",
    "audit.AuditEntry",
    owner=None,
    number="pk",
    columns=("at", "event", "actor_id", "subject", "run_id", "digest"),
)


@cache
def kinds() -> dict[str, Kind]:
    return {kind.name: kind for kind in (ENTRY, *import_string(settings.SEALED_KINDS))}


def stamp(*rows: Model) -> None:
    """Seal rows that this transaction has just inserted. The sealer chains the seals once they are committed."""
    insert(
        kind.seal_of_instance(row)
        for row in rows
        for kind in kinds().values()
        if kind.model == row._meta.label and not kind.due
    )


def stamp_stored(kind: Kind, keys: Collection[Key]) -> None:
    """Seal rows as the database holds them now. A row that has a seal keeps it."""
    insert(kind.seal_of(key, values) for key, values in sorted(kind.read(keys).items()))


def insert(seals: Iterable[NewSeal]) -> None:
    # Plain SQL, since this is on the path of every step and compiling the query would cost more than running it.
    if not (rows := list(seals)):
        return
    statement = (
        "INSERT INTO audit_seal (kind, owner, number, salt, digest, erased_by, link) "
        "VALUES (%s, %s, %s, %s, %s, %s, '') ON CONFLICT DO NOTHING"
    )
    with connection.cursor() as cursor:
        if len(rows) == 1:
            cursor.execute(statement, rows[0])
        else:
            cursor.executemany(statement, rows)


def batches(rows: QuerySet[Any], *columns: str) -> Iterator[list[tuple[Any, ...]]]:
    """Each row's id and these columns, in order of id, with no cursor or transaction held between batches."""
    ordered = rows.order_by("pk").values_list("pk", *columns)
    batch = list(ordered[:BATCH])
    while batch:
        yield batch
        batch = list(ordered.filter(pk__gt=batch[-1][0])[:BATCH])


def _value(row: Model, column: str) -> Any:
    value: Any = reduce(getattr, column.split("__"), row)
    if column == "pk" or "__" in column or isinstance(value, UUID):
        return value
    stored: Any = row._meta.get_field(column)
    return stored.to_python(value)

"""Rows as lines of JSON that mean the same on either database."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from types import SimpleNamespace
from typing import Any

from django.db import connection, connections, models
from django.db.models.functions import Cast

from hrassist.backup import schema
from hrassist.system.encryption import EncryptedTextField

BATCH = 200
# JSON columns travel as their text, which keeps the order of keys and tells a JSON null from an empty column.
_AS_THEY_ARE = (models.CharField, models.TextField, models.IntegerField, models.BooleanField, models.JSONField)
# Read without their conversion, so that what is stored encrypted stays so.
_AS_STORED = (models.JSONField, EncryptedTextField)
_encode = json.JSONEncoder(separators=(",", ":")).encode
Convert = Callable[[Any], Any]


def columns(model: type[models.Model]) -> dict[str, Any]:
    """The stored fields, by column."""
    fields: Iterable[Any] = model._meta.local_concrete_fields
    return {field.column: field for field in fields if not field.generated}


def dump(model: type[models.Model]) -> Iterator[bytes]:
    """A line for each row."""
    fields = list(columns(model).values())
    selected = [
        Cast(field.attname, models.TextField()) if isinstance(field, _AS_STORED) else field.attname for field in fields
    ]
    rows = model._base_manager.order_by().values_list(*selected).iterator(BATCH)
    for row in _converted(rows, fields, _to_text):
        yield f"{_encode(row)}\n".encode()


def load(model: type[models.Model], names: list[str], lines: Iterable[bytes]) -> None:
    """Insert dumped rows with plain SQL, because saving would give `auto_now` fields the present time."""
    fields = columns(model)
    rows = _converted(map(json.loads, lines), [fields[name] for name in names], _from_text)
    target = f"{connection.ops.quote_name(model._meta.db_table)} ({', '.join(schema.quoted(names))})"
    with connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor == "postgresql":
            with cursor.cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            return
        while batch := list(islice(rows, BATCH)):
            cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(names))})", batch)


def last_id(model: type[models.Model]) -> int:
    if not model._meta.auto_field:
        return 0
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(f"SELECT last_value - (NOT is_called)::int FROM {_sequence(model)}")
        else:
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        return cursor.fetchone()[0] or 0


def continue_ids(model: type[models.Model], after: int) -> None:
    if not model._meta.auto_field:
        return
    after = max(after, model._base_manager.aggregate(last=models.Max("pk"))["last"] or 0)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # Unlike setval, this is undone with the transaction.
            cursor.execute(f"ALTER SEQUENCE {_sequence(model)} RESTART WITH {after + 1:d}")
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [model._meta.db_table, after])


def _sequence(model: Any) -> str:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_get_serial_sequence(%s, %s)", [model._meta.db_table, model._meta.auto_field.column])
        return str(cursor.fetchone()[0])


def _converted(rows: Iterable[Any], fields: list[Any], way: Callable[[Any], Convert]) -> Iterator[list[Any]]:
    kinds = enumerate(map(_kind, fields))
    converters = [(place, way(kind)) for place, kind in kinds if not isinstance(kind, _AS_THEY_ARE)]
    for row in map(list, rows):
        for place, convert in converters:
            if row[place] is not None:
                row[place] = convert(row[place])
        yield row


def _kind(field: Any) -> Any:
    return _kind(field.target_field) if field.is_relation else field


def _to_text(field: Any) -> Convert:
    return lambda value: field.value_to_string(SimpleNamespace(**{field.attname: value}))


def _from_text(field: Any) -> Convert:
    database = connections["default"]
    return lambda text: field.get_db_prep_save(field.to_python(text), database)

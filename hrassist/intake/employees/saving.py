"""Write records in bulk, for an import and for its undo."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from django.db import connection, connections

from hrassist.access.logins import linking
from hrassist.accounts.models import User
from hrassist.employees.models import Column, EarlierRecord, Employee, LatestImport, LeaveBalance
from hrassist.intake.employees.plan import FIELDS, Change
from hrassist.system.audit.services import record

T = TypeVar("T")

_BATCH = 900  # below the oldest SQLite's limit on variables in a query


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def move_ids(moves: Mapping[str, str], *, actor: User | None) -> None:
    """Give records another id, which must be free. Whatever belongs to a person stays with them."""
    for old, new in moves.items():
        employee = Employee.objects.select_related("user").get(employee_id=old)
        Employee.objects.filter(pk=employee.pk).update(employee_id=new)
        if employee.user:
            linking.follow_id(employee.user, old, new)
        record("employees.id_changed", actor=actor, subject=employee, old_ids=[old], employee_id=new)


def save_columns(columns: list[Column]) -> None:
    fields = ["label", "kind", "unit", "is_withheld", "other_keys"]
    Column.objects.bulk_create(columns, update_conflicts=True, unique_fields=["key"], update_fields=fields)


def save_records(created: list[Change], updated: list[Change], *, actor: User | None) -> dict[str, int]:
    """Returns everyone's primary key by employee id."""
    _save_employees(created + updated)
    pks = dict(Employee.objects.values_list("employee_id", "pk"))
    _save_managers(created + updated, pks)
    _save_balances(created, updated, pks)
    readdressed = [change.employee_id for change in updated if change.changes("name") or change.changes("email")]
    for ids in batches(readdressed):
        for employee in Employee.objects.filter(employee_id__in=ids, user__isnull=False).select_related("user"):
            linking.follow_record(employee, actor=actor)
    return pks


def insert_earlier_records(kept: LatestImport, rows: Iterable[tuple[int, dict[str, Any] | None]]) -> None:
    """Each row is an employee's primary key and their earlier values, or None if the import added them."""
    as_json = _preparer(EarlierRecord, "values")
    table, values = EarlierRecord._meta.db_table, connection.ops.quote_name("values")
    _execute_many(
        f"INSERT INTO {table} (latest_import_id, employee_id, is_new, {values}) VALUES (%s, %s, %s, %s)",
        ((kept.pk, pk, earlier is None, as_json(earlier or {})) for pk, earlier in rows),
    )


def restore_freshness(rows: Iterable[tuple[int, str, dict[str, str]]]) -> None:
    as_time, as_json = _preparer(Employee, "imported_at"), _preparer(Employee, "older_fields")
    _execute_many(
        f"UPDATE {Employee._meta.db_table} SET imported_at = %s, older_fields = %s WHERE id = %s",
        ((as_time(datetime.fromisoformat(at)), as_json(older), pk) for pk, at, older in rows),
    )


def _preparer(model: Any, name: str) -> Any:
    return partial(model._meta.get_field(name).get_db_prep_save, connection=connections[model.objects.db])


def _save_employees(changes: list[Change]) -> None:
    written = ["employee_id", "extra", *FIELDS]
    others = [field for field in Employee._meta.concrete_fields if field.name not in written and not field.primary_key]
    blank = Employee()
    defaults = [_preparer(Employee, field.name)(getattr(blank, field.attname)) for field in others]
    as_json = _preparer(Employee, "extra")
    columns = [*written, *(field.attname for field in others)]
    updates = ", ".join(f"{name} = excluded.{name}" for name in ("extra", *FIELDS))
    _execute_many(
        f"INSERT INTO {Employee._meta.db_table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
        f" ON CONFLICT (employee_id) DO UPDATE SET {updates}",
        (
            [change.employee_id, as_json(change.after.extra), *map(change.after.values.get, FIELDS), *defaults]
            for change in changes
        ),
    )


def _save_managers(changes: list[Change], pks: dict[str, int]) -> None:
    links = [
        (pks.get(change.new("manager")), pks[change.employee_id]) for change in changes if change.changes("manager")
    ]
    _execute_many(f"UPDATE {Employee._meta.db_table} SET manager_id = %s WHERE id = %s", links)


def _save_balances(created: list[Change], updated: list[Change], pks: dict[str, int]) -> None:
    types = dict(Column.objects.values_list("key", "pk"))
    replaced = [change for change in updated if change.before and change.before.balances != change.after.balances]
    for changes in batches(replaced):
        LeaveBalance.objects.filter(employee__in=[pks[change.employee_id] for change in changes]).delete()
    _execute_many(
        f"INSERT INTO {LeaveBalance._meta.db_table} (employee_id, leave_type_id, amount) VALUES (%s, %s, %s)",
        (
            (pks[change.employee_id], types[key], amount)
            for change in created + replaced
            for key, amount in change.after.balances.items()
        ),
    )


def _execute_many(sql: str, rows: Iterable[Sequence[Any]]) -> None:
    """The ORM's bulk methods compile every value, which took half of a large import's time."""
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)  # type: ignore[arg-type]

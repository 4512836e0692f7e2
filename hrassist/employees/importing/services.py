"""Preview and apply an employee file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

from django.db import connection, connections, transaction
from django.utils import timezone

from hrassist import generations
from hrassist.accounts.models import User
from hrassist.audit.services import record
from hrassist.employees import lifecycle
from hrassist.employees.importing import mapping
from hrassist.employees.importing.plan import FIELDS, Plan, make_plan
from hrassist.employees.models import Column, Employee, LeaveBalance
from hrassist.errors import Refusal
from hrassist.imports import remembered
from hrassist.leave import reconciling
from hrassist.models import Generation
from hrassist.privacy import returning
from hrassist.tables.conventions import Hints
from hrassist.tables.delimited import read_table
from hrassist.worktime.services import find_locations

T = TypeVar("T")

_BATCH = 900  # below the oldest SQLite's limit on variables in a query
_AUDITED_IDS = 1000


def import_employees(
    data: bytes,
    name: str,
    *,
    actor: User | None,
    hints: Hints | None = None,
    corrections: Mapping[str, str] | None = None,
    link_logins: bool = False,
    dry_run: bool = False,
    recall: bool = True,
) -> Plan:
    """Create and update employees, all or nothing. An `actor` of None is the command line or a scheduled job."""
    if actor is not None and not actor.is_hr:
        raise Refusal("Only HR can import employees.")
    table = read_table(data, name, mapping.recognise, hints.sheet if hints else "")
    if recall:
        corrections, hints = remembered.completed("employees", table, corrections, hints)
    sources = mapping.propose(table, corrections)
    # Planned before the transaction, because on SQLite a transaction stops every other write.
    marks = Generation.objects.filter(subject=generations.EMPLOYEES).values_list("mark", flat=True)
    planned_at = marks.first()
    plan = make_plan(table, sources, hints or Hints())
    if dry_run:
        return _with_returners(plan)
    with transaction.atomic():
        # Locks a row, so that a second import waits here and then plans again, against this one's result.
        current, is_first = Generation.objects.select_for_update().get_or_create(
            subject=generations.EMPLOYEES, defaults={"mark": uuid4()}
        )
        generations.advance(generations.EMPLOYEES)
        if planned_at != (None if is_first else current.mark):
            plan = make_plan(table, sources, hints or Hints())
        _apply(plan, actor, link_logins)
        if recall and hints:
            remembered.remember_values("employees", table, hints.values, actor=actor)
    return _with_returners(plan)


def _with_returners(plan: Plan) -> Plan:
    plan.notices[:0] = returning.notices((new.employee_id, new.after.values["email"]) for new in plan.created)
    return plan


def _apply(plan: Plan, actor: User | None, link_logins: bool) -> None:
    Column.objects.bulk_create(
        plan.columns,
        update_conflicts=True,
        unique_fields=["key"],
        update_fields=["label", "kind", "unit", "is_withheld"],
    )
    _save_employees(plan)
    pks = dict(Employee.objects.values_list("employee_id", "pk"))
    _save_managers(plan, pks)
    find_locations()
    _save_balances(plan, pks)
    for employee_id, user in plan.logins.items() if link_logins else ():
        # Either may have been linked since the plan was made.
        is_free = not Employee.objects.filter(user=user).exists()
        if is_free and Employee.objects.filter(pk=pks[employee_id], user=None).update(user=user):
            record("employees.login_linked", actor=actor, subject=user, employee_id=employee_id)
    record(
        "employees.imported",
        actor=actor,
        file=plan.file,
        created=len(plan.created),
        updated=len(plan.updated),
        unchanged=len(plan.unchanged),
        changed_fields=Counter(key for change in plan.updated for key in change.differences()),
        updated_ids=[change.employee_id for change in plan.updated[:_AUDITED_IDS]],
    )
    plan.movements.save_words()
    plan.notices[:0] = lifecycle.after_change(plan.movements.changed, actor=actor)
    plan.notices[:0] = reconciling.after_import(_changed_balances(plan), actor=actor)


def _changed_balances(plan: Plan) -> dict[tuple[str, str], tuple[Decimal | None, Decimal]]:
    return {
        (change.employee_id, key): (old, new)
        for change in plan.updated
        for key, new in change.after.balances.items()
        if change.before and (old := change.before.balances.get(key)) != new
    }


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


def _save_employees(plan: Plan) -> None:
    now = timezone.now()
    database = connections[Employee.objects.db]
    written = ["employee_id", "extra", *FIELDS]
    others = [field for field in Employee._meta.concrete_fields if field.name not in written and not field.primary_key]
    blank = Employee(imported_at=now)
    defaults = [field.get_db_prep_save(getattr(blank, field.attname), database) for field in others]
    as_json = partial(Employee._meta.get_field("extra").get_db_prep_save, connection=database)
    columns = [*written, *(field.attname for field in others)]
    updates = ", ".join(f"{name} = excluded.{name}" for name in ("extra", "imported_at", *FIELDS))
    _execute_many(
        f"INSERT INTO {Employee._meta.db_table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
        f" ON CONFLICT (employee_id) DO UPDATE SET {updates}",
        (
            [change.employee_id, as_json(change.after.extra), *map(change.after.values.get, FIELDS), *defaults]
            for change in plan.created + plan.updated
        ),
    )
    for ids in _batches(plan.unchanged):
        Employee.objects.filter(employee_id__in=ids).update(imported_at=now)


def _save_managers(plan: Plan, pks: dict[str, int]) -> None:
    links = [
        (pks.get(change.after.values["manager"]), pks[change.employee_id])
        for change in plan.created + plan.updated
        if change.after.values["manager"] != (change.before.values["manager"] if change.before else None)
    ]
    _execute_many(f"UPDATE {Employee._meta.db_table} SET manager_id = %s WHERE id = %s", links)


def _save_balances(plan: Plan, pks: dict[str, int]) -> None:
    types = dict(Column.objects.values_list("key", "pk"))
    replaced = [change for change in plan.updated if change.before and change.before.balances != change.after.balances]
    for changes in _batches(replaced):
        LeaveBalance.objects.filter(employee__in=[pks[change.employee_id] for change in changes]).delete()
    _execute_many(
        f"INSERT INTO {LeaveBalance._meta.db_table} (employee_id, leave_type_id, amount) VALUES (%s, %s, %s)",
        (
            (pks[change.employee_id], types[key], amount)
            for change in plan.created + replaced
            for key, amount in change.after.balances.items()
        ),
    )


def _execute_many(sql: str, rows: Iterable[Sequence[Any]]) -> None:
    """The ORM's bulk methods compile every value, which took half of a large import's time."""
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)  # type: ignore[arg-type]

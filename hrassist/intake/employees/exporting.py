"""Every employee's record, in a form that the importer reads back."""

import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from hrassist.accounts.models import User
from hrassist.employees.models import Column, Employee, EmployeeQuerySet, LeaveBalance
from hrassist.errors import Refusal
from hrassist.files.tables.numbers import plain
from hrassist.files.tables.writing import Value, csv_lines
from hrassist.intake.employees import leave_headers
from hrassist.intake.employees.vocabulary import EXPORTED
from hrassist.system.audit.services import record

_BATCH = 900


def export_employees(file_format: str, *, actor: User | None) -> Iterator[str]:
    """The text of a "csv" or "json" file, piece by piece. An `actor` of None is the command line."""
    if actor is not None and not actor.is_reviewer:
        raise Refusal("Only HR can export employees.")
    people = Employee.objects.filter(actor.hr_limit.covers()) if actor and actor.hr_limit else Employee.objects.all()
    record("employees.exported", actor=actor, format=file_format, employees=people.count())
    stored = Column.objects.exclude(kind=Column.Kind.STANDARD).order_by("key")
    leave = [column for column in stored if column.kind == Column.Kind.LEAVE]
    own = [column for column in stored if column.kind != Column.Kind.LEAVE]
    headers = [*EXPORTED, *(leave_headers.exported(c.label, c.unit) for c in leave), *(c.label for c in own)]
    rows = _rows(people, leave, own)
    return csv_lines(chain([headers], rows)) if file_format == "csv" else _json(headers, leave + own, rows)


def _rows(people: EmployeeQuerySet, leave: list[Column], own: list[Column]) -> Iterator[list[Value]]:
    fields = [{"manager_id": "manager__employee_id", "hrassist_state": "state"}.get(name, name) for name in EXPORTED]
    employees = people.order_by("employee_id").values_list("pk", "extra", *fields).iterator()
    while batch := list(islice(employees, _BATCH)):
        balances = LeaveBalance.objects.filter(employee__in=[row[0] for row in batch])
        amounts = {(pk, kind): amount for pk, kind, amount in balances.values_list("employee", "leave_type", "amount")}
        for pk, extra, *values in batch:
            yield [*values, *(amounts.get((pk, c.pk)) for c in leave), *(_own_value(c, extra) for c in own)]


def _own_value(column: Column, extra: dict[str, str]) -> Value:
    text = extra.get(column.key)
    return Decimal(text) if text and column.kind == Column.Kind.NUMBER else text


def _json(headers: list[str], columns: list[Column], rows: Iterator[list[Value]]) -> Iterator[str]:
    """A list of objects with the CSV's headers as keys. Decimals are strings, so that no reader rounds them."""
    keys = headers[: len(EXPORTED)]
    for header, column in zip(headers[len(EXPORTED) :], columns, strict=True):
        keys.append(f"{header} ({column.key})" if header in keys else header)
    yield "["
    for index, row in enumerate(rows):
        entry = {key: _json_value(value) for key, value in zip(keys, row, strict=True)}
        yield ("," if index else "") + "\n" + json.dumps(entry, ensure_ascii=False)
    yield "\n]\n"


def _json_value(value: Value) -> Any:
    return plain(value) if isinstance(value, Decimal) else str(value) if value else None

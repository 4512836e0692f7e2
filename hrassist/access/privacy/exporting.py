"""One employee's data as a JSON document."""

import json
from collections.abc import Iterator
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from hrassist.access.privacy import holds, register
from hrassist.access.privacy.register import Holding, Reader
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.system.audit import services as audit


def export(employee: Employee, *, actor: User | None, with_confidential: bool = False) -> Iterator[str]:
    """The document, in pieces. `with_confidential` is for the command line: a user gets what they may read."""
    holds.check_hr(actor)
    stored = Employee.objects.get(pk=employee.pk)
    audit.record("privacy.exported", actor=actor, subject=stored)
    return _pieces(stored, Reader(actor, with_confidential))


def _pieces(employee: Employee, reader: Reader) -> Iterator[str]:
    yield f'{{\n"employee_id": {_json(employee.employee_id)},\n"exported_at": {_json(timezone.now())}'
    for holding in register.holdings():
        if holding.exported:
            yield f",\n{_json(holding.model._meta.label_lower)}: ["
            for number, row in enumerate(_rows(holding, employee, reader)):
                yield f"{',' if number else ''}\n  {_json(row)}"
            yield "]"
    yield "\n}\n"


def _rows(holding: Holding, employee: Employee, reader: Reader) -> Iterator[dict[str, Any]]:
    rows = holding.readable(holding.of(employee), reader)
    rows = rows if rows.ordered else rows.order_by("pk")
    if callable(holding.exported):
        return holding.exported(rows, employee, reader)
    return rows.values(*holding.exported).iterator(register.BATCH)


def _json(value: Any) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False)

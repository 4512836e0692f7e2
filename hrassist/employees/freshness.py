"""When a file last gave each value of a record. A file of balances says nothing about how current the pay is."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

from django.db.models import Min, QuerySet
from django.utils import timezone

from hrassist.employees.models import Column, Employee

_BATCH = 900  # below the oldest SQLite's limit on variables in a query
# Every row of every file stands for these.
_ALWAYS_GIVEN = {"employee_id", "name"}


def confirm(given: Mapping[str, frozenset[str]]) -> None:
    """A file has just given these fields, by employee id. The others keep the time that they had."""
    keys = set(Column.objects.values_list("key", flat=True)) - _ALWAYS_GIVEN
    alike = defaultdict(list)
    rows = Employee.objects.values_list("pk", "employee_id", "imported_at", "older_fields")
    for pk, employee_id, imported_at, older in rows.iterator():
        if employee_id in given:
            alike[given[employee_id], imported_at, tuple(older.items())].append(pk)
    now = timezone.now()
    for (fields, imported_at, earlier), pks in alike.items():
        older = {key: dict(earlier).get(key, imported_at.isoformat()) for key in sorted(keys - fields)}
        for start in range(0, len(pks), _BATCH):
            Employee.objects.filter(pk__in=pks[start : start + _BATCH]).update(imported_at=now, older_fields=older)


def oldest(people: QuerySet[Employee], fields: Collection[str]) -> datetime | None:
    """When the least recent of these people's values in these fields was given."""
    if not (keys := {"hire_date" if key == "tenure" else key for key in fields} - _ALWAYS_GIVEN):
        return people.aggregate(oldest=Min("imported_at"))["oldest"]
    groups = people.order_by().values_list("older_fields").annotate(Min("imported_at"))
    times = [datetime.fromisoformat(older[key]) if key in older else last for older, last in groups for key in keys]
    return min(times, default=None)

"""What each app declares in its `personal_data.py`: HOLDINGS, IMPERSONAL models and, if it has any, LIFETIMES."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db.models import Model, Q, QuerySet
from django_stubs_ext import StrOrPromise

from hrassist.access.privacy.marks import Marks
from hrassist.accounts.models import User
from hrassist.employees.models import Employee

Rows = QuerySet[Any]
BATCH = 200
# The reasons on the audit chain's tombstones.
ERASURE = "an employee was erased"
RETENTION = "the retention period ended"


@dataclass(frozen=True)
class Reader:
    """Who is shown an export or a count. The command line has no user, and has to ask for what is confidential."""

    user: User | None
    with_confidential: bool = False


@dataclass(frozen=True)
class Erasing:
    employee: Employee
    marks: Marks
    actor: User | None
    # By a model's label, the keys of colleagues' rows that go or change. Tables are added in the order of erasure.
    found: dict[str, list[Any]] = field(default_factory=dict)

    def batches(self, label: str) -> Iterator[list[Any]]:
        return in_batches(self.found[label])


def in_batches(pks: list[Any]) -> Iterator[list[Any]]:
    return (pks[start : start + BATCH] for start in range(0, len(pks), BATCH))


def _all(rows: Rows, reader: Reader) -> Rows:
    return rows


def delete(rows: Rows, erasing: Erasing | None = None) -> None:
    rows.delete()


def keep(rows: Rows, erasing: Erasing) -> None:
    """An eraser that does nothing, for rows that are deleted with their parent and must not go sooner."""


@dataclass(frozen=True)
class Holding:
    """A table with personal data: whose its rows are, what is exported, and how it is erased."""

    model: type[Model]
    label: StrOrPromise
    # The lookup from a row to its employee, or the condition on the rows of some employees. Empty: they are nobody's.
    whose: str | Callable[[QuerySet[Employee]], Q] = ""
    # Only what is listed leaves, so that a secret in a new column stays in. A function makes the whole export.
    exported: Sequence[str] | Callable[[Rows, Employee, Reader], Iterator[dict[str, Any]]] = ()
    readable: Callable[[Rows, Reader], Rows] = _all
    # What happens to the employee's own rows.
    remove: Callable[[Rows, Erasing], None] = delete
    # Where any other row may name the employee, and a way to find further rows that show their data.
    texts: Sequence[str] = ()
    showing: Callable[[Erasing], Rows] | None = None
    # What happens to those rows. By default the marks in `texts` are replaced.
    clean: Callable[[Rows, Erasing], None] | None = None
    # Those rows are not changed: HR is told of them, and decides.
    is_left_to_hr: bool = False
    # Tables whose rows are exported and erased with this one's.
    parts: Sequence[type[Model]] = ()
    # Rows that are part of an open case.
    in_use: Q = field(default_factory=lambda: Q(pk__in=[]))
    # Rows that are deleted together with those of an earlier table, so that the preview counts them.
    going: Callable[[Rows, Erasing], Iterable[Rows]] = lambda rows, erasing: ()
    # Rows of a confidential matter. Neither erasure nor an ordinary retention period touches them.
    confidential: Callable[[], Q] = lambda: Q(pk__in=[])
    # Asks confidential HR to decide about those that belong to an erased employee, or name them.
    refer: Callable[[Rows, Erasing], None] = keep

    @property
    def rows(self) -> Rows:
        return self.model._base_manager.all()

    def belonging_to(self, employees: QuerySet[Employee]) -> Q:
        if callable(self.whose):
            return self.whose(employees)
        return Q(**{f"{self.whose}__in": employees}) if self.whose else Q(pk__in=[])

    def of(self, employee: Employee) -> Rows:
        return self.rows.filter(self.belonging_to(Employee.objects.filter(pk=employee.pk)))


@dataclass(frozen=True)
class Lifetime:
    """A kind of data that HR can give a retention period."""

    kind: str
    label: StrOrPromise
    help_text: StrOrPromise
    holding: Holding
    older_than: Callable[[datetime], Q]
    purge: Callable[[Rows], None] = delete
    is_confidential: bool = False


def replace_marks(rows: Rows, texts: Sequence[str], marks: Marks) -> None:
    for row in list(rows.values("pk", *texts)):
        pk = row.pop("pk")
        cleaned = marks.without(row)
        for name, value in cleaned.items():
            if isinstance(value, str):
                cleaned[name] = value[: rows.model._meta.get_field(name).max_length]
        rows.model._base_manager.filter(pk=pk).update(**cleaned)


def held() -> QuerySet[Employee]:
    return Employee.objects.filter(legal_hold__isnull=False)


def holdings() -> list[Holding]:
    """Every app's tables of personal data, in the order of erasure."""
    return _declared("HOLDINGS")


def impersonal() -> list[type[Model]]:
    return _declared("IMPERSONAL")


def lifetimes() -> list[Lifetime]:
    return _declared("LIFETIMES")


def after_erasure() -> list[Callable[[], None]]:
    """The functions that clear copies outside the models, such as a search index."""
    return _declared("AFTER_ERASURE")


def _declared(name: str) -> list[Any]:
    modules = (import_module(f"{app}.personal_data") for app in settings.PERSONAL_DATA)
    return [item for module in modules for item in getattr(module, name, ())]

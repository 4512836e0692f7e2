"""Models whose rows are written once. These guards stop mistakes in code; the chain shows what gets past them."""

from collections.abc import Iterable
from typing import Any, ClassVar, NoReturn, TypeVar

from django.db import models, transaction

from hrassist.system.audit import kinds

Row = TypeVar("Row", bound="AppendOnly")


class AppendOnlyError(TypeError):
    def __init__(self, model: type[models.Model]) -> None:
        super().__init__(f"Rows of {model._meta.label} are never changed, and only erasure deletes them.")


class AppendOnlyQuerySet(models.QuerySet[Row]):
    def update(self, **changes: Any) -> int:
        self.model.check_changeable(changes)
        return super().update(**changes)

    def delete(self) -> NoReturn:
        raise AppendOnlyError(self.model)

    delete.queryset_only = True  # type: ignore[attr-defined]


class AppendOnly(models.Model):
    """Saving a new row seals it, if it is of a kind that the chain covers. After `bulk_create`, call `kinds.stamp`."""

    CHANGEABLE: ClassVar[frozenset[str]] = frozenset()

    objects = AppendOnlyQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        if not self._state.adding:
            self.check_changeable(options.get("update_fields") or ["every column"])
            super().save(**options)
            return
        with transaction.atomic(savepoint=False):
            super().save(**{**options, "force_insert": True})
            kinds.stamp(self)

    def delete(self, *args: Any, **options: Any) -> NoReturn:
        raise AppendOnlyError(type(self))

    @classmethod
    def check_changeable(cls, columns: Iterable[str]) -> None:
        if not cls.CHANGEABLE.issuperset(columns):
            raise AppendOnlyError(cls)

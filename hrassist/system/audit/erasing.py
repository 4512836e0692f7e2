"""Erasure that the chain survives: content and salt go, and a tombstone says that this was meant."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from django.db.models import Max, Model, Q, QuerySet

from hrassist.system.audit import chain, kinds, services
from hrassist.system.audit.models import AuditContent, AuditEntry, HiddenEntry, Seal

ERASED = "audit.erased"


def erase_details(entries: QuerySet[AuditEntry], *, actor: Model | None, reason: str) -> int:
    """Delete what these entries say, and return how many said anything. Their event, time and ids stay."""
    erasure, count = _Erasure(actor, reason, "details of audit entries"), 0
    with chain.locked():
        # The entry about this erasure may itself match `entries`.
        last = AuditEntry.objects.aggregate(last=Max("pk"))["last"] or 0
        for batch in kinds.batches(entries.filter(pk__lte=last, content__isnull=False)):
            ids = sorted({pk for (pk,) in batch})
            erasure.append((kinds.ENTRY.name, "", pk) for pk in ids)
            count += AuditContent._base_manager.filter(pk__in=ids).delete()[0]
    return count


def bury(
    owners: Iterable[Collection[str]], *, actor: Model | None, reason: str, what: str, only: Q | None = None
) -> None:
    """Give each sealed row of these batches of runs or cases a tombstone. Delete them in the same transaction."""
    erasure = _Erasure(actor, reason, what)
    with chain.locked():
        for batch in owners:
            seals = Seal._base_manager.filter(only or Q(), owner__in=batch).exclude(salt="")
            erasure.append(seals.order_by("pk").values_list("kind", "owner", "number"))
            seals.update(salt="")


def hide(entries: QuerySet[AuditEntry]) -> None:
    hidden = [HiddenEntry(entry_id=pk) for pk in entries.values_list("pk", flat=True)]
    HiddenEntry.objects.bulk_create(hidden, ignore_conflicts=True, batch_size=500)


@contextmanager
def in_confidence(*, keeps_details: bool = True) -> Iterator[None]:
    """Hides the entries about what is erased within the block. The lock keeps other erasures out of it.

    Confidential HR reads hidden entries. Without details they say only who erased something, and when.
    """
    with chain.locked():
        last = AuditEntry.objects.aggregate(last=Max("pk"))["last"] or 0
        yield
        hide(made := AuditEntry.objects.filter(event=ERASED, pk__gt=last))
        if not keeps_details:
            ids = list(made.values_list("pk", flat=True))
            kinds.insert([(kinds.ENTRY.name, "", pk, "", "", pk) for pk in ids])
            AuditContent._base_manager.filter(pk__in=ids).delete()


class _Erasure:
    def __init__(self, actor: Model | None, reason: str, what: str) -> None:
        self._actor, self._details = actor, {"reason": str(reason), "what": what}

    @cached_property
    def _entry(self) -> AuditEntry:
        return services.record(ERASED, actor=self._actor, subject=None, run_id=None, **self._details)

    def append(self, rows: Iterable[tuple[str, str, int]]) -> None:
        kinds.insert([(kind, owner, number, "", "", self._entry.pk) for kind, owner, number in rows])

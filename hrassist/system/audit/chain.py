"""The sealer. Workers only insert seals; this gives the committed ones their place in the chain."""

import hashlib
import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from hrassist.system.audit import checkpoints, kinds
from hrassist.system.audit.checkpoints import Checkpoint
from hrassist.system.audit.kinds import BATCH, Key, Kind
from hrassist.system.audit.models import Seal

logger = logging.getLogger(__name__)

ADVISORY_LOCK = int.from_bytes(b"hr-chain", "big")
# The seal that says that the rows from before the chain have been taken in. After it, a row without a seal is a fault.
START = "start"
# What a link covers, beside its position and the link before. Not the salt, which erasure removes.
LINKED = ("kind", "owner", "number", "digest", "erased_by")


def seal() -> int:
    """Chain every committed seal and advance the checkpoint. Returns how many. Any number of processes may call it."""
    if not Seal.objects.filter(owner="", kind=START).exists():
        _take_in_earlier_rows()
    count = 0
    while Seal.objects.filter(position=None).exists():
        count += (linked := _link_batch())
        if linked < BATCH:
            break
    # A checkpoint must never name a link that could still be rolled back.
    transaction.on_commit(lambda: _advance_checkpoint(has_grown=count > 0))
    return count


def head() -> Checkpoint | None:
    newest = Seal.objects.filter(position__isnull=False).order_by("-position").values_list("position", "link").first()
    return Checkpoint(newest[0] or 0, newest[1]) if newest else None


def link(previous: str, position: int, values: Collection[object]) -> str:
    return hashlib.sha256("\n".join(map(str, (previous, position, *values))).encode()).hexdigest()


@contextmanager
def locked() -> Iterator[None]:
    """A transaction in which nobody else seals or erases. On SQLite, every transaction is one."""
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
        yield


def sealed_among(kind: Kind, keys: Collection[Key], *, tombstones: bool = False) -> set[Key]:
    seals = Seal.objects.filter(kind=kind.name, owner__in={owner for owner, _number in keys})
    if not kind.owner:
        seals = seals.filter(number__in=[number for _owner, number in keys])
    seals = seals.exclude(erased_by=0) if tombstones else seals.filter(erased_by=0)
    return set(seals.values_list("owner", "number"))


def rows_without_seals(kind: Kind) -> Iterator[set[Key]]:
    """The keys of rows that lack a seal, in batches.

    A row and its seal commit together and the row is read first, so work in progress never shows up here.
    """
    for batch in kinds.batches(kind.rows.filter(kind.due), *kind.key_columns):
        keys = {kind.key(owner, number) for _pk, owner, number in batch}
        if missing := keys - sealed_among(kind, keys):
            yield missing


def _take_in_earlier_rows() -> None:
    for kind in kinds.kinds().values():
        for keys in rows_without_seals(kind):
            with locked():
                kinds.stamp_stored(kind, keys)
    kinds.insert([(START, "", 0, "", "", 0)])


def _link_batch() -> int:
    # By "has no place yet" and not by "after the last id": on PostgreSQL a lower id may commit later.
    with locked(), connection.cursor() as cursor:
        last = head() or Checkpoint(0, "")
        previous, links = last.link, []
        waiting = Seal.objects.filter(position=None).order_by("pk").values_list("pk", *LINKED)[:BATCH]
        for position, (pk, *values) in enumerate(waiting, last.position + 1):
            previous = link(previous, position, values)
            links.append((position, previous, pk))
        cursor.executemany("UPDATE audit_seal SET position = %s, link = %s WHERE id = %s", links)
    return len(links)


def _advance_checkpoint(*, has_grown: bool) -> None:
    if (newest := head()) and (fault := checkpoints.advance(newest)) and has_grown:
        logger.error("The audit checkpoint was not advanced. %s", fault)

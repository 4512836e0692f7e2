"""Walks the chain and compares each link with its row, a batch at a time, while the site stays in use."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from hrassist.errors import Refusal
from hrassist.system.audit import chain, checkpoints, kinds
from hrassist.system.audit.checkpoints import Checkpoint
from hrassist.system.audit.digests import digest
from hrassist.system.audit.erasing import ERASED
from hrassist.system.audit.kinds import BATCH, ENTRY, Key, Kind
from hrassist.system.audit.models import AuditContent, AuditEntry, Seal

# SQLite lets anything be written into any column, and Django fails in these ways on reading it.
UNREADABLE = (ValueError, TypeError, AttributeError, ArithmeticError)


@dataclass(frozen=True)
class Report:
    head: Checkpoint
    tombstones: int
    # The checkpoints that the chain was found to pass through. Without one, its end is not proved.
    checkpoints: list[Checkpoint]


class _Link(NamedTuple):
    position: int
    link: str
    salt: str
    kind: str
    owner: str
    number: int
    digest: str
    erased_by: int

    @property
    def key(self) -> Key:
        return self.owner, self.number

    def __str__(self) -> str:
        kind = kinds.kinds().get(self.kind)
        return kind.describe(self.key) if kind else f"Link {self.position}"


def verify(*given: Checkpoint) -> Report:
    """Seal what is waiting and check everything. Raises Refusal, naming the first fault in the order of the chain."""
    known = sorted({*given, *checkpoints.stored()})
    chain.seal()
    head, tombstones = Checkpoint(0, ""), 0
    for batch in _links():
        faults = dict(_row_faults(batch))
        for each in batch:
            if each.position != head.position + 1:
                raise Refusal(f"Link {head.position + 1} of the chain was removed. What follows the gap: {each}.")
            if each.link != chain.link(head.link, each.position, each[3:]):
                raise Refusal(f"{each} was altered: link {each.position} of the chain does not fit the one before.")
            if each in faults:
                raise Refusal(f"{each} {faults[each]} (link {each.position} of the chain).")
            head = Checkpoint(each.position, each.link)
            tombstones += each.erased_by != 0
    for checkpoint in known:
        if fault := checkpoint.fault():
            raise Refusal(fault)
    for kind in kinds.kinds().values():
        for keys in chain.rows_without_seals(kind):
            raise Refusal(f"{kind.describe(min(keys))} was slipped in: it has no seal.")
    return Report(head, tombstones, known)


def _links() -> Iterator[list[_Link]]:
    ordered = Seal.objects.order_by("position").values_list(*_Link._fields)
    rows = ordered.filter(position__isnull=False)
    while batch := [_Link(*row) for row in rows[:BATCH]]:
        yield batch
        rows = ordered.filter(position__gt=batch[-1].position)


def _row_faults(batch: list[_Link]) -> Iterator[tuple[_Link, str]]:
    by_kind: dict[str, dict[Key, _Link]] = defaultdict(dict)
    for each in batch:
        if not each.erased_by and each.kind != chain.START:
            by_kind[each.kind][each.key] = each
    for name, links in by_kind.items():
        if not (kind := kinds.kinds().get(name)):
            yield from ((each, "is of an unknown kind") for each in links.values())
            continue
        if kind is ENTRY:
            yield from _detail_faults(links)
        yield from _column_faults(kind, links)
    if tombstones := [each for each in batch if each.erased_by]:
        erasures = AuditEntry.objects.filter(event=ERASED, pk__in={each.erased_by for each in tombstones})
        recorded = set(erasures.values_list("pk", flat=True))
        yield from ((each, "has a tombstone of no erasure") for each in tombstones if each.erased_by not in recorded)


def _column_faults(kind: Kind, links: dict[Key, _Link]) -> Iterator[tuple[_Link, str]]:
    rows = _read(kind.read, links)
    for key, values in rows.items():
        if digest(str(links[key].salt), values) != links[key].digest:
            yield links[key], "was altered"
    if gone := links.keys() - rows.keys():
        # Tombstones are read after the rows, so that an erasure in between is no fault. An entry is never erased whole.
        erased = set() if kind is ENTRY else chain.sealed_among(kind, gone, tombstones=True)
        yield from ((links[key], "was removed") for key in gone - erased)


def _detail_faults(links: dict[Key, _Link]) -> Iterator[tuple[_Link, str]]:
    rows = _read(_details, links)
    for key, values in rows.items():
        if not values or digest(str(values[0]), values[1]) != values[2]:
            yield links[key], "was altered in its details"
    if gone := links.keys() - rows.keys():
        erased = chain.sealed_among(ENTRY, gone, tombstones=True)
        yield from ((links[key], "had its details removed") for key in gone - erased)


def _details(keys: Collection[Key]) -> dict[Key, tuple[Any, ...]]:
    contents = AuditContent.objects.filter(pk__in=[number for _owner, number in keys])
    return {("", row[0]): row[1:] for row in contents.values_list("pk", "salt", "details", "entry__digest")}


def _read(
    read: Callable[[Collection[Key]], dict[Key, tuple[Any, ...]]], keys: Collection[Key]
) -> dict[Key, tuple[Any, ...]]:
    """A row that cannot be read comes back empty, which matches no digest."""
    try:
        return read(keys)
    except UNREADABLE:
        if len(keys) == 1:
            return dict.fromkeys(keys, ())
        return {key: values for one in keys for key, values in _read(read, [one]).items()}

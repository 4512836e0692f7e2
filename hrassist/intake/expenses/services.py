"""Preview and apply an expense file."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO

from django.db import connection, transaction

from hrassist.accounts.models import User
from hrassist.errors import Held, Refusal
from hrassist.expenses.models import Expense, ExpenseImport
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.conventions import Hints
from hrassist.files.tables.delimited import read_table
from hrassist.intake.employees.saving import batches
from hrassist.intake.expenses import corrections as correcting
from hrassist.intake.expenses import mapping, plausibility, undoing
from hrassist.intake.expenses.rows import ExpenseRow, RowReader
from hrassist.intake.imports import remembered
from hrassist.system import generations
from hrassist.system.audit.services import record

_BATCH = 900  # below the oldest SQLite's limit on variables in a query
_SPOOL_BYTES = 32 * 1024**2


@dataclass
class Plan:
    """What a file changes. It counts rows instead of holding them, so that a large file needs little memory."""

    headers: dict[str, str]  # by field
    added: int = 0
    known: int = 0
    replaced: int = 0  # stored expenses that the file corrects or rejects
    totals: dict[str, Decimal] = field(default_factory=dict)  # of the added rows, by currency
    notices: list[str] = field(default_factory=list)
    holds: list[str] = field(default_factory=list)
    number: int | None = None  # of the `ExpenseImport`, once there is one

    @property
    def summary(self) -> str:
        replaced = f", {self.replaced:,} replaced or removed" * bool(self.replaced)
        return f"{self.added:,} added, {self.known:,} already stored{replaced}"


class _Spool:
    """A file's rows in batches, read once and set aside, because on SQLite a transaction stops every other write."""

    def __init__(self, file: IO[bytes], rows: Iterator[ExpenseRow]) -> None:
        self._file, self._count = file, 0
        # For each batch, which of its rows are not stored yet.
        self.are_new: list[bytes] = []
        while batch := list(islice(rows, _BATCH)):
            pickle.dump(batch, file)
            self._count += 1

    def batches(self) -> Iterator[list[ExpenseRow]]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def new_rows(self) -> Iterator[ExpenseRow]:
        for batch, are_new in zip(self.batches(), self.are_new, strict=True):
            yield from (row for row, is_new in zip(batch, are_new, strict=True) if is_new)


def import_expenses(
    data: bytes,
    name: str,
    *,
    actor: User | None,
    hints: Hints | None = None,
    corrections: Mapping[str, str] | None = None,
    dry_run: bool = False,
    recall: bool = True,
    accept: bool = False,
) -> Plan:
    """Add new expenses and replace corrected ones, all or nothing. An `actor` of None is the command line or a job."""
    if actor is not None and not actor.is_hr:
        raise Refusal("Only HR can import expenses.")
    table = read_table(data, name, mapping.recognise, hints.sheet if hints else "")
    if recall:
        corrections, hints = remembered.completed("expenses", table, corrections, hints)
    hints = hints or Hints()
    columns = mapping.propose(table, corrections)
    plan = Plan({field: table.headers[column] for field, column in columns.items()})
    reader = RowReader(table, columns, hints, chosen_by_hand="amount" in (corrections or {}).values())
    with SpooledTemporaryFile(_SPOOL_BYTES) as file:
        spool = _Spool(file, iter(reader))
        plausibility.refuse_pay(name, next(spool.batches(), []))
        with nullcontext() if dry_run else transaction.atomic():
            if not dry_run:
                # First, because it locks a row: a second import of the same file then finds this one's rows.
                generations.advance(generations.EXPENSES)
            overlap = _compare(spool, plan)
            successors = dict.fromkeys(_stored_pks(reader.left_out), "")
            if successors:
                table.note(f"Stored expenses that this file rejects, and that are removed: {len(successors):,}.")
            successors |= correcting.find(table, spool.new_rows(), overlap, hints.values, set(successors))
            plan.replaced = len(successors)
            if plan.added:
                plan.holds = plausibility.holds(next(spool.batches()), is_reversed=reader.amounts.is_reversed)
            if not dry_run:
                if plan.holds and not accept:
                    raise Held(name, plan.holds)
                _store(name, spool, plan, overlap, successors, actor)
                if recall:
                    remembered.remember_values("expenses", table, hints.values, actor=actor)
    used = {*columns.values(), *reader.amounts.columns}
    unused = [quoted(header) for column, header in enumerate(table.headers) if header and column not in used]
    plan.notices = table.notices + [f"These columns were left out: {', '.join(unused)}."] * bool(unused)
    return plan


def _compare(spool: _Spool, plan: Plan) -> correcting.Overlap:
    overlap = correcting.Overlap()
    for batch in spool.batches():
        stored = Expense.objects.filter(fingerprint__in=[row.fingerprint for row in batch])
        known = {key: (pk, source) for key, pk, source in stored.values_list("fingerprint", "pk", "source")}
        overlap.pks.update(pk for pk, _ in known.values())
        overlap.by_source.update(source for _, source in known.values())
        overlap.employees.update(row.employee_id for row in batch)
        days = [overlap.first_day, *(row.date for row in batch), overlap.last_day]
        overlap.first_day, overlap.last_day = min(days[:-1]), max(days[1:])
        spool.are_new.append(bytes(row.fingerprint not in known for row in batch))
        plan.added += len(batch) - len(known)
        plan.known += len(known)
        for row in batch:
            if row.fingerprint not in known:
                plan.totals[row.currency] = plan.totals.get(row.currency, 0) + row.amount
    return overlap


def _stored_pks(fingerprints: list[str]) -> Iterator[int]:
    for batch in batches(fingerprints):
        yield from Expense.objects.filter(fingerprint__in=batch).values_list("pk", flat=True)


def _store(
    name: str, spool: _Spool, plan: Plan, overlap: correcting.Overlap, successors: dict[int, str], actor: User | None
) -> None:
    if plan.added or plan.replaced:
        source = ExpenseImport.objects.create(
            filename=name[:255], added=plan.added, replaced=plan.replaced, repeated=_ranges(overlap.pks)
        )
        plan.number = source.pk
        undoing.set_aside(successors, source)
        # Building a model instance per row would take longer than the rest of the import.
        columns, slots = ", ".join(ExpenseRow._fields), "%s, " * len(ExpenseRow._fields)
        sql = f"INSERT INTO {Expense._meta.db_table} ({columns}, source_id) VALUES ({slots}{source.pk:d})"
        rows = spool.new_rows()
        with connection.cursor() as cursor:
            while batch := list(islice(rows, _BATCH)):
                cursor.executemany(sql, batch)
    counts = {"added": plan.added, "already_stored": plan.known, "replaced": plan.replaced}
    record("expenses.imported", actor=actor, file=name, **counts)  # type: ignore[arg-type]


def _ranges(pks: Iterable[int]) -> list[list[int]]:
    ranges: list[list[int]] = []
    for pk in sorted(pks):
        if ranges and ranges[-1][1] == pk - 1:
            ranges[-1][1] = pk
        else:
            ranges.append([pk, pk])
    return ranges

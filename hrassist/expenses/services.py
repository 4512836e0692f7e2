"""Preview and apply an expense file."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from tempfile import SpooledTemporaryFile

from django.db import connection, transaction

from hrassist import generations
from hrassist.accounts.models import User
from hrassist.audit.services import record
from hrassist.errors import Refusal
from hrassist.expenses import mapping
from hrassist.expenses.models import Expense
from hrassist.expenses.rows import ExpenseRow, read_rows
from hrassist.imports import remembered
from hrassist.tables.cells import quoted
from hrassist.tables.conventions import Hints
from hrassist.tables.delimited import read_table

_BATCH = 900  # below the oldest SQLite's limit on variables in a query
_SPOOL_BYTES = 32 * 1024**2


@dataclass
class Plan:
    """What a file adds. It counts rows instead of holding them, so that a large file needs little memory."""

    headers: dict[str, str]  # by field
    added: int = 0
    known: int = 0
    totals: dict[str, Decimal] = field(default_factory=dict)  # of the added rows, by currency
    notices: list[str] = field(default_factory=list)


def import_expenses(
    data: bytes,
    name: str,
    *,
    actor: User | None,
    hints: Hints | None = None,
    corrections: Mapping[str, str] | None = None,
    dry_run: bool = False,
    recall: bool = True,
) -> Plan:
    """Add the expenses that are not stored yet, all or nothing. An `actor` of None is the command line or a job."""
    if actor is not None and not actor.is_hr:
        raise Refusal("Only HR can import expenses.")
    table = read_table(data, name, mapping.recognise, hints.sheet if hints else "")
    if recall:
        corrections, hints = remembered.completed("expenses", table, corrections, hints)
    columns = mapping.propose(table, corrections)
    plan = Plan({field: table.headers[column] for field, column in columns.items()})
    rows = read_rows(table, columns, hints or Hints())
    batches = iter(lambda: list(islice(rows, _BATCH)), [])
    if dry_run:
        for _ in _new_rows(batches, plan):
            pass
    else:
        _store(batches, plan, actor, name)
    unused = [
        quoted(header) for column, header in enumerate(table.headers) if header and column not in columns.values()
    ]
    plan.notices = [f"These columns were left out: {', '.join(unused)}."] * bool(unused) + table.notices
    return plan


def _store(batches: Iterable[list[ExpenseRow]], plan: Plan, actor: User | None, name: str) -> None:
    """The whole file is read and set aside first, because on SQLite a transaction stops every other write."""
    with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
        count = 0
        for batch in batches:
            pickle.dump(batch, spool)
            count += 1
        spool.seek(0)
        with transaction.atomic():
            # First, because it locks a row: a second import of the same file then finds this one's rows.
            generations.advance(generations.EXPENSES)
            for batch in _new_rows((pickle.load(spool) for _ in range(count)), plan):
                _insert(batch)
            record("expenses.imported", actor=actor, file=name, added=plan.added, already_stored=plan.known)


def _new_rows(batches: Iterable[list[ExpenseRow]], plan: Plan) -> Iterator[list[ExpenseRow]]:
    for batch in batches:
        stored = Expense.objects.filter(fingerprint__in=[row.fingerprint for row in batch])
        known = set(stored.values_list("fingerprint", flat=True))
        new = [row for row in batch if row.fingerprint not in known]
        plan.added += len(new)
        plan.known += len(known)
        for row in new:
            plan.totals[row.currency] = plan.totals.get(row.currency, 0) + row.amount
        yield new


def _insert(rows: list[ExpenseRow]) -> None:
    # Building a model instance per row would take longer than the rest of the import.
    columns, slots = ", ".join(ExpenseRow._fields), ", ".join(["%s"] * len(ExpenseRow._fields))
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {Expense._meta.db_table} ({columns}) VALUES ({slots})", rows)

"""Preview and apply an expense file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice

from django.db import connection, transaction

from hrassist import generations
from hrassist.accounts.models import User
from hrassist.audit.services import record
from hrassist.errors import Refusal
from hrassist.expenses import mapping
from hrassist.expenses.models import Expense
from hrassist.expenses.rows import ExpenseRow, read_rows
from hrassist.tables.cells import quoted
from hrassist.tables.conventions import Hints
from hrassist.tables.delimited import read_table

_BATCH = 900  # below the oldest SQLite's limit on variables in a query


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
) -> Plan:
    """Add the expenses that are not stored yet, all or nothing. An `actor` of None is the command line or a job."""
    if actor is not None and not actor.is_hr:
        raise Refusal("Only HR can import expenses.")
    table = read_table(data, name, mapping.recognise)
    columns = mapping.propose(table, corrections)
    plan = Plan({field: table.headers[column] for field, column in columns.items()})
    batches = _new_rows(read_rows(table, columns, hints or Hints()), plan)
    if dry_run:
        for _ in batches:
            pass
    else:
        with transaction.atomic():
            # First, because it locks a row: a second import of the same file then finds this one's rows.
            generations.advance(generations.EXPENSES)
            for batch in batches:
                _insert(batch)
            record("expenses.imported", actor=actor, file=name, added=plan.added, already_stored=plan.known)
    unused = [
        quoted(header) for column, header in enumerate(table.headers) if header and column not in columns.values()
    ]
    plan.notices = [f"These columns were left out: {', '.join(unused)}."] * bool(unused) + table.notices
    return plan


def _new_rows(rows: Iterator[ExpenseRow], plan: Plan) -> Iterator[list[ExpenseRow]]:
    while batch := list(islice(rows, _BATCH)):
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

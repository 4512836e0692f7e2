"""Read an expense file's rows one at a time."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from hrassist.employees.importing.references import People
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.tables import dates, numbers
from hrassist.tables.cells import BadValue, has_text, quoted
from hrassist.tables.conventions import Conventions, Hints
from hrassist.tables.money import MoneyColumn
from hrassist.tables.table import Table

MAX_EXPENSES = 3_000_000
MAX_TEXT_CHARACTERS = 200


class ExpenseRow(NamedTuple):
    """Its fields are the columns of `Expense`."""

    employee_id: int
    date: date
    merchant: str
    category: str
    amount: Decimal
    currency: str
    fingerprint: str


def read_rows(table: Table, at: dict[str, int], hints: Hints) -> Iterator[ExpenseRow]:
    conventions = Conventions(table, hints, [at["date"]], [at["amount"]])
    order = conventions.date_order(at["date"])
    money = MoneyColumn(table, conventions, at["amount"], at.get("currency"))
    pks = dict(Employee.objects.values_list("employee_id", "pk"))
    people = cache(People.stored)
    seen: Counter[bytes] = Counter()
    for count, (row, cells) in enumerate(table.rows()):
        if count == MAX_EXPENSES:
            raise Refusal(f"{table.name} has more than {MAX_EXPENSES:,} rows; split it into several files.")
        try:
            employee_id = cells[column := at["employee_id"]]
            if employee_id not in pks:
                employee_id = _only(people().find(employee_id))
            day = dates.parse(cells[column := at["date"]], order)
            merchant = _text(cells[column := at["merchant"]]) if "merchant" in at else ""
            category = _text(cells[column := at["category"]]) if "category" in at else ""
            column = at["amount"]
            amount, currency = money.read(row, cells, hints.currency)
            amount = numbers.fitted(amount, 15, 3)
            if not currency:
                raise BadValue("has no currency; add a currency column or --currency")
        except BadValue as error:
            cause = f"{quoted(cells[column])} {error}" if cells[column] else "the cell is empty"
            raise table.refusal(row, column, cause) from None
        values = (
            employee_id,
            day.isoformat(),
            merchant.casefold(),
            category.casefold(),
            numbers.plain(amount),
            currency,
        )
        digest = hashlib.blake2b("\n".join(values).encode(), digest_size=13).digest()
        seen[digest] += 1
        yield ExpenseRow(
            pks[employee_id], day, merchant, category, amount, currency, f"{digest.hex()}{seen[digest]:06x}"
        )


def _only(employee_ids: list[str]) -> str:
    if len(employee_ids) > 1:
        raise BadValue(f"fits {len(employee_ids)} employees; use the employee id")
    if not employee_ids:
        raise BadValue("is not an employee; import the employees first")
    return employee_ids[0]


def _text(cell: str) -> str:
    if len(cell) > MAX_TEXT_CHARACTERS:
        raise BadValue(f"is longer than {MAX_TEXT_CHARACTERS} characters")
    return " ".join(cell.split()) if has_text(cell) else ""

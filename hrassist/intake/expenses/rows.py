"""Read an expense file's rows one at a time."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from hrassist.access.privacy import returning
from hrassist.employees.models import Employee
from hrassist.employees.status_words import REPLACED
from hrassist.errors import Refusal
from hrassist.files.tables import dates, numbers
from hrassist.files.tables.cells import BadValue, has_text, quoted
from hrassist.files.tables.conventions import Hints
from hrassist.files.tables.notices import counted
from hrassist.files.tables.table import Table
from hrassist.intake.employees.references import People
from hrassist.intake.expenses.amounts import Amounts

MAX_EXPENSES = 3_000_000
MAX_TEXT_CHARACTERS = 200


class ExpenseRow(NamedTuple):
    """Its fields are columns of `Expense`."""

    employee_id: int
    date: date
    merchant: str
    category: str
    amount: Decimal
    currency: str
    fingerprint: str


class RowReader:
    """Yields the rows that count as spending. Afterwards `left_out` has the fingerprints of the others."""

    def __init__(self, table: Table, at: dict[str, int], hints: Hints, *, chosen_by_hand: bool) -> None:
        self._table, self._at = table, at
        self.amounts = Amounts(table, at, hints, chosen_by_hand)
        self.left_out: list[str] = []
        self._pks = dict(Employee.objects.values_list("employee_id", "pk"))
        self._handovers = _handovers()
        self._strangers: dict[str, int] = {}
        self._seen: Counter[bytes] = Counter()

    @cached_property
    def _people(self) -> People:
        return People.stored()

    def __iter__(self) -> Iterator[ExpenseRow]:
        table, left_out = self._table, []
        for count, (row, cells) in enumerate(table.rows()):
            if count == MAX_EXPENSES:
                raise Refusal(f"{table.name} has more than {MAX_EXPENSES:,} rows; split it into several files.")
            is_left_out = self.amounts.is_left_out(cells)
            try:
                employee_id = self._employee_id(row, cells)
                values = self._values(row, cells)
            except Refusal:
                if not is_left_out:
                    raise
                employee_id = ""
            else:
                is_left_out = is_left_out or self.amounts.is_repayment(values[1], values[3])
            if is_left_out:
                table.tally("Rows that are not spending, such as rejected claims, and were left out", f"row {row}")
                left_out += [_digest(employee_id, *values)] if employee_id else []
            elif employee_id:
                hired, earlier_holder = self._handovers.get(employee_id, (date.min, None))
                if pk := earlier_holder if values[0] < hired else self._pks[employee_id]:
                    yield ExpenseRow(pk, *values, self._numbered(_digest(employee_id, *values)))
                else:
                    table.tally("Rows that belong to an erased holder of the id, and were left out", f"row {row}")
            else:
                self._strangers.setdefault(cells[self._at["employee_id"]], row)
        self._refuse_strangers()
        # Numbered last, so that a rejected duplicate never stands for its approved twin.
        self.left_out = [self._numbered(digest) for digest in left_out]

    def _employee_id(self, row: int, cells: list[str]) -> str:
        """The id of the employee whom the row names. Empty for someone who is not an employee."""
        text = cells[column := self._at["employee_id"]]
        if text in self._pks:
            return text
        if len(found := self._people.find(text) if text else []) > 1:
            raise self._table.refusal(row, column, f"{quoted(text)} fits {len(found)} employees; use the employee id")
        return "".join(found)

    def _values(self, row: int, cells: list[str]) -> tuple[date, str, str, Decimal, str]:
        at = self._at
        try:
            day = dates.parse(cells[column := at["date"]], self.amounts.date_order)
            merchant = _text(cells[column := at["merchant"]]) if "merchant" in at else ""
            category = _text(cells[column := at["category"]]) if "category" in at else ""
            column = self.amounts.column_of(cells)
            return day, merchant, category, *self.amounts.read(row, cells)
        except BadValue as error:
            cause = f"{quoted(cells[column])} {error}" if cells[column] else "the cell is empty"
            raise self._table.refusal(row, column, cause) from None

    def _numbered(self, digest: bytes) -> str:
        self._seen[digest] += 1
        return f"{digest.hex()}{self._seen[digest]:06x}"

    def _refuse_strangers(self) -> None:
        for text, row in self._strangers.items():
            cause = f"{quoted(text)} is not an employee; import the employees first" if text else "the cell is empty"
            if len(self._strangers) > 1:
                examples = [f"{quoted(other)} in row {number}" for other, number in self._strangers.items()]
                cause += f". {counted('People who were not found', examples)}"
            raise self._table.refusal(row, self._at["employee_id"], cause)


def _handovers() -> dict[str, tuple[date, int | None]]:
    """For each id that changed hands: when its holder was hired, and the pk of the one before, unless erased."""
    former = Employee.objects.filter(activity=REPLACED).order_by("pk").values_list("employee_id", "pk")
    earlier = {returning.first_id(key): pk for key, pk in former}
    hired = {key: day for key, day in Employee.objects.values_list("employee_id", "hire_date") if day}
    return {key: (hired[key], earlier.get(key)) for key in (hired.keys() & earlier) | returning.erased_among(hired)}


def _digest(employee_id: str, day: date, merchant: str, category: str, amount: Decimal, currency: str) -> bytes:
    values = (employee_id, day.isoformat(), merchant.casefold(), category.casefold(), numbers.plain(amount), currency)
    return hashlib.blake2b("\n".join(values).encode(), digest_size=13).digest()


def _text(cell: str) -> str:
    if len(cell) > MAX_TEXT_CHARACTERS:
        raise BadValue(f"is longer than {MAX_TEXT_CHARACTERS} characters")
    return " ".join(cell.split()) if has_text(cell) else ""

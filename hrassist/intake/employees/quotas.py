"""Read the balances of a report that has one row for each employee and kind of leave."""

from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import TypeVar

from django.utils import timezone

from hrassist.employees.models import Column
from hrassist.files.tables import dates, numbers
from hrassist.files.tables.cells import BadValue, has_text, has_value, quoted
from hrassist.files.tables.conventions import Conventions, Hints
from hrassist.files.tables.headers import slug, words
from hrassist.files.tables.table import MAX_HEADER_CHARACTERS, Table
from hrassist.intake.employees import content, leave_headers
from hrassist.intake.employees.quota_headers import FROM, GRANTED, LEFT, TAKEN, TYPE, UNIT, UNTIL

T = TypeVar("T")

MAX_KINDS = 200

Period = tuple[date, date]


class Quotas:
    """`columns` fills as rows are read. `column_for` gives the stored or a new column for a label."""

    def __init__(self, table: Table, at: dict[str, int], hints: Hints, column_for: Callable[[str], Column]) -> None:
        if TYPE not in at or not (LEFT in at or (GRANTED in at and TAKEN in at)):
            cause = f"one row per kind of leave needs {TYPE}, and either {LEFT} or both {GRANTED} and {TAKEN}"
            raise table.refusal(table.header_row, None, cause)
        self._table, self._at, self._column_for = table, at, column_for
        self._figures = [at[LEFT]] if LEFT in at else [at[GRANTED], at[TAKEN]]
        self.column = self._figures[0]
        dated = [at[target] for target in (FROM, UNTIL) if target in at]
        conventions = Conventions(table, hints, dated, self._figures)
        self._orders = {column: conventions.date_order(column) for column in dated}
        self._marks = {column: conventions.decimal_mark(column, small=True) for column in self._figures}
        self._unit = next((word for word in words(table.headers[self.column]) if word in leave_headers.UNITS), "")
        if not self._unit and any("gusto" in words(header) for header in table.headers):
            self._unit = Column.Unit.HOURS
        self._today = timezone.localdate()
        self._kinds: dict[str, tuple[Column, str]] = {}
        self._amounts: dict[tuple[str, str], dict[Period, tuple[int, Decimal | None]]] = {}
        self.columns: dict[str, Column] = {}

    def read(self, row: int, cells: list[str], employee_id: str) -> dict[str, Decimal | None]:
        """The employee's balance of this row's kind: the sum of the quotas so far that are valid today."""
        if not has_text(cells[self._at[TYPE]]):
            if any(has_value(cells[column]) for column in self._figures):
                raise self._table.refusal(row, self._at[TYPE], "the kind of leave is empty")
            return {}
        amount, unit = self._amount(row, cells)
        key = self._kind(row, cells[self._at[TYPE]], unit).key
        amounts = self._amounts.setdefault((employee_id, key), {})
        period = self._date(row, cells, FROM) or date.min, self._date(row, cells, UNTIL) or date.max
        if not period[0] <= self._today <= period[1]:
            self._table.note("Quotas that have ended or not yet begun were not counted.")
        elif (first := amounts.setdefault(period, (row, amount)))[1] != amount:
            cause = f"{quoted(employee_id)} has another balance of this kind in row {first[0]}"
            raise self._table.refusal(row, self.column, cause)
        counted = [amount for _, amount in amounts.values() if amount is not None]
        if len(counted) > 1:
            self._table.note("Quotas of one kind that are valid at the same time were added up.")
        total = sum(counted, Decimal())
        return {key: self._cell(row, cells, self.column, lambda _: numbers.fitted(total, 12, 5)) if counted else None}

    def _cell(self, row: int, cells: list[str], column: int, convert: Callable[[str], T]) -> T:
        try:
            return convert(cells[column])
        except BadValue as error:
            raise self._table.refusal(row, column, f"{quoted(cells[column])} {error}") from None

    def _date(self, row: int, cells: list[str], target: str) -> date | None:
        if (column := self._at.get(target)) is None or not has_value(cells[column]) or dates.is_zero(cells[column]):
            return None
        return self._cell(row, cells, column, lambda cell: dates.parse(cell, self._orders[column]))

    def _amount(self, row: int, cells: list[str]) -> tuple[Decimal | None, str]:
        written = [cells[self._at[UNIT]]] if UNIT in self._at and has_value(cells[self._at[UNIT]]) else []
        values = []
        for column in self._figures:
            if has_value(cells[column]) and cells[column].lower() != "unlimited":
                mark = self._marks[column]
                value, label = self._cell(row, cells, column, lambda cell: numbers.parse(cell, mark))  # noqa: B023
                values.append(value)
                written += [label] * bool(label)
        units = {content.leave_unit(text) for text in written}
        if "" in units or len(units) > 1:
            raise self._table.refusal(row, self.column, f"{quoted(' '.join(written))} is not days, hours or weeks")
        unit = units.pop() if units else self._unit
        return values[0] - sum(values[1:]) if len(values) == len(self._figures) else None, unit

    def _kind(self, row: int, text: str, unit: str) -> Column:
        if text not in self._kinds:
            if len(self._kinds) == MAX_KINDS or len(text) > MAX_HEADER_CHARACTERS or not slug(text):
                cause = f"{quoted(text)} is not a name for leave, or there are more than {MAX_KINDS} kinds"
                raise self._table.refusal(row, self._at[TYPE], cause)
            label, named_unit = leave_headers.kind(text)
            if slug(label) not in self.columns:
                column = self.columns[slug(label)] = self._column_for(label)
                if not (unit or named_unit or column.unit):
                    self._table.note(f"The file names no unit for {quoted(label)}, so it was read as days.")
                column.kind, column.unit = Column.Kind.LEAVE, unit or named_unit or column.unit or Column.Unit.DAYS
            self._kinds[text] = self.columns[slug(label)], named_unit
        column, named_unit = self._kinds[text]
        if (unit or named_unit) not in ("", column.unit):
            cause = f"{quoted(text)} is in {unit or named_unit} here, and in {column.unit} in an earlier row"
            raise self._table.refusal(row, self.column, cause)
        return column

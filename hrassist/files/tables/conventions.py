"""Decide for a whole column what one cell cannot tell: the order of day and month, and the decimal mark."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from hrassist.files.tables import dates, numbers
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.table import Table


@dataclass(frozen=True)
class Hints:
    """What the person importing says about the file. Each applies only where the file itself does not tell."""

    currency: str = ""
    date_order: str = ""  # "dmy" or "mdy"
    decimal_mark: str = ""  # "." or ","
    sheet: str = ""  # of a workbook
    values: Mapping[str, str] = field(default_factory=dict)  # the answer to each `Question`, by its key


@dataclass
class ColumnClues:
    """The first cell of a column that gave each clue. A clue that starts with "?" is a cell that reads two ways."""

    clue: Callable[[str], str]
    cells: dict[str, tuple[int, str]] = field(default_factory=dict)

    def add(self, row: int, cell: str) -> None:
        if (clue := self.clue(cell)) and clue not in self.cells:
            self.cells[clue] = (row, cell)

    @property
    def certain(self) -> list[str]:
        return [clue for clue in self.cells if clue[0] != "?"]

    @property
    def doubtful(self) -> list[str]:
        return [clue for clue in self.cells if clue[0] == "?"]


class Conventions:
    """Reads the table once, then answers for each of the given columns."""

    def __init__(self, table: Table, hints: Hints, date_columns: Iterable[int], number_columns: Iterable[int]) -> None:
        self._table, self._hints = table, hints
        self._dates = {column: ColumnClues(dates.order_clue) for column in date_columns}
        self._numbers = {column: ColumnClues(numbers.mark_clue) for column in number_columns}
        watched = [*self._dates.items(), *self._numbers.items()]
        for row, cells in table.rows() if watched else ():
            for column, seen in watched:
                seen.add(row, cells[column])

    def date_order(self, column: int) -> str:
        seen = self._dates[column]
        if order := self._own(column, seen, "put day and month in different orders"):
            if self._hints.date_order not in ("", order):
                row, cell = seen.cells[order]
                self._table.note(f"{self._table.place(row, column)}: {quoted(cell)} shows that the order is {order}.")
            return order
        order = self._hints.date_order or dates.order_in(self._table.headers[column]) or _shared(self._dates.values())
        if order or not seen.doubtful:
            return order or "dmy"
        row, cell = seen.cells["?"]
        cause = f"{quoted(cell)} could have the day or the month first; add --date-order dmy or --date-order mdy"
        raise self._table.refusal(row, column, cause)

    def decimal_mark(self, column: int, *, money: bool = False, small: bool = False) -> str:
        """`money` rarely has three decimals, and `small` numbers never reach a thousand."""
        seen = self._numbers[column]
        if mark := self._own(column, seen, "use different decimal marks") or self._hints.decimal_mark:
            return mark
        if not seen.doubtful:
            return "."
        row, cell = seen.cells[seen.doubtful[0]]
        written = seen.doubtful[0][1]
        mark = _shared(self._numbers.values()) or {",": ".", ";": ","}.get(self._table.separator, "")
        if len(seen.doubtful) == 1:
            if small:
                return written
            if mark and not (money and mark == written):
                value = numbers.plain(numbers.parse(cell, mark).value)
                self._table.note(f"{self._table.place(row, column)}: {quoted(cell)} was read as {value}.")
                return mark
        cause = f"{quoted(cell)} could be thousands or decimals; add --decimal-mark point or --decimal-mark comma"
        raise self._table.refusal(row, column, cause)

    def _own(self, column: int, seen: ColumnClues, conflict: str) -> str:
        if len(seen.certain) > 1:
            (first_row, first), (row, cell) = (seen.cells[clue] for clue in seen.certain)
            raise self._table.refusal(row, column, f"{quoted(cell)} and {quoted(first)} in row {first_row} {conflict}")
        return "".join(seen.certain)


def _shared(columns: Iterable[ColumnClues]) -> str:
    """The convention of the file's other columns, when they agree."""
    clues = {clue for seen in columns for clue in seen.certain}
    return clues.pop() if len(clues) == 1 else ""

"""Read amounts with their currency."""

from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from hrassist.files.tables import currencies, numbers
from hrassist.files.tables.cells import BadValue, has_value, quoted
from hrassist.files.tables.conventions import Conventions
from hrassist.files.tables.table import Table

_is_currency = lru_cache(maxsize=1024)(currencies.is_currency)
_resolve = lru_cache(maxsize=1024)(currencies.resolve)


class MoneyColumn:
    """The currency can stand in the cell, in a column of its own or in the header.

    A shared symbol such as $ means the one among the company's `usual` currencies that has it.
    """

    def __init__(
        self,
        table: Table,
        conventions: Conventions,
        column: int,
        currency_column: int | None,
        usual: Iterable[str],
    ) -> None:
        self._usual = frozenset(usual) - {""}
        self._table, self._column, self._currency_column = table, column, currency_column
        self._mark = conventions.decimal_mark(column, money=True)
        self._in_header = currencies.in_header(table.headers[column])

    def read(self, row: int, cells: list[str], fallback: str) -> tuple[Decimal, str]:
        value, label = numbers.parse(cells[self._column], self._mark)
        beside = "" if self._currency_column is None else cells[self._currency_column]
        beside = beside if has_value(beside) else ""
        if beside and not _is_currency(beside):
            raise self._table.refusal(row, self._currency_column, f"{quoted(beside)} is not a currency such as EUR")
        if not all(map(_is_currency, label.split())):
            raise BadValue("is not an amount of money")
        written = (*label.split(), beside, self._in_header)
        code, assumed = _resolve(written, fallback)
        if assumed:
            if len(own := [each for each in self._usual if not _resolve(written, each)[1]]) == 1:
                code = own[0]
            header = quoted(self._table.headers[self._column])
            self._table.note(f"The currency symbol in {header} was read as {code}; --currency says otherwise.")
        return value, code

"""Excel workbooks, by openpyxl. Faster readers drop the number formats, and with them currencies and leading zeros."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from hrassist.files.archives import as_transitional
from hrassist.files.tables.sheets import Line, Sheet, check_size
from hrassist.files.tables.table import MAX_COLUMNS
from hrassist.files.tables.workbook_cells import text_of

_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")


def sheets(data: bytes, name: str) -> list[Sheet]:
    data = as_transitional(data)
    readers = [_Reader(sheet, data, name) for sheet in _open(data, results=True).worksheets]
    return [Sheet(r.sheet.title, r.sheet.sheet_state == "visible", r.lines, r.uncalculated) for r in readers]


def _open(data: bytes, *, results: bool) -> Any:
    # Slow to import, and most commands never need it.
    from openpyxl import load_workbook

    return load_workbook(BytesIO(data), read_only=True, data_only=results, keep_links=False)


class _Reader:
    def __init__(self, sheet: Any, data: bytes, name: str) -> None:
        self.sheet, self._data, self._name = sheet, data, name
        # Cells that are written without a value, as a formula without a result is.
        self._blanks: set[tuple[int, int]] = set()
        self._has_formulas = False

    def lines(self) -> Iterator[Line]:
        # A read-only sheet does not offer its merged cells.
        with self.sheet._get_source() as source:
            xml = source.read()
        merged, self._has_formulas = _merged_down(xml), bool(_FORMULA.search(xml))
        for number, cells in self._cells(self.sheet):
            line = Line(number, [""] * len(cells), {})
            for column, cell in enumerate(cells):
                if cell.value is not None:
                    line.texts[column] = text_of(cell.value, cell.number_format or "")
                    if (number, column) in merged and cell.data_type != "n":
                        line.merged_down[column] = merged[number, column]
                elif cell.data_type == "n" and hasattr(cell, "row"):
                    self._blanks.add((number, column))
            yield line

    def uncalculated(self) -> Iterator[tuple[int, int]]:
        if self._blanks and self._has_formulas:
            for number, cells in self._cells(_open(self._data, results=False)[self.sheet.title]):
                formulas = ((number, column) for column, cell in enumerate(cells) if cell.data_type == "f")
                yield from (place for place in formulas if place in self._blanks)

    def _cells(self, sheet: Any) -> Iterator[tuple[int, Any]]:
        # Some programs declare a smaller range than they fill.
        sheet.reset_dimensions()
        count = 0
        for number, cells in enumerate(sheet.iter_rows(), 1):
            count += len(cells)
            check_size(self._name, count, number)
            yield number, cells[: MAX_COLUMNS + 1]


def _merged_down(xml: bytes) -> dict[tuple[int, int], int]:
    """The last row of each merged range, by its first row and column."""
    from openpyxl.utils import column_index_from_string

    return {
        (int(first), column_index_from_string(letters.decode()) - 1): int(last)
        for letters, first, last in _MERGED.findall(xml)
    }

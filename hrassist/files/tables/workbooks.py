"""Read a table from one sheet of an XLSX workbook. Formulas are never run: their saved results are read."""

import re
import warnings
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import Any

from hrassist.errors import Refusal
from hrassist.files.archives import check_archive
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.headers import fold
from hrassist.files.tables.table import MAX_COLUMNS, MAX_TITLE_ROWS, Recogniser, Row, Table, find_header
from hrassist.files.tables.workbook_cells import text_of

MAX_SHEETS = 100
MAX_CELLS = 20_000_000  # with the empty ones, which a small file can declare in any number
MAX_ELEMENTS = 5_000_000

_LAST_ROW = 1_048_576
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})""")
_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")


def read_workbook(data: bytes, name: str, recognise: Recogniser, sheet_name: str = "") -> Table:
    if "xl/workbook.xml" not in check_archive(data, name, max_elements=MAX_ELEMENTS):
        raise Refusal(f"{name} is not an XLSX workbook; save the sheet as XLSX or CSV.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return _table(data, name, recognise, sheet_name)
    except Refusal:
        raise
    except Exception as error:  # openpyxl has no error of its own for a malformed part
        raise Refusal(f"{name} is damaged and cannot be opened; save it again.") from error


def _open(data: bytes, *, results: bool) -> Any:
    # Slow to import, and most commands never need it.
    from openpyxl import load_workbook

    return load_workbook(BytesIO(data), read_only=True, data_only=results, keep_links=False)


def _table(data: bytes, name: str, recognise: Recogniser, sheet_name: str) -> Table:
    sheets = _open(data, results=True).worksheets
    if len(sheets) > MAX_SHEETS:
        raise Refusal(f"{name} has more than {MAX_SHEETS} sheets.")
    sheet = _named(sheets, name, sheet_name) if sheet_name else _best(sheets, name, recognise)
    # A read-only sheet does not offer its merged cells.
    with sheet._get_source() as source:
        xml = source.read()
    blanks: set[tuple[int, int]] = set()
    rows = list(_rows(sheet, name, _merged_down(xml), blanks))
    table = Table(name, lambda: ((number, list(cells)) for number, cells in rows), recognise)
    if blanks and _FORMULA.search(xml):
        _check_formulas(table, _open(data, results=False)[sheet.title], blanks)
    if others := [quoted(other.title) for other in sheets if other is not sheet]:
        table.note(f"The sheet {quoted(sheet.title)} was read, and not {', '.join(others)}; --sheet picks another.")
    return table


def _named(sheets: list[Any], name: str, sheet_name: str) -> Any:
    for sheet in sheets:
        if fold(sheet.title) == fold(sheet_name):
            return sheet
    raise Refusal(f"{name} has no sheet {quoted(sheet_name)}, only {', '.join(quoted(s.title) for s in sheets)}.")


def _best(sheets: list[Any], name: str, recognise: Recogniser) -> Any:
    """The visible sheet whose header names most fields."""
    found = []
    for sheet in sheets:
        if sheet.sheet_state == "visible" and (top := list(islice(_rows(sheet, name, {}, set()), MAX_TITLE_ROWS + 2))):
            index, score = find_header(top, recognise)
            found.append(((index + 1 < len(top), score), top[index][1], sheet))
    if not found:
        raise Refusal(f"{name} is empty.")
    fit, header, best = max(found, key=lambda entry: entry[0])
    if len(twins := [quoted(sheet.title) for other, cells, sheet in found if (other, cells) == (fit, header)]) > 1:
        raise Refusal(f"{name} has the same columns on {' and '.join(twins)}; keep one sheet or name it with --sheet.")
    return best


def _merged_down(xml: bytes) -> dict[tuple[int, int], int]:
    """The last row of each merged range, by its first row and column."""
    from openpyxl.utils import column_index_from_string

    return {
        (int(first), column_index_from_string(letters.decode()) - 1): int(last)
        for letters, first, last in _MERGED.findall(xml)
    }


def _cells(sheet: Any, name: str) -> Iterator[tuple[int, Any]]:
    # Some programs declare a smaller range than they fill.
    sheet.reset_dimensions()
    count = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        count += len(cells)
        if count > MAX_CELLS or number > _LAST_ROW:
            raise Refusal(f"{name} spans more than {MAX_CELLS:,} cells or {_LAST_ROW:,} rows; save the sheet as CSV.")
        yield number, cells[: MAX_COLUMNS + 1]


def _rows(sheet: Any, name: str, merged: dict[tuple[int, int], int], blanks: set[tuple[int, int]]) -> Iterator[Row]:
    """Collects in `blanks` the cells that are written without a value, as a formula without a result is."""
    carried: dict[int, tuple[int, str]] = {}
    for number, cells in _cells(sheet, name):
        texts = [""] * len(cells)
        for column, cell in enumerate(cells):
            if cell.value is not None:
                texts[column] = text_of(cell.value, cell.number_format or "")
                # A department merged down its rows belongs to each of them. An amount would be counted twice.
                if (number, column) in merged and cell.data_type != "n":
                    carried[column] = (merged[number, column], texts[column])
            elif cell.data_type == "n" and hasattr(cell, "row"):
                blanks.add((number, column))
        if not any(texts):
            continue
        carried = {column: span for column, span in carried.items() if span[0] >= number}
        for column, (_, text) in carried.items():
            texts += [""] * (column + 1 - len(texts))
            texts[column] = text
        while not texts[-1]:
            texts.pop()
        yield number, texts


def _check_formulas(table: Table, sheet: Any, blanks: set[tuple[int, int]]) -> None:
    """Read as empty, a formula that was never calculated would clear a stored value."""
    data_rows = {number for number, _ in table.rows()}
    for number, cells in _cells(sheet, table.name):
        for column, cell in enumerate(cells[: len(table.headers)] if number in data_rows else ()):
            if cell.data_type == "f" and (number, column) in blanks:
                cause = "the formula has no saved result; open the workbook in a spreadsheet and save it"
                raise table.refusal(number, column, cause)

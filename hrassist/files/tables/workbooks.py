"""Read a table from one sheet of an XLSX, XLS or ODS workbook. Formulas are never run: their saved results are read."""

import warnings
from itertools import islice

from hrassist.errors import Refusal
from hrassist.files.archives import OLE_SIGNATURE, as_transitional, check_archive
from hrassist.files.tables import ods, xls, xlsx
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.headers import fold
from hrassist.files.tables.sheets import Sheet, rows
from hrassist.files.tables.table import MAX_TITLE_ROWS, Recogniser, Table, find_header

MAX_SHEETS = 100
MAX_ELEMENTS = 5_000_000


def read_workbook(data: bytes, name: str, recognise: Recogniser, sheet_name: str = "") -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _table(_sheets(data, name), name, recognise, sheet_name)
    except Refusal:
        raise
    except Exception as error:  # The libraries have no error of their own for a malformed part.
        raise Refusal(f"{name} is damaged and cannot be opened; save it again.") from error


def _sheets(data: bytes, name: str) -> list[Sheet]:
    if data.startswith(OLE_SIGNATURE):
        return xls.sheets(data, name)
    parts = check_archive(data, name, max_elements=MAX_ELEMENTS)
    if "xl/workbook.xml" in parts:
        return xlsx.sheets(as_transitional(data), name)
    if "content.xml" in parts and (found := ods.sheets(data, name)):
        return found
    raise Refusal(f"{name} is not a workbook; save the sheet as XLSX, ODS or CSV.")


def _table(sheets: list[Sheet], name: str, recognise: Recogniser, sheet_name: str) -> Table:
    if len(sheets) > MAX_SHEETS:
        raise Refusal(f"{name} has more than {MAX_SHEETS} sheets.")
    sheet = _named(sheets, name, sheet_name) if sheet_name else _best(sheets, name, recognise)
    found = list(rows(sheet))
    table = Table(name, lambda: ((number, list(cells)) for number, cells in found), recognise)
    if uncalculated := list(sheet.uncalculated()):
        _check_formulas(table, uncalculated)
    if others := [quoted(other.title) for other in sheets if other is not sheet]:
        table.note(f"The sheet {quoted(sheet.title)} was read, and not {', '.join(others)}; --sheet picks another.")
    return table


def _named(sheets: list[Sheet], name: str, sheet_name: str) -> Sheet:
    for sheet in sheets:
        if fold(sheet.title) == fold(sheet_name):
            return sheet
    raise Refusal(f"{name} has no sheet {quoted(sheet_name)}, only {', '.join(quoted(s.title) for s in sheets)}.")


def _best(sheets: list[Sheet], name: str, recognise: Recogniser) -> Sheet:
    """The visible sheet whose header names most fields."""
    found = []
    for sheet in sheets:
        if sheet.is_visible and (top := list(islice(rows(sheet), MAX_TITLE_ROWS + 2))):
            index, score = find_header(top, recognise)
            found.append(((index + 1 < len(top), score), top[index][1], sheet))
    if not found:
        raise Refusal(f"{name} is empty.")
    fit, header, best = max(found, key=lambda entry: entry[0])
    if len(twins := [quoted(sheet.title) for other, cells, sheet in found if (other, cells) == (fit, header)]) > 1:
        raise Refusal(f"{name} has the same columns on {' and '.join(twins)}; keep one sheet or name it with --sheet.")
    return best


def _check_formulas(table: Table, uncalculated: list[tuple[int, int]]) -> None:
    """Refuse a formula that was never calculated. Read as empty, it would clear a stored value."""
    data_rows = {number for number, _ in table.rows()}
    for number, column in uncalculated:
        if number in data_rows and column < len(table.headers):
            cause = "the formula has no saved result; open the workbook in a spreadsheet and save it"
            raise table.refusal(number, column, cause)

"""Workbooks in Excel's old format, by xlrd."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from io import StringIO
from typing import Any

import xlrd

from hrassist.errors import Refusal
from hrassist.files.archives import describe_ole
from hrassist.files.tables.sheets import Line, Sheet
from hrassist.files.tables.workbook_cells import text_of


def sheets(data: bytes, name: str) -> list[Sheet]:
    if (cause := describe_ole(data)).startswith("is protected"):
        raise Refusal(f"{name} {cause}.")
    try:
        book = xlrd.open_workbook(
            file_contents=data, logfile=StringIO(), formatting_info=True, on_demand=True, ragged_rows=True
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise Refusal(f"{name} is protected by a password; save a copy without one.") from None
        raise Refusal(f"{name} is an Office file, but not a workbook.") from None
    # A sheet has its visibility only once it is loaded, and one sheet at a time is enough to hold in memory.
    return [
        Sheet(title, not book._sheet_visibility[index], partial(_lines, book, index))
        for index, title in enumerate(book.sheet_names())
    ]


def _lines(book: Any, index: int) -> Iterator[Line]:
    sheet = book.sheet_by_index(index)
    book.unload_sheet(index)
    merged = {(top, left): bottom for top, bottom, left, _ in sheet.merged_cells}
    for row in range(sheet.nrows):
        cells = sheet.row(row)
        carried = (at for at, cell in enumerate(cells) if (row, at) in merged and cell.ctype != xlrd.XL_CELL_NUMBER)
        yield Line(row + 1, [_text(book, cell) for cell in cells], {at: merged[row, at] for at in carried})


def _text(book: Any, cell: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code[cell.value])
    if cell.ctype not in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return text_of(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value, "")
    number_format = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""
    if cell.ctype == xlrd.XL_CELL_NUMBER:
        return text_of(cell.value, number_format)
    is_duration = "[h" in number_format.lower() or cell.value < 1
    return text_of(timedelta(cell.value) if is_duration else xlrd.xldate_as_datetime(cell.value, book.datemode), "")

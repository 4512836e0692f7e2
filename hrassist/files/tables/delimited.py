"""Read a table from text whose cells are separated by commas, semicolons, tabs or bars."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path

from hrassist.errors import Refusal
from hrassist.files.tables.cells import unguard, visible
from hrassist.files.tables.table import MAX_TITLE_ROWS, Recogniser, Row, Table, find_header
from hrassist.files.tables.workbooks import read_workbook
from hrassist.files.text_files import decode

MAX_FILE_BYTES = 250_000_000
SEPARATORS = ",;\t|"

# Decoded text never holds a zero, so this row comes back by itself unless an open quote swallowed it.
_END = "\x00"


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Refusal(f"{path} cannot be read ({error.strerror}).") from None


def read_table(data: bytes, name: str, recognise: Recogniser, sheet: str = "") -> Table:
    """`recognise` tells the header from titles, and so also picks the separator or a workbook's sheet."""
    if len(data) > MAX_FILE_BYTES:
        raise Refusal(f"{name} is larger than {MAX_FILE_BYTES // 1_000_000} MB; split it into several files.")
    recognise = cache(recognise)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(data, name, recognise, sheet)
    content = visible(decode(data, name)).encode()
    separator = max(SEPARATORS, key=lambda candidate: _fit(content, name, candidate, recognise))
    return Table(name, partial(_rows, content, name, separator), recognise, separator, content.endswith((b"\n", b"\r")))


def _fit(content: bytes, name: str, separator: str, recognise: Recogniser) -> tuple[int, int]:
    top: list[Row] = []
    # A fault is reported when the rows are read with the separator that fits best.
    with suppress(Refusal):
        for row in islice(_rows(content, name, separator), MAX_TITLE_ROWS + 1):
            top.append(row)
    if not top:
        return 0, 0
    index, score = find_header(top, recognise)
    return score, len(top[index][1])


def _rows(content: bytes, name: str, separator: str) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline=None)
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    number = line = width = 0
    try:
        for number, raw in enumerate(reader, 1):
            if raw == [_END]:
                return
            if reader.line_num > line + 1 and any(_swallowed_rows(cell, separator, width) for cell in raw):
                raise Refusal(f"{name}, row {number}: a quote is opened and not closed.")
            line, width = reader.line_num, max(width, len(raw))
            cells = [unguard(cell) if cell[:1] in ("'", "=") else cell for cell in map(str.strip, raw)]
            if any(cells):
                yield number, cells
    except csv.Error:
        raise Refusal(
            f"{name}, row {number + 1}: a quote is not closed, or a cell is over {csv.field_size_limit():,} characters."
        ) from None


def _swallowed_rows(cell: str, separator: str, width: int) -> bool:
    """Whether a stray quote has pulled whole rows into this cell, up to the next quote or the end of the file."""
    return cell.endswith(_END) or ("\n" in cell and width > 2 and cell.count(separator) >= max(width - 1, 4))

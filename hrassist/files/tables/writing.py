"""Write CSV that a spreadsheet opens without running anything."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal

from hrassist.files.tables.cells import guard
from hrassist.files.tables.numbers import unmistakable

Value = str | Decimal | date | None

# A spreadsheet set to another separator starts a new cell there, even inside quotes.
_FORMULA_AFTER_SEPARATOR = re.compile(r"""([;\t\n][ "]*)(?='*[=+\-@])""")


def csv_lines(rows: Iterable[Iterable[Value]]) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow(map(_cell, row))
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


def _cell(value: Value) -> str:
    if isinstance(value, str):
        # The reader drops the word joiner again.
        return _FORMULA_AFTER_SEPARATOR.sub("\\1\u2060", guard(value))
    if isinstance(value, Decimal):
        return unmistakable(value)
    return value.isoformat() if value else ""

"""The command-line options that every import shares."""

from argparse import ArgumentParser
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from hrassist.errors import Refusal
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.conventions import Hints
from hrassist.files.tables.currencies import checked_code
from hrassist.files.tables.headers import fold
from hrassist.files.tables.table import Table

_MARKS = {"point": ".", "comma": ","}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a CSV, TSV or XLSX file")
    parser.add_argument("--currency", default="", metavar="CODE", help="applies where the file names no currency")
    parser.add_argument("--date-order", choices=["dmy", "mdy"], help="applies where every date reads both ways")
    parser.add_argument("--decimal-mark", choices=_MARKS, help="applies where every number reads both ways")
    parser.add_argument(
        "--column", action="append", default=[], metavar="HEADER=FIELD", help="say what a column holds; repeatable"
    )
    parser.add_argument(
        "--value", action="append", default=[], metavar="QUESTION=ANSWER", help="answer what an import asks; repeatable"
    )
    parser.add_argument("--sheet", default="", metavar="NAME", help="the sheet to read from a workbook")
    parser.add_argument("--dry-run", action="store_true", help="print what would change, and change nothing")
    parser.add_argument("--accept", action="store_true", help="go ahead with a file that is held for HR")


def hints(options: Mapping[str, Any]) -> Hints:
    mark = _MARKS.get(options["decimal_mark"], "")
    values = _pairs(options.get("value", []), '--value takes a question and its answer, as in "Pay basis: P=hour".')
    return Hints(checked_code(options["currency"]), options["date_order"] or "", mark, options.get("sheet", ""), values)


def corrections(options: Mapping[str, Any]) -> dict[str, str]:
    return _pairs(options["column"], '--column takes a header and a field, as in --column "Badge=employee_id".')


def _pairs(texts: list[str], usage: str) -> dict[str, str]:
    pairs = [text.rpartition("=") for text in texts]
    if not all(left and right for left, _, right in pairs):
        raise Refusal(usage)
    return {left.strip(): right.strip() for left, _, right in pairs}


def by_column(table: Table, corrections: Mapping[str, str], fields: Collection[str]) -> dict[int, str]:
    """Corrections by column number instead of header, checked against the table and the known fields."""
    headers = [fold(header) for header in table.headers]
    for header, field in corrections.items():
        if fold(header) not in headers:
            raise Refusal(f"{table.name} has no column {quoted(header)}.")
        if field not in fields:
            raise Refusal(f"{quoted(field)} is not a field; choose from {', '.join(fields)}.")
    return {headers.index(fold(header)): field for header, field in corrections.items()}

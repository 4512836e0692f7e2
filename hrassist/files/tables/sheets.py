"""One sheet of a workbook, whatever the format."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from hrassist.errors import Refusal
from hrassist.files.tables.table import Row

MAX_CELLS = 20_000_000  # with the empty ones, which a small file can declare in any number
LAST_ROW = 1_048_576


class Line(NamedTuple):
    number: int
    texts: list[str]
    # By column, the last row of each merged cell that starts here. Amounts are left out: they would count twice.
    merged_down: dict[int, int]


class Sheet(NamedTuple):
    title: str
    is_visible: bool
    lines: Callable[[], Iterator[Line]]
    # The row and column of each formula without a saved result. Known once the lines have been read.
    uncalculated: Callable[[], Iterable[tuple[int, int]]] = tuple


def check_size(name: str, cells: int, row: int) -> None:
    if cells > MAX_CELLS or row > LAST_ROW:
        raise Refusal(f"{name} spans more than {MAX_CELLS:,} cells or {LAST_ROW:,} rows; save the sheet as CSV.")


def rows(sheet: Sheet) -> Iterator[Row]:
    """The rows that are not empty. A cell that is merged down several rows is repeated in each."""
    carried: dict[int, tuple[int, str]] = {}
    for number, texts, merged_down in sheet.lines():
        if not any(texts):
            continue
        carried = {column: span for column, span in carried.items() if span[0] >= number}
        carried |= {column: (last, texts[column]) for column, last in merged_down.items()}
        for column, (_, text) in carried.items():
            texts += [""] * (column + 1 - len(texts))
            texts[column] = text
        while texts and not texts[-1]:
            texts.pop()
        yield number, texts

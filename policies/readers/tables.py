"""Turns a grid of cells into rows with their headers, for Word and HTML alike."""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from hrassist.errors import Refusal
from hrassist.text import numbers
from policies.readers.blocks import Block, Kind, Link, table_row

MAX_COLUMNS = 100
# Headers repeat on every row, so their length is bounded.
MAX_HEADER_CHARACTERS = 200
MAX_HEADER_ROWS = 3
MAX_LABEL_WORDS = 5
MAX_CHARACTERS = 30_000_000
LAYOUT_CELL_CHARACTERS = 200
# Levels from here on are guessed from bold type, not declared.
GUESSED_LEVEL = 10

_FIGURE = re.compile(r"\b(?!(?:19|20)\d\d\b|\d+(?:st|nd|rd|th)\b)\d")
_QUANTITY = re.compile(rf"\d|\b(?:{numbers.IN_WORDS}|none|yes|no)\b", re.I)
_COLUMN_NAME = re.compile(
    r"\b(?:allowance|amount|approver|contact|days|definition|description|details|duration|entitlement|limit|meaning"
    r"|notes|notice|owner|period|purpose|rate|responsibility|rule|value)s?\b",
    re.I,
)


class Budget:
    """Headers, merged cells and footnotes repeat, so a small file could otherwise grow without end."""

    def __init__(self, filename: str) -> None:
        self.filename, self._left = filename, MAX_CHARACTERS

    def spend(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise Refusal(f"{self.filename} grows past the limit of {MAX_CHARACTERS:,} characters when read.")


@dataclass(eq=False)
class Cell:
    """A merged cell is the same object at every place it covers."""

    blocks: list[Block] = field(default_factory=list)
    is_header: bool = False
    is_bold: bool = False
    text: str = ""


def place(row: list[Cell], cell: Cell, columns: int, budget: Budget) -> None:
    if len(row) + columns > MAX_COLUMNS:
        raise Refusal(f"{budget.filename} has a table with more than {MAX_COLUMNS} columns.")
    budget.spend(10 * columns)
    row += [cell] * columns


def table_blocks(grid: list[list[Cell]], budget: Budget) -> list[Block]:
    cells = list(dict.fromkeys(cell for row in grid for cell in row))
    for cell in cells:
        cell.text = _joined(cell.blocks)
        budget.spend(len(cell.text))
    rows = [row for row in grid if any(cell.text for cell in row)]
    if _is_layout(rows, cells):
        return [block for cell in cells for block in cell.blocks]
    captions = list(takewhile(_is_band, rows))
    blocks = [block for row in captions for block in row[0].blocks]
    rows = rows[len(captions) :]
    count = _count_header_rows(rows)
    width = max(map(len, rows), default=0)
    headers = [
        " ".join(dict.fromkeys(row[at].text for row in rows[:count] if at < len(row))).strip() for at in range(width)
    ]
    band = group = ""
    new: list[Block]
    for row, following in zip(rows[count:], [*rows[count + 1 :], None], strict=False):
        group = group if not row[0].text else ""
        if count == 1 and following and _is_new_header(row, rows[0], following):
            headers, new = [cell.text for cell in row], []
        elif count and following and _opens_group(row, following):
            group, new = " ".join(cell.text for cell in dict.fromkeys(row) if cell.text), []
        elif _is_band(row):
            # A short cell across the table names the rows under it; anything else there is a note.
            names_rows = following and not _is_band(following) and _is_label(row[0].text)
            band = row[0].text if names_rows else ""
            new = [] if band else [table_row([], [row[0].text], _links(row))]
        else:
            new = [_row(headers, row, " ".join(filter(None, (band, group))))]
        budget.spend(sum(len(block.text) for block in new))
        page = next((block.page for cell in reversed(row) for block in cell.blocks), None)
        blocks += [replace(block, page=page) for block in new]
    if not count and max((len(set(row)) for row in rows), default=0) > 2:
        return with_doubt(blocks, "No header row was recognised, so its cells have no column names.")
    return blocks


def with_doubt(blocks: list[Block], doubt: str) -> list[Block]:
    return [replace(block, doubt=block.doubt or doubt) if block.kind == Kind.ROW else block for block in blocks]


def _is_new_header(row: list[Cell], header: list[Cell], following: list[Cell]) -> bool:
    """Two tables set as one: a row of bold words amid plain ones."""
    is_set_apart = all(cell.is_bold for cell in (*row, *header)) and not following[-1].is_bold
    is_worded = all(_is_label(cell.text) and not _QUANTITY.search(cell.text) for cell in row)
    return is_set_apart and is_worded and len(set(row)) == len(header) == len(row)


def _opens_group(row: list[Cell], following: list[Cell]) -> bool:
    """A row without a value names the rows under it, whose first cell is then left empty."""
    has_value = [bool(cells[-1].text) for cells in (row, following)]
    return len(row) > 2 and bool(row[0].text) and not following[0].text and has_value == [False, True]


def _links(row: list[Cell]) -> list[Link]:
    return [link for cell in dict.fromkeys(row) for block in cell.blocks for link in block.links]


def _row(headers: list[str], row: list[Cell], band: str) -> Block:
    names: dict[Cell, dict[str, None]] = {}
    for header, cell in zip(headers, row, strict=False):
        names.setdefault(cell, {})[header] = None
    labels, texts = [" / ".join(filter(None, name)) for name in names.values()], [cell.text for cell in names]
    if not any(headers) and len(texts) == 2 and all(texts) and len(texts[0]) <= MAX_HEADER_CHARACTERS:
        labels, texts = texts[:1], texts[1:]
    return table_row(["", *labels], [band, *texts], _links(row))


def _joined(blocks: list[Block]) -> str:
    parts = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        text = block.text.replace(" | ", ", ") if block.kind == Kind.ROW else block.text
        is_entry = following and block.kind in (Kind.ITEM, Kind.ROW) and not text.endswith(tuple(".,;:!?"))
        parts.append(text + ";" if is_entry else text)
    return " ".join(parts)


def _is_band(row: list[Cell]) -> bool:
    return len(row) > 1 and len(set(row)) == 1


def _is_label(text: str) -> bool:
    return len(text) <= MAX_HEADER_CHARACTERS and len(text.split()) <= MAX_LABEL_WORDS and not text.endswith(".")


def _is_name(text: str) -> bool:
    """Of a column. "Sr. No." is one, and a tick is not."""
    return (_is_label(text) or len(text) < 9) and (not text or any(map(str.isalnum, text)) or text in "#%")


def _is_layout(rows: list[list[Cell]], cells: list[Cell]) -> bool:
    if not rows:
        return True
    if all(cell.is_header for cell in rows[0]):
        return False
    if all(sum(bool(cell.text) for cell in set(row)) == 1 for row in rows):
        return True
    if len(rows) == 1 and any(len(cell.blocks) > 1 or len(cell.text) > LAYOUT_CELL_CHARACTERS for cell in cells):
        return True
    return any(
        block.kind == Kind.HEADING and block.level < GUESSED_LEVEL for cell in cells for block in cell.blocks[:-1]
    )


def _count_header_rows(rows: list[list[Cell]]) -> int:
    candidates = list(
        takewhile(lambda row: all(len(cell.text) <= MAX_HEADER_CHARACTERS for cell in row), rows[:-1][:MAX_HEADER_ROWS])
    )
    if not candidates:
        return 0
    marked = len(list(takewhile(lambda row: all(c.is_header for c in row if c.text) and not _is_band(row), candidates)))
    if not marked and not _reads_as_header(rows[0], rows[1:]):
        return 0
    # "Notice" across two columns, with "Employer" and "Employee" under it.
    has_groups = len(candidates) > 1 and len(set(rows[0])) < len(rows[0])
    has_groups = has_groups and (rows[1][0] is rows[0][0] or all(cell.is_bold for cell in rows[1] if cell.text))
    return max(marked, 2 if has_groups else 1)


def _reads_as_header(first: list[Cell], body: list[list[Cell]]) -> bool:
    if all(cell.is_bold for cell in first if cell.text):
        return True
    is_wordy = len(first) > 2 and all(cell.text and not _FIGURE.search(cell.text) for cell in first[1:])
    if (
        is_wordy
        and len(body) > 1
        and all(_FIGURE.search(row[-1].text) for row in body)
        and not _FIGURE.search(first[0].text)
    ):
        return True
    if first[0].is_bold or first[0].is_header or first[0].text.endswith(":"):
        return False
    if not all(cell.text for cell in first[1:]) or any(_FIGURE.search(c.text) or not _is_name(c.text) for c in first):
        return False
    if len(first) != 2 or not first[0].text:
        return True
    # Two plain columns are as often labels and their values, so the first row has to differ from the rest.
    if _QUANTITY.search(first[1].text):
        return False
    quantities = sum(bool(_QUANTITY.search(row[-1].text)) for row in body)
    # In a long table a few values may be words, such as "to be announced".
    return bool(_COLUMN_NAME.search(first[1].text)) or quantities >= len(body) * (0.65 if len(body) > 5 else 1)

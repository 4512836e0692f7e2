"""Tables that were typed with the tab key."""

import re
from itertools import groupby

from policies.readers.blocks import Block, Kind, one_line
from policies.readers.numbering import split_number
from policies.readers.outline import BULLET
from policies.readers.tables import MAX_COLUMNS, Budget, Cell, table_blocks, with_doubt
from policies.readers.word.structure import Paragraph

MAX_LABEL_CHARACTERS = 80

_GAP = re.compile(r"\s{4,}|\t")


def with_tabbed_tables(parts: list[Paragraph | Block], budget: Budget) -> list[Paragraph | Block]:
    result: list[Paragraph | Block] = []
    for is_tabbed, group in groupby(parts, key=lambda part: isinstance(part, Paragraph) and _is_row(part)):
        run = list(group)
        rows = [part for part in run if isinstance(part, Paragraph)]
        if not is_tabbed or len(rows) < 2:
            result += run
            continue
        # A bold row after plain ones heads the next table.
        starts = [at for at, row in enumerate(rows) if at == 0 or (row.is_bold and not rows[at - 1].is_bold)]
        for start, end in zip(starts, [*starts[1:], len(rows)], strict=True):
            result += _table(rows[start:end], budget) if end - start > 1 else rows[start:end]
    return result


def _cells(paragraph: Paragraph) -> list[str]:
    return [text for cell in _GAP.split(paragraph.typed) if (text := one_line(cell))]


def _is_row(paragraph: Paragraph) -> bool:
    if paragraph.heading is not None or paragraph.depth or not 1 < len(cells := _cells(paragraph)) <= MAX_COLUMNS:
        return False
    is_marked = BULLET.fullmatch(cells[0] + " ") or cells[0] == "o" or split_number(cells[0] + " X")[1] == "X"
    is_item = is_marked and (len(cells) == 2 or len(cells[1]) > MAX_LABEL_CHARACTERS) and not cells[1][0].isdigit()
    is_form = "___" in cells[0]
    return not (is_item or is_form or len(cells[0]) > MAX_LABEL_CHARACTERS or cells[0].endswith(".") > bool(is_marked))


def _table(rows: list[Paragraph], budget: Budget) -> list[Block]:
    texts = [_cells(row) for row in rows]
    width = max(map(len, texts))
    # Typists press tab until the text lines up, so only where every row has one tab a column is a blank a cell.
    exact = [[one_line(cell) for cell in row.typed.split("\t")] for row in rows]
    if all(len(cells) == width for cells in exact):
        texts = exact
    elif len(texts[0]) == width - 1 and rows[0].typed.startswith("\t"):
        texts[0].insert(0, "")
    grid = []
    for row, cells in zip(rows, texts, strict=True):
        # There is no telling which column a short row leaves out, so it gets no column names.
        spans = [(text, 1) for text in cells] if len(cells) == width else [(" | ".join(cells), width)]
        links = [tuple(link for link in row.links if link.text in text) for text, _ in spans]
        made = [
            Cell([Block(Kind.PARAGRAPH, text, links=own)] if text else [], is_bold=row.is_bold)
            for (text, _), own in zip(spans, links, strict=True)
        ]
        grid.append([cell for cell, (_, columns) in zip(made, spans, strict=True) for _ in range(columns)])
    blocks = table_blocks(grid, budget)
    if any(len(cells) != width for cells in texts):
        return with_doubt(blocks, "It was typed with tabs, and its rows have different numbers of cells.")
    return blocks

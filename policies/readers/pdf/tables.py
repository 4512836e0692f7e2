"""Finds tables, ruled or not, from text that lines up in columns."""

from dataclasses import replace
from itertools import pairwise

from policies.readers import tables
from policies.readers.blocks import Block, Kind
from policies.readers.pdf.lines import BULLET, Joiner, Line, Span

MAX_COLUMNS = 60

Columns = list[tuple[float, float]]


def find_table(lines: list[Line], start: int, leading: float) -> tuple[list[Line], Columns]:
    """The lines and columns of the table that opens at `start`, if one does."""
    first = lines[start]
    if not 1 < len(first.spans) <= MAX_COLUMNS or _is_justified(first):
        return [], []
    columns = [(span.left, span.right) for span in first.spans]
    end = start + 1
    for index in range(end, len(lines)):
        line = lines[index]
        if line.size > first.size * 1.15 or (line.gap or 0) > 4 * line.size:
            break
        if len(line.spans) > 1 and line.bold and (line.gap or 0) > 2.6 * line.size and not line.rule_above:
            break
        widened = _widen(columns, line.spans)
        if not widened:
            break
        if len(line.spans) == 1 and line.left < columns[0][1]:
            wraps = line.gap is not None and line.gap < leading * line.size * 1.1 and index == end
            if not wraps:
                # A label across the table, or the text after it: only a further row can tell.
                if index > end + 1 or (line.bold and not line.rule_above):
                    break
                continue
        columns, end = widened, index + 1
    table = lines[start:end]
    return (table, columns) if sum(len(line.spans) > 1 for line in table) > 1 else ([], [])


def _is_justified(line: Line) -> bool:
    """Words of different lengths with equal gaps between them were stretched to fill the line."""
    gaps = [after.left - before.right for before, after in pairwise(line.spans)]
    lengths = {len(span.text) for span in line.spans[:-1]}
    return len(lengths) > 1 and max(gaps) - min(gaps) < 0.3 and line.right > line.edge - line.size


def _widen(columns: Columns, spans: list[Span]) -> Columns:
    """The columns with these spans in them, or nothing if one runs across two."""
    widened = list(columns)
    for span in spans:
        hit = [index for index, (left, right) in enumerate(widened) if span.left < right and span.right > left]
        if len(hit) > 1 or len(widened) > MAX_COLUMNS:
            return []
        if hit:
            widened[hit[0]] = min(widened[hit[0]][0], span.left), max(widened[hit[0]][1], span.right)
        else:
            widened.append((span.left, span.right))
    return sorted(widened)


def table_blocks(
    lines: list[Line], columns: Columns, leading: float, joiner: Joiner, budget: tables.Budget
) -> list[Block]:
    rows = _rows(lines, columns, leading)
    columns = _merge_offset_headers(columns, rows)
    grid: list[list[tables.Cell]] = []
    pages: list[int] = []
    # One rule under the first row, and none under the second, marks a header.
    has_header = len(rows) > 2 and rows[1][0].rule_above and not rows[2][0].rule_above
    for row in rows:
        spans: list[list[Span]] = [[] for _ in columns]
        for span in (span for line in row for span in line.spans):
            spans[max((i for i, (left, _) in enumerate(columns) if left <= span.left), default=0)].append(span)
        cells = [_cell(part, row[0].page, joiner) for part in spans]
        if grid and row[0].gap is None and [cell.text for cell in cells] == [cell.text for cell in grid[0]]:
            has_header = True
        else:
            grid.append(cells)
            pages.append(row[0].page)
    for cell in grid[0]:
        cell.is_header = has_header
    # Header rows yield no block, so rows are matched to their pages from the end.
    blocks = tables.table_blocks(grid, budget)[::-1]
    return [replace(block, page=block.page or pages[max(0, len(pages) - 1 - i)]) for i, block in enumerate(blocks)][
        ::-1
    ]


def _cell(spans: list[Span], page: int, joiner: Joiner) -> tables.Cell:
    entries: list[tuple[Kind, list[str]]] = []
    for span in spans:
        if (bullet := BULLET.match(span.text)) and span.text[bullet.end() :]:
            entries.append((Kind.ITEM, [span.text[bullet.end() :]]))
        elif entries:
            entries[-1][1].append(span.text)
        else:
            entries.append((Kind.PARAGRAPH, [span.text]))
    links = tuple(link for span in spans for link in span.links)
    blocks = [
        Block(kind, joiner.join(texts), int(kind == Kind.ITEM), links=links, page=page) for kind, texts in entries
    ]
    is_bold = bool(spans) and all(span.bold for span in spans)
    return tables.Cell(blocks, is_bold=is_bold, text=" ".join(block.text for block in blocks))


def _merge_offset_headers(columns: Columns, rows: list[list[Line]]) -> Columns:
    """A centred header may not overlap the short cells under it, and then looks like a column of its own."""
    head = [span.left for line in rows[0] for span in line.spans]
    body = [span.left for row in rows[1:] for line in row for span in line.spans]
    merged: Columns = []
    previous = None
    for left, right in columns:
        used = any(left <= x < right for x in head), any(left <= x < right for x in body)
        if used[0] != used[1] and previous == used[::-1]:
            merged[-1], previous = (merged[-1][0], right), None
        else:
            merged.append((left, right))
            previous = used
    return merged


def _rows(lines: list[Line], columns: Columns, leading: float) -> list[list[Line]]:
    is_ruled = sum(line.rule_above for line in lines) > 1 + sum(line.gap is None for line in lines[1:])
    is_padded = any(line.gap and line.gap > leading * line.size * 1.12 for line in lines[2:])
    rows = [[lines[0]]]
    for above, line in pairwise(lines):
        opens = line.left < columns[0][1] and len(line.spans) > 1
        if line.gap is None:
            is_new = opens or not line.text[0].islower()
        elif is_ruled or line.rule_above:
            is_new = line.rule_above
        elif line.gap > leading * line.size * 1.12 or above.bold != line.bold:
            is_new = True
        else:
            is_new = opens and not is_padded and not line.text[0].islower()
        if is_new:
            rows.append([])
        rows[-1].append(line)
    return rows

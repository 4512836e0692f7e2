"""Turns ruled grids into rows, and finds the other tables from text that lines up in columns."""

from itertools import pairwise

from policies.readers import tables
from policies.readers.blocks import Block, Kind
from policies.readers.pdf.lines import BULLET, Box, Grid, Joiner, Line, Span, lines_from

MAX_COLUMNS = 60

Columns = list[tuple[float, float]]


def find_table(lines: list[Line], start: int, leading: float) -> tuple[list[Line], Columns]:
    """The lines and columns of the table that opens at `start`, if one does."""
    first = lines[start]
    if len(first.spans) == 1 and first.bold:
        return _under_tall_header(lines, start, leading)
    if not 1 < len(first.spans) <= MAX_COLUMNS or _is_justified(first) or _is_clause(first):
        return [], []
    columns = [(span.left, span.right) for span in first.spans]
    end = start + 1
    for index in range(end, len(lines)):
        line = lines[index]
        if line.grid or line.size > first.size * 1.15 or (line.gap or 0) > 4 * line.size:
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


def _under_tall_header(lines: list[Line], start: int, leading: float) -> tuple[list[Line], Columns]:
    """A table whose first lines hold only the name of a later column."""
    end = start + 1
    while end < min(start + tables.MAX_HEADER_ROWS, len(lines)) and len(lines[end].spans) == 1 and lines[end].bold:
        end += 1
    if end == len(lines) or len(lines[end].spans) == 1:
        return [], []
    table, columns = find_table(lines, end, leading)
    if not table or any(not line.gap or line.gap > 2.2 * line.size for line in lines[start + 1 : end + 1]):
        return [], []
    # A title is centred over the table, or starts with it.
    widened = _widen(columns, [line.spans[0] for line in lines[start:end]])
    is_over_columns = len(widened) == len(columns) and widened[0] == columns[0]
    return (lines[start:end] + table, widened) if is_over_columns else ([], [])


def _is_clause(line: Line) -> bool:
    """ "07", and then a line of prose."""
    return len(line.spans) == 2 and line.spans[0].text.isdigit() and len(line.spans[1].text.split()) > 9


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
    for cell in grid[0]:
        cell.is_header = has_header
    body = grid[1:]
    unnamed = [at for at, row in enumerate(body) if not row[0].text and all(cell.text for cell in row[1:])]
    if unnamed and len(columns) > 2 and body[0][0].text and not body[0][0].text.rstrip(".").isdigit():
        # As in a merged cell, a name is given once for the rows under it.
        for at in unnamed:
            body[at][0] = body[at - 1][0]
    blocks = tables.table_blocks(grid, budget)
    if any(not row[0].text for row in body) or unnamed:
        return tables.with_doubt(blocks, "Some of its rows have no first cell, and no rule shows whose they are.")
    return blocks


def continues_grid(above: Line, line: Line) -> bool:
    """Whether a ruled table at the top of a page has the columns of the one that ended the page before."""
    if not (above.grid and line.grid) or line.page != above.page + 1:
        return False
    ours, theirs = (_column_edges(grid) for grid in (above.grid, line.grid))
    return len(ours) == len(theirs) and all(abs(a - b) < 6 for a, b in zip(ours, theirs, strict=True))


def _column_edges(grid: Grid) -> list[float]:
    edges = [max(box[0] for box in column) for column in zip(*grid.rows, strict=True)]
    return [edge - edges[0] for edge in edges]


def grid_blocks(lines: list[Line], joiner: Joiner, budget: tables.Budget) -> list[Block]:
    """The rows of one ruled table, which has a line for each page that it is on."""
    blocks: list[Block] = []
    table: list[list[tables.Cell]] = []
    for line in lines:
        rows = _cells(line.grid, line.page, joiner) if line.grid else []
        repeated = 0
        while repeated < min(len(rows), len(table)) and _texts(rows[repeated]) == _texts(table[repeated]):
            repeated += 1
        rows = rows[repeated:]
        if table and rows and not repeated and all(cell.is_bold for cell in rows[0] if cell.text) and rows[0][-1].text:
            blocks, table = blocks + tables.table_blocks(table, budget), []
        elif table and rows and (table[1:] or not all(cell.is_bold for cell in table[0] if cell.text)):
            # A header that ends a page has no row to be continued.
            _join_across_pages(table[-1], rows)
        table += rows
    return blocks + tables.table_blocks(table, budget)


def _texts(row: list[tables.Cell]) -> list[str]:
    return [cell.text for cell in row]


def _cells(grid: Grid, page: int, joiner: Joiner) -> list[list[tables.Cell]]:
    cells: dict[Box, tables.Cell] = {}
    for box in (box for row in grid.rows for box in row if box not in cells):
        spans = [span for line in lines_from(grid.cells.get(box, []), page) for span in line.spans]
        cells[box] = _cell(spans, page, joiner)
    return [[cells[box] for box in row] for row in grid.rows]


def _join_across_pages(last: list[tables.Cell], rows: list[list[tables.Cell]]) -> None:
    """The end of a page may cut through a row, or through a cell that is merged down the first column."""
    first = rows[0]
    filled = [cell.text for cell in first if cell.text]
    if filled[0][0].islower() and not (first[0].text and last[0].text[:1].islower()):
        for above, cell in dict.fromkeys(zip(last, first, strict=True)):
            rows[1:] = [[above if other is cell else other for other in row] for row in rows[1:]]
            above.blocks += cell.blocks
        del rows[0]
    elif not (empty := first[0]).text and not last[0].text.rstrip(".").isdigit():
        rows[:] = [[last[0] if cell is empty else cell for cell in row] for row in rows]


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
    is_ruled = sum(line.rule_above for line in lines[1:]) > 1 + sum(line.gap is None for line in lines[1:])
    # A cell that is centred beside a taller one lies midway between its lines, which shows how far apart those are.
    for above, line in pairwise(lines):
        if above.gap and line.gap and line.gap < 0.8 * line.size and abs(above.gap - line.gap) < 0.5:
            leading = min(leading, 2 * line.gap / line.size)
    is_padded = any(line.gap and line.gap > leading * line.size * 1.12 for line in lines[2:])
    rows = [[lines[0]]]
    for above, line in pairwise(lines):
        opens = line.left < columns[0][1] and len(line.spans) > 1
        if len(rows) == 1 and line.bold and all(each.bold and len(each.spans) == 1 for each in rows[0]):
            is_new = False
        elif line.gap is None:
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

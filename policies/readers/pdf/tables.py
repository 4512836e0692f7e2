"""Finds tables, ruled or not, from text that lines up in columns."""

from itertools import pairwise

from policies.readers.blocks import Block, table_row
from policies.readers.pdf.lines import BULLET, Joiner, Line, Span

MAX_COLUMNS = 60
# Headers repeat on every row, so their length is bounded.
MAX_HEADER_CHARACTERS = 200

Columns = list[tuple[float, float]]


def find_table(lines: list[Line], start: int, leading: float) -> tuple[list[Line], Columns]:
    """The lines and columns of the table that opens at `start`, if one does."""
    first = lines[start]
    if not 1 < len(first.spans) <= MAX_COLUMNS:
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


def table_blocks(lines: list[Line], columns: Columns, leading: float, joiner: Joiner) -> list[Block]:
    rows = _rows(lines, columns, leading)
    columns = _merge_offset_headers(columns, rows)
    grid = []
    for row in rows:
        cells: list[list[str]] = [[] for _ in columns]
        for span in (span for line in row for span in line.spans):
            index = max((i for i, (left, _) in enumerate(columns) if left <= span.left), default=0)
            bullet = BULLET.match(span.text)
            cells[index].append(span.text[bullet.end() if bullet else 0 :] or span.text)
        grid.append([joiner.join(cell) for cell in cells])
    headers = grid[0] if _has_headers(rows, grid) else []
    blocks = []
    for row, texts in zip(rows, grid, strict=True):
        if texts != headers:
            links = [link for line in row for span in line.spans for link in span.links]
            block = table_row(headers, texts, links)
            blocks.append(Block(block.kind, block.text, cells=block.cells, links=block.links, page=row[0].page))
    return blocks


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


def _has_headers(rows: list[list[Line]], grid: list[list[str]]) -> bool:
    head, body = grid[0], grid[1:]
    if all(row == head for row in body) or max(map(len, head)) > MAX_HEADER_CHARACTERS:
        return False
    if all(line.bold for line in rows[0]) or head in body:
        return True
    if any(map(_has_figure, head)) or any(cell.endswith((":", ".")) for cell in head):
        return False
    if rows[1][0].rule_above and rows[2:] and not rows[2][0].rule_above:
        return True
    # Words over a column of figures.
    return any(all(_has_figure(row[index][:4]) for row in body) for index in range(len(head)))


def _has_figure(text: str) -> bool:
    return any(map(str.isdigit, text))

"""Ruled tables. pdfplumber finds the cells that the rules enclose, merged ones too; we put the text in them."""

from itertools import pairwise
from typing import Any

from policies.readers.pdf.bands import shaded_tables
from policies.readers.pdf.lines import Box, Grid, Page, Span, lines_from
from policies.readers.tables import MAX_COLUMNS, MAX_HEADER_ROWS, Budget

# Rules this close, in points, are one rule, or meet.
TOLERANCE = 3
# Finding cells takes time by the square of the crossings. A page with more is a drawing.
MAX_EDGES, MAX_CROSSINGS = 400, 2_000
MAX_FRAMED_LINES = 15

Edge = dict[str, Any]


def mark_grids(page: Page, budget: Budget) -> None:
    """Replaces the lines of each ruled or shaded table by a single line that holds its grid."""
    ruled = _tables(page, budget) if page.lines and page.posts and len(page.rules) > 1 else []
    spans, tables = [span for line in page.lines for span in line.spans], []
    for boxes in [*ruled, *shaded_tables(page)]:
        cells = {box: [span for span in spans if _holds(box, span)] for box in (*_header_above(boxes, page), *boxes)}
        # A border around the page, or around a box of prose, may touch a table.
        width = max(box[2] for box in boxes) - min(box[0] for box in boxes)
        cells = {b: s for b, s in cells.items() if b[2] - b[0] < 0.8 * width or len(s) <= MAX_FRAMED_LINES}
        if grid := _grid(cells):
            inside = [span for found in cells.values() for span in found]
            taken = set(map(id, inside))
            spans = [span for span in spans if id(span) not in taken]
            left, right = min(box[0] for box in cells), max(box[2] for box in cells)
            text, size = " ".join(span.text for span in inside), min(span.size for span in inside)
            tables.append(Span(text, left, right, inside[0].base, size, False, grid=grid))
    if tables:
        page.lines = lines_from([*spans, *tables], page.lines[0].page)


def _header_above(boxes: list[Box], page: Page) -> list[Box]:
    """The cells of a header that stands on the table's top rule, with no rules of its own."""
    bottom = top = min(box[1] for box in boxes)
    columns = [(box[0], box[2]) for box in boxes if box[1] == bottom]
    used: set[int] = set()
    for line in [line for line in reversed(page.lines) if line.base < bottom][:MAX_HEADER_ROWS]:
        places = [
            at for span in line.spans for at, (a, b) in enumerate(columns) if a - 2 < span.left < span.right < b + 2
        ]
        if top - line.base > line.size or len(places) < len(line.spans) or not (line.bold or len(set(places)) > 1):
            break
        top = line.base - line.size
        used.update(places)
    # One bold line over the first column is a heading.
    return [(left, top, right, bottom) for left, right in columns] if used - {0} else []


def _holds(box: Box, span: Span) -> bool:
    return box[0] <= (span.left + span.right) / 2 < box[2] and box[1] <= span.base - span.size / 3 < box[3]


def _tables(page: Page, budget: Budget) -> list[list[Box]]:
    # Slow to import, and most processes never read a PDF.
    from pdfplumber import table

    def merged(edges: list[Edge]) -> list[Edge]:
        return table.merge_edges(edges, TOLERANCE, TOLERANCE, TOLERANCE, TOLERANCE)

    edges = [_edge(left, (top + bottom) / 2, right, (top + bottom) / 2) for left, top, right, bottom in page.rules]
    edges += [_edge((left + right) / 2, top, (left + right) / 2, bottom) for left, top, right, bottom in page.posts]
    edges = merged(edges)
    if len(edges) > MAX_EDGES:
        return []
    edges = merged(edges + _frames(table.edges_to_intersections(edges, TOLERANCE, TOLERANCE)))
    crossings = table.edges_to_intersections(edges, TOLERANCE, TOLERANCE)
    if len(crossings) > MAX_CROSSINGS:
        return []
    budget.spend(len(crossings) ** 2 // 100)
    return table.cells_to_tables(table.intersections_to_cells(crossings))


def _edge(left: float, top: float, right: float, bottom: float) -> Edge:
    size = {"width": right - left, "height": bottom - top, "orientation": "h" if top == bottom else "v"}
    return {"x0": left, "x1": right, "top": top, "bottom": bottom, "doctop": top, **size}


def _frames(crossings: dict[Any, dict[str, list[Edge]]]) -> list[Edge]:
    """A border for each group of rules that touch, since many tables are drawn without one."""
    groups: dict[int, dict[int, Edge]] = {}
    for crossing in crossings.values():
        across, down = (
            groups.setdefault(id(crossing[way][0]), {id(crossing[way][0]): crossing[way][0]}) for way in "hv"
        )
        if across is not down:
            across.update(down)
            groups.update(dict.fromkeys(down, across))
    frames = []
    for group in {id(group): list(group.values()) for group in groups.values()}.values():
        left, top = (min(edge[side] for edge in group) for side in ("x0", "top"))
        right, bottom = (max(edge[side] for edge in group) for side in ("x1", "bottom"))
        frames += [_edge(x, top, x, bottom) for x in (left, right)] + [_edge(left, y, right, y) for y in (top, bottom)]
    return frames


def _grid(cells: dict[Box, list[Span]]) -> Grid | None:
    """None for what is no table, or has no rules between its rows, which alignment then has to tell apart."""
    filled = [box for box, spans in cells.items() if spans]
    # Padding and double rules make rows and columns in which no text starts.
    tops, lefts = sorted({box[1] for box in filled}), sorted({box[0] for box in filled})
    if not 1 < len(lefts) <= MAX_COLUMNS:
        return None
    rows = []
    for top in tops:
        level = [box for box in cells if box[1] <= top < box[3]]
        rows.append([next((box for box in level if box[0] <= left < box[2]), (left, top, left, top)) for left in lefts])
    if len(rows) <= 3 and any(_holds_several_rows([cells.get(box, []) for box in dict.fromkeys(row)]) for row in rows):
        return None
    return Grid(rows, cells)


def _holds_several_rows(row: list[list[Span]]) -> bool:
    """Every cell has the same lines, and none of them carries on from the line above."""
    bases = [[round(span.base) for span in cell] for cell in row if cell]
    if len(bases) < 2 or len(bases[0]) < 2 or any(a != b for a, b in pairwise(bases)):
        return False
    is_wrapped = any(span.text[0].islower() for span in row[0][1:])
    return not is_wrapped and not all(span.bold for cell in row for span in cell)

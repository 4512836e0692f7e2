"""Tables without rules, whose rows are told apart by shading every other one."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from policies.readers.pdf.lines import Box, Line, Page

# In points.
MIN_GUTTER = 6

Column = tuple[float, float]


def shaded_tables(page: Page) -> Iterator[list[Box]]:
    """The cells of each such table."""
    rows = _rows(page) if len(page.bands) > 1 else []
    for count, group in groupby(rows, key=lambda row: len(_columns(row[1]))):
        run = list(group)
        columns = _columns([line for _, lines in run for line in lines])
        if 1 < count == len(columns) and sum(band is not None for band, _ in run) > 1:
            xs = [left - 1 for left, _ in columns] + [columns[-1][1] + 1]
            ys = [lines[0].base - lines[0].size for _, lines in run] + [run[-1][1][-1].base + 1]
            yield [(left, top, right, bottom) for top, bottom in pairwise(ys) for left, right in pairwise(xs)]


def _rows(page: Page) -> list[tuple[int | None, list[Line]]]:
    """The lines in each band, with its number, and between bands the lines that stand close together."""
    rows: list[tuple[int | None, list[Line]]] = []
    for line in page.lines:
        holding = (at for at, (_, top, _, bottom) in enumerate(page.bands) if top < line.base < bottom)
        band = next(holding, None)
        above = rows[-1][1][-1] if rows and rows[-1][0] == band else None
        if above and (band is not None or line.base - above.base < 1.7 * max(line.size, above.size)):
            rows[-1][1].append(line)
        else:
            rows.append((band, [line]))
    return rows


def _columns(lines: list[Line]) -> list[Column]:
    columns: list[Column] = []
    for left, right in sorted((span.left, span.right) for line in lines for span in line.spans):
        if columns and left < columns[-1][1] + MIN_GUTTER:
            columns[-1] = columns[-1][0], max(right, columns[-1][1])
        else:
            columns.append((left, right))
    return columns

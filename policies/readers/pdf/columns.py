"""Puts lines in reading order: down each column of prose, but across each row of a table."""

from collections import Counter
from itertools import groupby, pairwise

from policies.readers.pdf.lines import Line, Page, Span, lines_from

MAX_COLUMNS = 4


def in_reading_order(pages: list[Page]) -> list[Line]:
    # A page with little text does not show where its margins are, but the others of its size do.
    edges: dict[float, list[float]] = {}
    for page in pages:
        if page.lines:
            edges.setdefault(page.height, []).append(max(line.right for line in page.lines))
    usual = {height: sorted(found)[len(found) // 2] for height, found in edges.items()}
    ordered: list[Line] = []
    for page in pages:
        if page.lines:
            wrapped = [above.right for above, line in pairwise(page.lines) if line.text[0].islower() and not above.grid]
            edge = max(wrapped) if len(wrapped) > 2 else usual[page.height]
            start = min(line.left for line in page.lines)
            for line in page.lines:
                is_inset = line.left > start + 6 * line.size
                line.is_centred = is_inset and abs(line.left - start - (edge - line.right)) < 3 * line.size
            ordered += _order(page.lines, page, 0, edge, MAX_COLUMNS)
    return ordered


def _order(lines: list[Line], page: Page, margin: float, edge: float, columns: int) -> list[Line]:
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    starts = Counter(
        round(span.left)
        for line in lines
        for span in line.spans
        if 0.25 < (span.left - left) / max(right - left, 1) < 0.75 and len(span.text) > 15
    )
    for gutter in sorted(x - 3 for x, _ in starts.most_common(3) if columns > 1):
        runs = [list(run) for _, run in groupby(lines, key=lambda line: _crosses(line, gutter))]
        sides = [_sides(run, gutter, page) for run in runs]
        if any(sides):
            ordered: list[Line] = []
            for run, pair in zip(runs, sides, strict=True):
                if not pair:
                    ordered += _measure(run, page, margin, edge)
                for spans in pair:
                    shift = margin + (gutter + 3 - left if spans is pair[1] else 0)
                    column = lines_from(spans, run[0].page)
                    ordered += _order(column, page, shift, max(span.right for span in spans), columns - 1)
            return ordered
    return _measure(lines, page, margin, edge)


def _crosses(line: Line, gutter: float) -> bool:
    return any(span.left < gutter < span.right for span in line.spans)


def _sides(run: list[Line], gutter: float, page: Page) -> tuple[list[Span], ...]:
    """The two sides of the gutter, if they are running text."""
    before = [span for line in run for span in line.spans if span.right <= gutter]
    after = [span for line in run for span in line.spans if span.left >= gutter]
    if len(before) < 3 or not after or _crosses(run[0], gutter):
        return ()
    if sum(rule[0] < gutter < rule[2] and run[0].base < rule[1] < run[-1].base for rule in page.rules) > 1:
        return ()
    width = gutter - min(span.left for span in before)
    full = sum(span.right - span.left > 0.7 * width and span.text.count(" ") >= 3 for span in before)
    wraps = sum(span.text[0].islower() for span in before)
    if full < max(3, 0.35 * len(before)) or not wraps or max(span.right for span in after) - gutter < 0.6 * width:
        return ()
    # In a table every cell on the left starts level with one on the right, after a gap across both.
    gaps = [(below.base - above.base, below) for above, below in pairwise(run)]
    after_gaps = [line for gap, line in gaps if gap > 1.2 * min(gap for gap, _ in gaps[:20])]
    if run[0].bold and len(run[0].spans) > 1 and after_gaps and all(len(line.spans) > 1 for line in after_gaps):
        return ()
    return before, after


def _measure(lines: list[Line], page: Page, margin: float, edge: float) -> list[Line]:
    for line in lines:
        line.margin, line.edge = margin, edge
    for above, line in pairwise(lines):
        line.gap = line.base - above.base
        # An underline sits closer to the text than a border does.
        line.rule_above = any(
            above.base + 0.2 * above.size < (top + bottom) / 2 < line.base - 0.5 * line.size
            and left < line.right
            and right > line.left
            for left, top, right, bottom in page.rules
        )
    return lines

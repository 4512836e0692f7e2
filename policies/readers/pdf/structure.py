"""Turns lines in reading order into headings, paragraphs, list items and rows."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from hrassist.text import numbers
from policies.readers import outline
from policies.readers.blocks import Block, Kind, Link
from policies.readers.contents import key
from policies.readers.notes import RAISED_DIGITS
from policies.readers.numbering import heading_text, label_and_text, split_number
from policies.readers.pdf.headings import Paragraph, heading_levels
from policies.readers.pdf.lines import BULLET, Joiner, Line, body_size
from policies.readers.pdf.tables import continues_grid, find_table, grid_blocks, table_blocks
from policies.readers.tables import Budget

MAX_DEPTH = 10
_SENTENCE_ENDS = (".", "!", "?", ":", ".”", '."', ".)")
# "thirty (30) days", with the end of a line before the bracket.
_WRAPPED_FIGURE = re.compile(rf"\b(?i:{numbers.IN_WORDS})\n\(\d+\) [a-z]")


class Bookmark(NamedTuple):
    title: str
    page: int
    level: int


def blocks_from_lines(
    lines: list[Line], bookmarks: list[Bookmark], filename: str, listed: Collection[str] = ()
) -> list[Block]:
    """`listed` holds the keys of the headings that the contents name."""
    marked = {(mark.page, key(mark.title)): mark.level for mark in bookmarks}
    paragraphs = _paragraphs(lines, marked, Budget(filename), _leading(lines), Joiner(lines))
    levels = heading_levels(paragraphs, marked, listed, _body_sizes(lines))
    blocks: list[Block] = []
    indents: list[float] = []
    # With no more than a title set apart by type, the wording has to show the outline.
    is_plain = not any(index > 0 for index in levels)
    for index, paragraph in enumerate(paragraphs):
        block, indent = paragraph.block, paragraph.first.left - paragraph.first.margin
        bullet = BULLET.match(block.text)
        number, rest = label_and_text(block.text)
        if index in levels:
            indents.clear()
            block = replace(block, kind=Kind.HEADING, text=heading_text(block.text), level=levels[index], number=number)
        elif block.kind == Kind.PARAGRAPH and (bullet or (number and not is_plain and _is_item_number(block.text))):
            while indents and indent < indents[-1] - paragraph.first.size * 0.8:
                indents.pop()
            if not indents or indent > indents[-1] + paragraph.first.size * 0.8:
                indents.append(indent)
            text = block.text[bullet.end() :] if bullet else rest
            block = replace(block, kind=Kind.ITEM, text=text, level=min(len(indents), MAX_DEPTH), number=number)
        elif block.kind == Kind.PARAGRAPH and (depth := sum(indent > left + 4 for left in indents)):
            block = replace(block, kind=Kind.ITEM, level=min(depth, MAX_DEPTH))
        else:
            indents.clear()
        blocks.append(block)
    return _infer_outline(blocks) if is_plain else blocks


def _body_sizes(lines: list[Line]) -> dict[int, float]:
    """By page. Pages of small print must not make the ordinary text of the others look large."""
    usual, sizes = body_size(lines), {}
    for page, group in groupby(lines, key=lambda line: line.page):
        own = list(group)
        size = body_size(own)
        sizes[page] = max(size, usual) if sum(len(line.text) for line in own if line.size == size) > 300 else usual
    return sizes


def _is_item_number(text: str) -> bool:
    """ "7.5 Hours make a day" must keep its figure, and a clause number does no harm."""
    return text.split()[0].endswith((".", ")"))


def _infer_outline(blocks: list[Block]) -> list[Block]:
    lines = [
        outline.Line(block.text, after_gap=True, row=None if block.kind == Kind.PARAGRAPH else block)
        for block in blocks
    ]
    below_title = bool(blocks) and blocks[0].kind == Kind.HEADING
    result = []
    for block, found in zip(blocks, outline.infer_outline(lines), strict=True):
        level = found.level + (below_title and found is not block and found.kind == Kind.HEADING)
        result.append(replace(found, level=level, page=block.page, links=block.links))
    return result


def _leading(lines: list[Line]) -> float:
    """The distance between the lines of one paragraph, as a multiple of the type size."""
    ratios = Counter(
        round(line.gap / line.size, 2)
        for above, line in pairwise(lines)
        if line.gap and line.text[0].islower() and not above.text.endswith(_SENTENCE_ENDS)
    )
    return max(ratios, key=ratios.__getitem__, default=1.25)


def _paragraphs(
    lines: list[Line], marked: dict[tuple[int, str], int], budget: Budget, leading: float, joiner: Joiner
) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    index = 0
    while index < len(lines):
        run, columns = find_table(lines, index, leading)
        if lines[index].grid:
            run = _whole_grid(lines, index)
            first = replace(run[0], bold=False)
            parts = [Paragraph(row, first) for row in grid_blocks([line for line in run if line.grid], joiner, budget)]
            parts += _paragraphs([line for line in run if not line.grid], marked, budget, leading, joiner)
            # Footnotes may be numbered afresh on each page, so they stay behind that page's rows.
            paragraphs += parts if all(line.grid for line in run) else sorted(parts, key=lambda p: p.block.page or 0)
        elif run:
            paragraphs += [Paragraph(row, run[0]) for row in table_blocks(run, columns, leading, joiner, budget)]
        else:
            run = [lines[index]]
            while (following := index + len(run)) < len(lines) and _continues(run, lines[following], leading):
                is_marked = marked and (run[0].page, key(run[0].text)) in marked
                if marked and (lines[following].page, key(lines[following].text)) in marked:
                    is_marked = True
                if (is_marked and not lines[following].text[0].islower()) or find_table(lines, following, leading)[0]:
                    break
                run.append(lines[following])
            text = joiner.join([line.text for line in run])
            first = replace(run[0], bold=all(line.bold for line in run))
            paragraphs.append(Paragraph(Block(Kind.PARAGRAPH, text, links=_links(run, text), page=first.page), first))
        index += len(run)
    return paragraphs


def _whole_grid(lines: list[Line], start: int) -> list[Line]:
    """A ruled table's part on each page that it runs over, and the footnotes between those parts."""
    last = start
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if continues_grid(lines[last], line):
            last = index
        elif line.grid or line.page != lines[last].page or lines[last + 1].text[0] not in RAISED_DIGITS:
            break
    return lines[start : last + 1]


def _links(run: list[Line], text: str) -> tuple[Link, ...]:
    """A link that wraps arrives in pieces."""
    links: list[Link] = []
    pieces = (link for line in run for span in line.spans for link in span.links)
    for url, group in groupby(pieces, key=lambda link: link.url):
        parts = list(group)
        whole = " ".join(part.text for part in parts)
        links += [Link(whole, url)] if whole in text else parts
    return tuple(links)


def _continues(run: list[Line], line: Line, leading: float) -> bool:
    above = run[-1]
    if line.grid or line.text[0] in RAISED_DIGITS:
        return False
    if _WRAPPED_FIGURE.search(f"{above.text.split()[-1]}\n{line.text[:12]}"):
        return True
    is_mid_sentence = line.text[0].islower() and not above.text.endswith((*_SENTENCE_ENDS, ";"))
    # Small print and fitted type have a spacing and size of their own.
    is_close = abs(line.size - above.size) < 0.2 * above.size and (line.gap or 0) < 1.7 * line.size
    if is_mid_sentence and is_close and len(above.text.split()) > 8 and not split_number(line.text)[0]:
        return True
    if abs(line.size - above.size) > 0.08 * above.size or (line.gap or 0) > leading * line.size * 1.15:
        return False
    word = line.text.split()[0]
    word_width = (line.spans[0].right - line.left) * (len(word) + 1) / len(line.spans[0].text)
    is_full = above.right + 1.25 * word_width + line.size > above.edge
    is_finished = above.text.endswith(_SENTENCE_ENDS)
    indent = (line.left - line.margin) - (above.left - above.margin)
    if bullet := BULLET.match(line.text):
        # A dash may fall at the start of a line in mid-sentence.
        return bullet[0][0] in "-–" and is_full and not is_finished and not BULLET.match(run[0].text) and indent < 2
    if split_number(line.text)[0]:
        in_list = split_number(run[0].text)[0] and line.left < run[0].left + line.size * 0.8
        if word[0] == "(" and abs(indent) < 1 and split_number(line.text)[1][0].islower():
            return is_full and not in_list
        return is_full and not in_list and not above.text.endswith((*_SENTENCE_ENDS, ";")) and not line.bold
    if word[0].islower() and (is_full or not is_finished):
        return True
    if line.gap is None:
        return is_full and not is_finished and line.bold == above.bold
    if line.bold and not above.bold and is_finished:
        return False
    if is_finished and indent > 0.8 * line.size and not (BULLET.match(above.text) or split_number(above.text)[0]):
        return False
    # Where the margin is unclear, a long line that stops in mid-sentence still runs on.
    is_long = len(above.text.split()) > 8 and above.right - above.left > 0.75 * (above.edge - above.left)
    if is_long and above.text[-1] not in ".!?:;”)" and line.bold == above.bold and indent > -line.size:
        return True
    return is_full or (line.bold and above.bold and line.size > 16)

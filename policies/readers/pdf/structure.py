"""Turns lines in reading order into headings, paragraphs, list items and rows."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

from policies.readers import outline
from policies.readers.blocks import Block, Kind, Link
from policies.readers.numbering import heading_text, split_number
from policies.readers.pdf.lines import BULLET, Joiner, Line, body_size, comparable
from policies.readers.pdf.tables import find_table, table_blocks
from policies.readers.tables import Budget

MAX_HEADING_CHARACTERS = 200
MAX_BOLD_HEADING_CHARACTERS = 120
MAX_DEPTH = 10
_SENTENCE_ENDS = (".", "!", "?", ":", ".”", '."', ".)")


class Bookmark(NamedTuple):
    title: str
    page: int
    level: int


@dataclass(slots=True)
class _Paragraph:
    block: Block
    first: Line


def blocks_from_lines(lines: list[Line], bookmarks: list[Bookmark], filename: str) -> list[Block]:
    marked = {(mark.page, comparable(mark.title)): mark.level for mark in bookmarks}
    paragraphs = _paragraphs(lines, marked, Budget(filename))
    levels = _heading_levels(paragraphs, marked, body_size(lines))
    blocks: list[Block] = []
    indents: list[float] = []
    # With no more than a title set apart by type, the wording has to show the outline.
    is_plain = not any(index > 0 for index in levels)
    for index, paragraph in enumerate(paragraphs):
        block, indent = paragraph.block, paragraph.first.left - paragraph.first.margin
        bullet = BULLET.match(block.text)
        numbers, rest = split_number(block.text)
        if index in levels:
            indents.clear()
            block = replace(block, kind=Kind.HEADING, text=heading_text(block.text), level=levels[index])
        elif block.kind == Kind.PARAGRAPH and (bullet or (numbers and not is_plain and _is_item_number(block.text))):
            while indents and indent < indents[-1] - paragraph.first.size * 0.8:
                indents.pop()
            if not indents or indent > indents[-1] + paragraph.first.size * 0.8:
                indents.append(indent)
            text = block.text[bullet.end() :] if bullet else rest
            block = replace(block, kind=Kind.ITEM, text=text, level=min(len(indents), MAX_DEPTH))
        elif block.kind == Kind.PARAGRAPH and (depth := sum(indent > left + 4 for left in indents)):
            block = replace(block, kind=Kind.ITEM, level=min(depth, MAX_DEPTH))
        else:
            indents.clear()
        blocks.append(block)
    return _infer_outline(blocks) if is_plain else blocks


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


def _paragraphs(lines: list[Line], marked: dict[tuple[int, str], int], budget: Budget) -> list[_Paragraph]:
    leading, joiner = _leading(lines), Joiner(lines)
    paragraphs: list[_Paragraph] = []
    index = 0
    while index < len(lines):
        run, columns = find_table(lines, index, leading)
        if run:
            paragraphs += [_Paragraph(row, run[0]) for row in table_blocks(run, columns, leading, joiner, budget)]
        else:
            run = [lines[index]]
            while (following := index + len(run)) < len(lines) and _continues(run, lines[following], leading):
                is_marked = marked and (run[0].page, comparable(run[0].text)) in marked
                if marked and (lines[following].page, comparable(lines[following].text)) in marked:
                    is_marked = True
                if (is_marked and not lines[following].text[0].islower()) or find_table(lines, following, leading)[0]:
                    break
                run.append(lines[following])
            text = joiner.join([line.text for line in run])
            first = replace(run[0], bold=all(line.bold for line in run))
            paragraphs.append(_Paragraph(Block(Kind.PARAGRAPH, text, links=_links(run, text), page=first.page), first))
        index += len(run)
    return paragraphs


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
    return is_full or (line.bold and above.bold and line.size > 16)


def _heading_levels(paragraphs: list[_Paragraph], marked: dict[tuple[int, str], int], size: float) -> dict[int, int]:
    """Bookmarks give the level where there are any. Other headings rank by type, then by depth of numbering."""
    styles: dict[int, tuple[int, bool, int, bool]] = {}
    bookmarked: dict[int, int] = {}
    for index, paragraph in enumerate(paragraphs):
        block, first = paragraph.block, paragraph.first
        text = block.text
        if block.kind == Kind.ROW or len(text) > MAX_HEADING_CHARACTERS or BULLET.match(text):
            continue
        is_sentence = text.endswith((".", "!", ",", ";")) and len(text.split()) > 4
        is_large = first.size > size * (1.3 if is_sentence and not first.bold else 1.08)
        is_bold = first.bold and not is_sentence and len(text) <= MAX_BOLD_HEADING_CHARACTERS
        if level := marked.get((first.page, comparable(text))):
            bookmarked[index] = level
        if level or ((is_large or is_bold) and any(map(str.isalpha, text))):
            depth = text.split()[0].rstrip(".").count(".") if text[0].isdigit() else 0
            styles[index] = (-round(first.size * 2), not first.bold, depth, not is_large and not text.isupper())
    by_bookmark = {styles[index]: level for index, level in reversed(bookmarked.items())}
    ranked = sorted(set(styles.values()))
    # Type larger than any bookmarked heading, such as the title's, ranks above them all.
    offset = min((rank for rank, style in enumerate(ranked) if style in by_bookmark), default=0)
    levels, level = {}, 0
    for style in ranked:
        levels[style] = by_bookmark[style] + offset if style in by_bookmark else level + 1
        level = max(level, levels[style])
    return {i: bookmarked[i] + offset if i in bookmarked else levels[style] for i, style in styles.items()}

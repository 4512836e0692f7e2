"""Decides which of Word's paragraphs are headings and list items, however their author marked them."""

from collections import Counter
from dataclasses import dataclass, replace

from policies.readers.blocks import Block, Kind, Link
from policies.readers.markup import reads_as_heading
from policies.readers.numbering import heading, split_number
from policies.readers.outline import MAX_PLAIN_HEADING_WORDS, Line, could_be_heading, infer_outline
from policies.readers.tables import GUESSED_LEVEL

_NUMBERED_LEVEL, _PLAIN_LEVEL = 500, 1000


@dataclass
class Paragraph:
    text: str
    links: tuple[Link, ...] = ()
    # Declared by a style or an outline level; 0 is the title.
    heading: int | None = None
    depth: int = 0
    is_bulleted: bool = False
    is_bold: bool = False
    # In half points.
    size: int = 0
    # Given by automatic numbering.
    number: str = ""
    # The text with its tabs and spaces.
    typed: str = ""

    def block(self) -> Block:
        if self.heading is not None:
            block = heading(self.text, self.heading, self.links)
            return replace(block, number=block.number or self.number)
        kind = Kind.ITEM if self.depth else Kind.PARAGRAPH
        return Block(kind, self.text, self.depth, links=self.links, number=self.number)


def to_blocks(parts: list[Paragraph | Block]) -> list[Block]:
    paragraphs = [part for part in parts if isinstance(part, Paragraph)]
    _mark_emphasised_headings(paragraphs)
    _mark_numbered_headings(paragraphs)
    has_headings = sum(paragraph.heading is not None for paragraph in paragraphs) > 1
    has_styles = any(0 < (paragraph.heading or 0) < GUESSED_LEVEL for paragraph in paragraphs)
    given = [part.block() if isinstance(part, Paragraph) else part for part in parts]
    lines = [Line(block.text, after_gap=True, row=None if block.kind == Kind.PARAGRAPH else block) for block in given]
    blocks = []
    for block, inferred in zip(given, infer_outline(lines), strict=True):
        if block.kind != Kind.PARAGRAPH:
            blocks.append(block)
        elif inferred.kind != Kind.HEADING:
            blocks.append(replace(inferred, links=block.links))
        # Where the author marks headings, a plain short line is only a short line.
        elif not has_headings or split_number(block.text)[0] or (block.text.isupper() and not has_styles):
            blocks.append(replace(inferred, level=_PLAIN_LEVEL + inferred.level))
        else:
            blocks.append(block)
    return blocks


def _mark_numbered_headings(paragraphs: list[Paragraph]) -> None:
    """A few words in body type with an automatic number, over text or clauses of their own."""
    for above, paragraph, following in zip([Paragraph(""), *paragraphs], paragraphs, paragraphs[1:], strict=False):
        if paragraph.heading is None and paragraph.number and could_be_heading(paragraph.text):
            is_short = len(paragraph.text.split()) <= MAX_PLAIN_HEADING_WORDS and not paragraph.text.endswith(":")
            has_own_text = following.heading is None and not 0 < following.depth <= paragraph.depth
            is_listed = above.heading is None and not above.text.endswith((".", "?", "!", ")", "”"))
            if is_short and (has_own_text or following.is_bulleted) and not (is_listed and above.text):
                paragraph.heading = _NUMBERED_LEVEL + paragraph.depth


def _mark_emphasised_headings(paragraphs: list[Paragraph]) -> None:
    sizes: Counter[int] = Counter()
    for paragraph in paragraphs:
        if paragraph.heading is None:
            sizes[paragraph.size] += len(paragraph.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    schemes: dict[str, int] = {}
    found = []
    for paragraph, following in zip(paragraphs, [*paragraphs[1:], Paragraph("")], strict=False):
        is_emphasised = paragraph.is_bold or paragraph.size >= body_size + 2
        is_item = paragraph.is_bulleted or (
            paragraph.depth and following.depth == paragraph.depth and not following.is_bulleted
        )
        if paragraph.heading is None and is_emphasised and not is_item and reads_as_heading(paragraph.text):
            numbers = split_number(paragraph.text)[0]
            scheme = min(numbers, key=lambda number: number.value).scheme if numbers else "x" * paragraph.depth
            order = schemes.setdefault(scheme, len(schemes)) if scheme else _PLAIN_LEVEL
            # Larger type ranks higher, then capitals, then numbering in order of appearance.
            found.append((paragraph, (-paragraph.size, not paragraph.text.isupper(), order)))
    levels = {look: level for level, look in enumerate(sorted({look for _, look in found}), GUESSED_LEVEL)}
    for paragraph, look in found:
        paragraph.heading = levels[look]
    if len(found) > 1 and found[0][0] is paragraphs[0] and found[0][1][2] == _PLAIN_LEVEL:
        first, second = found[0][1], found[1][1]
        is_unique = all(look != first for _, look in found[1:])
        if is_unique and first[0] <= second[0]:
            paragraphs[0].heading = 0

"""Cuts a document into passages: one section each, or part of a long one, under its heading path."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import NamedTuple

from hrassist.text import sentences
from policies.passages import clause_numbers
from policies.readers import Block, Kind, Link, Reading
from policies.readers.blocks import labelled
from policies.readers.lead_ins import is_lead_in
from policies.readers.outline import run_in_heading

TARGET_CHARACTERS = 900
# A section a little over the target reads better whole than with a stub after it.
WHOLE_SECTION_CHARACTERS = 1200
MAX_CHARACTERS = 1500
MAX_LEAD_IN_CHARACTERS = 280
RUN_IN_SECTION_CHARACTERS = 400
MAX_HEADING_CHARACTERS = 300
MAX_ANNOUNCED_SECTIONS = 30

_SAFE_URL = re.compile(r"(?:https?://|mailto:)[^\s\x00-\x1f]{1,2000}", re.IGNORECASE)


@dataclass(frozen=True)
class Passage:
    headings: tuple[str, ...]
    text: str
    # The page of the first line.
    page: int | None = None
    # One for each line of `text`.
    line_pages: tuple[int | None, ...] = ()
    links: tuple[Link, ...] = ()
    # Each heading's own number, and the full number of each line's clause. Empty where nothing is numbered.
    heading_numbers: tuple[str, ...] = ()
    line_numbers: tuple[str, ...] = ()


class _Section(NamedTuple):
    headings: tuple[str, ...]
    numbers: tuple[str, ...]
    blocks: list[Block]


class _Line(NamedTuple):
    text: str
    block: Block


def embedded_text(title: str, headings: Sequence[str], text: str) -> str:
    return " › ".join([title, *headings]) + "\n" + text


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def split(reading: Reading) -> list[Passage]:
    passages: list[Passage] = []
    closing: dict[tuple[str, ...], Block] = {}
    sections = [
        part
        for (_, headings, numbers), group in groupby(_under_headings(reading.blocks), key=lambda placed: placed[0])
        for part in _by_run_in_headings(_Section(headings, numbers, _numbered([block for _, block in group], numbers)))
    ]
    for at, (headings, numbers, blocks) in enumerate(sections):
        closing[headings] = blocks[-1]
        above = closing.get(headings[:-1])
        if above and above.kind == Kind.PARAGRAPH and all(block.kind == Kind.ROW for block in blocks):
            # A table alone under a subheading is introduced by the section that holds it.
            blocks.insert(0, replace(above, text=_lead_in(above.text), links=(), number=""))
        if blocks[-1].kind == Kind.PARAGRAPH and blocks[-1].text.endswith(":"):
            blocks += _announced(sections, at)
        passages += [_passage(headings, numbers, lines) for lines in _split_section(blocks)]
    return passages


def _numbered(blocks: list[Block], labels: tuple[str, ...]) -> list[Block]:
    """With full numbers in place of their own."""
    numbers = clause_numbers.of_blocks(blocks, clause_numbers.of_heading(labels))
    return [replace(block, number=number) if number else block for block, number in zip(blocks, numbers, strict=True)]


def _by_run_in_headings(section: _Section) -> Iterator[_Section]:
    """A long section is divided where its paragraphs open with a heading: "Jury Duty. Staff are paid…"."""
    headings, numbers, blocks = section
    labels = {at: run_in_heading(b.text)[0] for at, b in enumerate(blocks) if b.kind == Kind.PARAGRAPH}
    starts = [at for at, label in labels.items() if label]
    size = sum(len(block.text) for block in blocks[starts[0] :]) if starts else 0
    # Short labelled paragraphs, such as who is eligible and for how much, are read together.
    if len(starts) < 2 or size <= max(WHOLE_SECTION_CHARACTERS, RUN_IN_SECTION_CHARACTERS * len(starts)):
        yield section
        return
    if starts[0]:
        yield _Section(headings, numbers, blocks[: starts[0]])
    has_long_parts = any(end - 1 in labels and end - 1 != start for start, end in pairwise(starts))
    for start, end in pairwise([*starts, len(blocks)]):
        # Where each has one paragraph, what follows the last is about them all.
        own = end if has_long_parts else next((at for at in range(start + 1, end) if at in labels), end)
        yield _Section((*headings, labels[start]), (*numbers, ""), blocks[start:own])
        if own < end:
            yield _Section(headings, numbers, blocks[own:end])


def _announced(sections: list[_Section], at: int) -> list[Block]:
    """The subheadings after "We offer the following:", which are the list that it promises."""
    above = sections[at][0]
    names: dict[str, int | None] = {}
    for headings, _, blocks in sections[at + 1 : at + 1 + MAX_ANNOUNCED_SECTIONS]:
        if len(headings) <= len(above) or headings[: len(above)] != above:
            break
        names.setdefault(headings[len(above)], blocks[0].page)
    else:
        # A list that stops short would read as if it were complete.
        if len(sections) > at + 1 + MAX_ANNOUNCED_SECTIONS:
            return []
    return [Block(Kind.ITEM, name, 1, page=page) for name, page in names.items()] if len(names) > 1 else []


def _passage(headings: tuple[str, ...], numbers: tuple[str, ...], lines: list[_Line]) -> Passage:
    links = dict.fromkeys(
        link
        for text, block in lines
        for link in block.links
        if _SAFE_URL.fullmatch(link.url) and link.text and link.text in text
    )
    pages = tuple(line.block.page for line in lines)
    text, clauses = "\n".join(line.text for line in lines), tuple(line.block.number for line in lines)
    return Passage(headings, text, pages[0], pages, tuple(links), numbers * any(numbers), clauses * any(clauses))


def _under_headings(blocks: list[Block]) -> Iterator[tuple[tuple[int, tuple[str, ...], tuple[str, ...]], Block]]:
    """Each block of text with its section's place in the document, its headings and their numbers."""
    path: list[Block] = []
    section = 0
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind == Kind.HEADING:
            path = [heading for heading in path if heading.level < block.level]
            has_content = following is not None and (following.kind != Kind.HEADING or following.level > block.level)
            if has_content and len(block.text) <= MAX_HEADING_CHARACTERS:
                path.append(block)
                section += 1
                continue
            # A heading over nothing may be a statement in large type, which would otherwise be lost.
            block = replace(block, kind=Kind.PARAGRAPH, level=0)
        yield (section, tuple(heading.text for heading in path), tuple(heading.number for heading in path)), block


def _split_section(blocks: list[Block]) -> Iterator[list[_Line]]:
    whole = [_Line(f"- {block.text}" if block.kind == Kind.ITEM else block.text, block) for block in blocks]
    if _size(whole) - 1 <= WHOLE_SECTION_CHARACTERS:
        yield whole
        return
    lines: list[_Line] = []
    size = 0
    for line, lead_ins in _lines_with_lead_ins(blocks):
        if lines and size + len(line.text) > TARGET_CHARACTERS:
            # A lead-in moves on with its list instead of dangling at the end.
            while lines and lines[-1] in lead_ins:
                lines.pop()
            if lines:
                yield lines
            lines = list(lead_ins)
            size = _size(lines)
        lines.append(line)
        size += len(line.text) + 1
    yield lines


def _size(lines: list[_Line]) -> int:
    return sum(len(line.text) + 1 for line in lines)


def _lines_with_lead_ins(blocks: list[Block]) -> Iterator[tuple[_Line, list[_Line]]]:
    """Lines within the target, each with what introduces it: the paragraph above its list, and its parent item."""
    introduction: list[_Line] = []
    parents: list[_Line] = []
    for above, block in pairwise([blocks[0], *blocks]):
        has_entries = above.kind != Kind.PARAGRAPH
        if block.kind == Kind.PARAGRAPH:
            first, *others = _pieces(block.text, TARGET_CHARACTERS)
            yield _Line(first, block), [line for line in introduction if line.text.endswith(":") and not has_entries]
            yield from ((_Line(piece, block), []) for piece in others)
            introduction, parents = [_Line(_lead_in(block.text), block)], []
        elif block.kind == Kind.ROW:
            yield from ((_Line(piece, block), introduction) for piece in _row_pieces(block))
        else:
            while parents and parents[-1].block.level >= block.level:
                parents.pop()
            lead_ins = introduction + parents[-1:]
            yield from ((_Line(f"- {piece}", block), lead_ins) for piece in _pieces(block.text, TARGET_CHARACTERS))
            parents.append(_Line(f"- {_lead_in(block.text)}", block))


def _lead_in(text: str) -> str:
    if len(text) <= MAX_LEAD_IN_CHARACTERS:
        return text
    text = text.rstrip("。！？")
    pieces = [text[start:end].strip() for start, end in pairwise([0, *sentences.ends(text), len(text)])]
    sentence = next(filter(is_lead_in, reversed(pieces)), pieces[-1])
    if len(sentence) <= MAX_LEAD_IN_CHARACTERS:
        return sentence
    return sentence[-MAX_LEAD_IN_CHARACTERS:].split(" ", 1)[-1]


def _row_pieces(row: Block) -> Iterator[str]:
    """A row too long for one passage goes cell by cell, each beside the first cell, which says what the row is."""
    if len(row.text) <= TARGET_CHARACTERS:
        yield row.text
        return
    key = labelled(*row.cells[0])
    repeats_key = len(key) <= MAX_LEAD_IN_CHARACTERS and len(row.cells) > 1
    for header, cell in row.cells[1:] if repeats_key else row.cells:
        opening = (f"{key} | " if repeats_key else "") + labelled(header[:MAX_LEAD_IN_CHARACTERS], "")
        yield from (opening + piece for piece in _pieces(cell, TARGET_CHARACTERS - len(opening)))


def _pieces(text: str, limit: int) -> Iterator[str]:
    """Cuts between sentences; failing that between clauses, then between words."""
    start = 0
    while len(text) - start > limit:
        # Aim at the middle when two pieces remain, so that the last is no stub.
        window = text[start : start + min(limit, (len(text) - start) * 2 // 3)]
        gaps = sentences.ends(window)
        if not gaps:
            window = text[start : start + limit]
            gaps = sentences.ends(window)
        cut = gaps[-1] if gaps else window.rfind("; ") + 1 or window.rfind(" ") + 1 or len(window)
        if piece := window[:cut].strip():
            yield piece
        start += cut
    yield text[start:].strip()

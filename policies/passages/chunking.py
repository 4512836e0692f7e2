"""Cuts a document into passages: one section each, or part of a long one, under its heading path."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from hrassist.text import sentences
from policies.readers import Block, Kind, Link, Reading
from policies.readers.blocks import labelled

TARGET_CHARACTERS = 900
# A section a little over the target reads better whole than with a stub after it.
WHOLE_SECTION_CHARACTERS = 1200
MAX_CHARACTERS = 1500
MAX_LEAD_IN_CHARACTERS = 280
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
        (headings, [block for _, block in group])
        for (_, headings), group in groupby(_under_headings(reading.blocks), key=lambda placed: placed[0])
    ]
    for at, (headings, blocks) in enumerate(sections):
        closing[headings] = blocks[-1]
        above = closing.get(headings[:-1])
        if above and above.kind == Kind.PARAGRAPH and all(block.kind == Kind.ROW for block in blocks):
            # A table alone under a subheading is introduced by the section that holds it.
            blocks.insert(0, replace(above, text=_lead_in(above.text), links=()))
        if blocks[-1].kind == Kind.PARAGRAPH and blocks[-1].text.endswith(":"):
            blocks += _announced(sections, at)
        passages += [_passage(headings, lines) for lines in _split_section(blocks)]
    return passages


def _announced(sections: list[tuple[tuple[str, ...], list[Block]]], at: int) -> list[Block]:
    """The subheadings after "We offer the following:", which are the list that it promises."""
    above = sections[at][0]
    names: dict[str, int | None] = {}
    for headings, blocks in sections[at + 1 : at + 1 + MAX_ANNOUNCED_SECTIONS]:
        if len(headings) <= len(above) or headings[: len(above)] != above:
            break
        names.setdefault(headings[len(above)], blocks[0].page)
    else:
        # A list that stops short would read as if it were complete.
        if len(sections) > at + 1 + MAX_ANNOUNCED_SECTIONS:
            return []
    return [Block(Kind.ITEM, name, 1, page=page) for name, page in names.items()] if len(names) > 1 else []


def _passage(headings: tuple[str, ...], lines: list[_Line]) -> Passage:
    links = dict.fromkeys(
        link
        for text, block in lines
        for link in block.links
        if _SAFE_URL.fullmatch(link.url) and link.text and link.text in text
    )
    pages = tuple(line.block.page for line in lines)
    return Passage(headings, "\n".join(line.text for line in lines), pages[0], pages, tuple(links))


def _under_headings(blocks: list[Block]) -> Iterator[tuple[tuple[int, tuple[str, ...]], Block]]:
    """Each block of text with its section's number and heading path."""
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
        yield (section, tuple(heading.text for heading in path)), block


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
    for block in blocks:
        if block.kind == Kind.PARAGRAPH:
            yield from ((_Line(piece, block), []) for piece in _pieces(block.text, TARGET_CHARACTERS))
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
    sentence = text[max(sentences.ends(text), default=0) :].strip()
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

"""Decides which of a PDF's paragraphs are headings, and how they nest."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode
from typing import NamedTuple

from policies.readers import outline
from policies.readers.blocks import Block, Kind
from policies.readers.contents import key
from policies.readers.numbering import Number, split_number
from policies.readers.pdf.lines import BULLET, Line

MAX_HEADING_CHARACTERS = 200
MAX_BOLD_HEADING_CHARACTERS = 120
MAX_CAPITALS_HEADING_CHARACTERS = 170


@dataclass(slots=True)
class Paragraph:
    block: Block
    first: Line


class _Style(NamedTuple):
    """Sorts from the highest heading to the lowest."""

    smallness: int
    is_light: bool
    is_flush: bool
    depth: int
    is_mixed_case: bool


def heading_levels(
    paragraphs: list[Paragraph],
    marked: Mapping[tuple[int, str], int],
    listed: Collection[str],
    sizes: Mapping[int, float],
) -> dict[int, int]:
    """Bookmarks give the level where there are any. Other headings rank by type, then by depth of numbering."""
    styles: dict[int, _Style] = {}
    bookmarked: dict[int, int] = {}
    for index, paragraph in enumerate(paragraphs):
        block, first, size = paragraph.block, paragraph.first, sizes[paragraph.first.page]
        if block.kind == Kind.ROW or len(block.text) > MAX_HEADING_CHARACTERS or BULLET.match(block.text):
            continue
        if level := marked.get((first.page, key(block.text))):
            bookmarked[index] = level
        if level or _stands_out(paragraph, size):
            styles[index] = _style(paragraph, size, block.text.split()[0].rstrip(".").removesuffix(".0").count("."))
    unmet = set(listed) - {key(paragraphs[index].block.text) for index in styles}
    plain = _in_body_type(paragraphs, styles, unmet)
    # In body type, small differences of size or place mean nothing.
    styles |= {index: _Style(0, True, True, depth, False) for index, depth in plain.items()}
    if len(set(bookmarked.values())) == 1:
        bookmarked.clear()
    by_bookmark = {styles[index]: level for index, level in reversed(bookmarked.items())}
    ranked = sorted(set(styles.values()))
    # Type larger than any bookmarked heading, such as the title's, ranks above them all.
    offset = min((rank for rank, style in enumerate(ranked) if style in by_bookmark), default=0)
    by_style, level = {}, 0
    for style in ranked:
        by_style[style] = by_bookmark[style] + offset if style in by_bookmark else level + 1
        level = max(level, by_style[style])
    levels = {i: bookmarked[i] + offset if i in bookmarked else by_style[styles[i]] for i in sorted(styles)}
    levels = _without_cover_slogan(_with_sequences_level(levels, paragraphs), paragraphs)
    return _with_front_matter_closed(levels, plain, paragraphs)


def _without_cover_slogan(levels: dict[int, int], paragraphs: list[Paragraph]) -> dict[int, int]:
    """A large line under the title of a cover would otherwise be the parent of every section."""
    cover = [index for index in levels if paragraphs[index].first.page == 1]
    others = [levels[index] for index in levels if index not in cover]
    text = [each.block.text for at, each in enumerate(paragraphs) if each.first.page == 1 and at not in levels]
    if len(others) < 3 or sum(map(len, text)) > 300 or any(line.endswith(".") for line in text):
        return levels
    return {index: level for index, level in levels.items() if index not in cover[1:] or level >= min(others)}


def _with_sequences_level(levels: dict[int, int], paragraphs: list[Paragraph]) -> dict[int, int]:
    """Headings that count on from each other are equals, though one was set in another size."""
    due: dict[tuple[Number, bool], list[int]] = {}
    sequences: list[list[int]] = []
    for index in levels:
        numbers, name = split_number(paragraphs[index].block.text)
        if not numbers:
            continue
        number = next((n for n in numbers if (n, name.isupper()) in due), min(numbers, key=lambda n: n.value))
        if (sequence := due.pop((number, name.isupper()), None)) is None:
            sequences.append(sequence := [])
        sequence.append(index)
        due[Number(number.scheme, number.value + 1), name.isupper()] = sequence
    for sequence in sequences:
        if len(sequence) > 2:
            levels |= dict.fromkeys(sequence, mode(levels[index] for index in sequence))
    return levels


def _stands_out(paragraph: Paragraph, size: float) -> bool:
    text, first = paragraph.block.text, paragraph.first
    is_sentence = (text.endswith((".", "!", ",", ";")) and len(text.split()) > 4) or len(text.split()) > 20 * (
        1 + first.bold
    )
    is_large = first.size > size * (1.3 if is_sentence and not first.bold else 1.08)
    limit = MAX_CAPITALS_HEADING_CHARACTERS if text.isupper() else MAX_BOLD_HEADING_CHARACTERS
    return (is_large or (first.bold and not is_sentence and len(text) <= limit)) and any(map(str.isalpha, text))


def _style(paragraph: Paragraph, size: float, depth: int) -> _Style:
    text, first = paragraph.block.text, paragraph.first
    is_mixed_case = first.size <= size * 1.08 and not text.split("(")[0].isupper()
    depth = depth if split_number(text)[0] else 0
    return _Style(-round(first.size * 2), not first.bold, not first.is_centred, depth, is_mixed_case)


def _in_body_type(paragraphs: list[Paragraph], found: Collection[int], listed: set[str]) -> dict[int, int]:
    """Headings that only their number or the contents set apart, each with its depth among them."""
    lines = [
        outline.Line(each.block.text, after_gap=True, row=each.block if each.block.kind == Kind.ROW else None)
        for each in paragraphs
    ]
    inferred = outline.infer_outline(lines)
    depths, by_number = {}, 0
    for index, (block, following) in enumerate(pairwise(inferred)):
        if index in found or block.kind == Kind.ROW or BULLET.match(text := lines[index].text):
            continue
        numbers, name = split_number(text)
        is_named = block.text.isupper() or outline.is_title_case(name)
        if key(text) in listed and (numbers or not outline.could_be_heading(following.text) or following.number):
            depths[index] = block.level if block.kind == Kind.HEADING else 9 if numbers else 0
        elif block.kind == Kind.HEADING and numbers and is_named and index + 1 not in found:
            depths[index] = block.level
            by_number += 1
    # One numbered line alone is the end of a list.
    return depths if by_number != 1 else {at: d for at, d in depths.items() if key(lines[at].text) in listed}


def _with_front_matter_closed(
    levels: dict[int, int], plain: Collection[int], paragraphs: list[Paragraph]
) -> dict[int, int]:
    """A pledge or a welcome in bold, before numbered sections in body type, is their equal and not their parent."""
    if len(plain) < 3:
        return levels
    start = min(plain)
    before = [index for index in levels if index < start]
    after = [index for index in levels if index > start and levels[index] < levels[start]]
    if min(after, default=len(paragraphs)) - start < len(paragraphs) / 2:
        return levels
    has_own_text = [index for index in before[1:] if index + 1 not in levels]
    return levels | {index: levels[start] for index in has_own_text if levels[index] < levels[start]}

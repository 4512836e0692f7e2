"""Structure that a person sees in any format, though the file does not declare it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from policies.readers import contents
from policies.readers.blocks import Block, Kind
from policies.readers.lead_ins import is_lead_in
from policies.readers.numbering import label_and_text, parts_of
from policies.readers.outline import could_be_heading, run_in_heading
from policies.readers.tables import GUESSED_LEVEL

MAX_ENTRY_WORDS = 12
MAX_NAVIGATION_WORDS = 8

_BARE_NUMBER = re.compile(r"(\d{1,3}) (?=\S)")
_CHAPTER = re.compile(r"(?i:chapter|section|part|article) (?:\d{1,3}|[IVX]{1,6}|[A-Z])")
_OTHER_PAGE = re.compile(r"(?![a-z]+:|//)(?:[^#?]*/)?[^#?./]*(?:\.(?:html?|md|php|aspx)|\.\.?)?(?:[#?].*)?", re.I)


def infer(blocks: list[Block]) -> list[Block]:
    blocks, names = contents.drop_contents(blocks)
    blocks = [block for block in blocks if not _is_navigation(block)]
    blocks = _with_clause_numbers(_with_heading_numbers(list(_with_listed_headings(blocks, names))))
    return _with_unmarked_lists(_nested_by_number(blocks))


def _is_navigation(block: Block) -> bool:
    """A paragraph that is only links to other pages of the same site, such as "← Back to home"."""
    if block.kind != Kind.PARAGRAPH or not block.links or block.text.endswith("."):
        return False
    is_only_links = contents.key(block.text) == contents.key(" ".join(link.text for link in block.links))
    return is_only_links and all(
        _OTHER_PAGE.fullmatch(link.url) and len(link.text.split()) <= MAX_NAVIGATION_WORDS for link in block.links
    )


def _with_listed_headings(blocks: list[Block], names: set[str]) -> Iterator[Block]:
    """What the contents name is a heading, even in body type or at the start of a paragraph."""
    headings = [block for block in blocks if block.kind == Kind.HEADING]
    listed = [heading for heading in headings if contents.key(heading.text) in names]
    missing = names - {contents.key(heading.text) for heading in headings}
    depths = Counter((len(parts_of(heading.number)), heading.level) for heading in listed)
    lowest = max((heading.level for heading in headings), default=GUESSED_LEVEL)

    def heading(block: Block, text: str, number: str) -> Block:
        missing.discard(contents.key(text))
        depth = len(parts_of(number))
        level = next((level for (other, level), _ in depths.most_common() if other == depth), lowest + 1 + depth)
        return Block(Kind.HEADING, text.rstrip(".:- "), level, page=block.page, number=number)

    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if not missing or block.kind in (Kind.HEADING, Kind.ROW) or (block.kind == Kind.ITEM and not block.number):
            yield block
            continue
        number, text = (block.number, block.text) if block.number else label_and_text(block.text)
        label, rest = run_in_heading(text)
        is_in_list = following is None or (following.kind == block.kind and could_be_heading(following.text))
        if contents.key(text) in missing and not is_in_list:
            yield heading(block, text, number)
        elif label and contents.key(label) in missing:
            yield heading(block, label, number)
            yield replace(block, kind=Kind.PARAGRAPH, level=0, text=rest, number="")
        else:
            yield block


def _with_heading_numbers(blocks: list[Block]) -> list[Block]:
    """ "2 Pay" is numbered if "1 …" or "3 …" is a heading too, and "Chapter 5" numbers the heading after it."""
    bare = {at: m for at, b in enumerate(blocks) if b.kind == Kind.HEADING and (m := _BARE_NUMBER.match(b.text))}
    figures = {int(match[1]) for at, match in bare.items() if not blocks[at].text[match.end()].islower()}
    result: list[Block] = []
    for at, block in enumerate(blocks):
        if block.kind == Kind.HEADING and not block.number:
            above = result[-1] if result else block
            if (match := bare.get(at)) and 1 in figures and figures & {int(match[1]) - 1, int(match[1]) + 1}:
                block = replace(block, number=match[1], text=block.text[match.end() :])
            elif (
                result and above.kind == Kind.HEADING and _CHAPTER.fullmatch(above.text) and above.level >= block.level
            ):
                block = replace(block, number=result.pop().text)
        result.append(block)
    return result


def _with_clause_numbers(blocks: list[Block]) -> list[Block]:
    """A paragraph's opening "2.2" is its number only beside 2.1 or 2.3, or as the first under heading 2."""
    typed = {at: label_and_text(b.text) for at, b in enumerate(blocks) if b.kind != Kind.ROW and not b.number}
    known = {parts_of(label) for label, _ in typed.values()} | {parts_of(block.number) for block in blocks}
    result = list(blocks)
    for at, (label, text) in typed.items():
        *parent, last = parts_of(label) or ("",)
        if parent and last.isdigit():
            neighbours = {(*parent, str(int(last) + step)) for step in (-1, 1)}
            if known & neighbours or (last == "1" and tuple(parent) in known):
                result[at] = replace(blocks[at], number=label, text=text)
    return result


def _nested_by_number(blocks: list[Block]) -> list[Block]:
    """Numbers outrank type: whatever stands between 1.2 and 1.3 is part of 1.2, and 1.2 is part of 1."""
    result = list(blocks)
    levels: dict[tuple[str, ...], int] = {}
    above: Block | None = None
    between: list[int] = []
    for at, block in enumerate(blocks):
        if block.kind != Kind.HEADING:
            continue
        parts = parts_of(block.number)
        if not (parts and all(map(str.isdigit, parts))):
            between.append(at)
            continue
        if len(parts) > 1:
            sibling = levels.get((*parts[:-1], str(int(parts[-1]) - 1)))
            level = sibling or max(block.level, levels.get(parts[:-1], levels.get(parts[:1], -1)) + 1)
            result[at] = block = replace(block, level=level)
            if above and between and parts_of(above.number)[0] == parts[0]:
                shift = max(0, above.level + 1 - min(blocks[inner].level for inner in between))
                for inner in between:
                    result[inner] = replace(blocks[inner], level=blocks[inner].level + shift)
        levels[parts], above, between = block.level, block, []
    return result


def _with_unmarked_lists(blocks: list[Block]) -> list[Block]:
    """Short lines after "the following:" are a list, though they have no bullets."""
    result = list(blocks)
    for at, block in enumerate(blocks):
        if result[at].kind == Kind.PARAGRAPH and is_lead_in(block.text):
            places = list(takewhile(lambda place: _is_entry(blocks[place]), range(at + 1, len(blocks))))
            if places and blocks[places[-1]].text.endswith((";", " and", " or")) and places[-1] + 1 < len(blocks):
                places += [places[-1] + 1] if blocks[places[-1] + 1].kind == Kind.PARAGRAPH else []
            for place in places if len(places) > 1 else ():
                result[place] = replace(blocks[place], kind=Kind.ITEM, level=1)
    return result


def _is_entry(block: Block) -> bool:
    is_short = len(block.text.split()) <= MAX_ENTRY_WORDS and not block.text.endswith((".", ":", "?", "!"))
    return block.kind == Kind.PARAGRAPH and (is_short or block.text.endswith((";", "; and", "; or")))

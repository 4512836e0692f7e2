"""Which heading, if any, names the whole document."""

import re
from itertools import takewhile
from pathlib import PurePath

from policies.readers.blocks import Block, Kind, one_line

MAX_TITLE_CHARACTERS = 300


def find_title(blocks: list[Block], filename: str) -> tuple[str, list[Block]]:
    """The title and the remaining blocks. Several top-level titles all stay, since none speaks for the others."""
    headings = [(index, block) for index, block in enumerate(blocks) if block.kind == Kind.HEADING]
    if headings:
        index, first = headings[0]
        if first.level == 0 and len(headings) > 1 and _letters(headings[1][1].text) == _letters(first.text):
            # The declared title, repeated as the first heading.
            repeat = headings.pop(1)[0]
            blocks = blocks[:repeat] + blocks[repeat + 1 :]
        peers = [(at, block) for at, block in headings[1:] if block.level <= first.level]
        # Text may precede a title, but then only a first-level heading is taken for one.
        opens_document = index == 0 or (first.level == 1 and index <= 2)
        has_no_section = bool(peers) and peers[0][0] == index + 1
        if (
            opens_document
            and not (first.number and peers)
            and (not peers or has_no_section)
            and len(first.text) <= MAX_TITLE_CHARACTERS
        ):
            return first.text, blocks[:index] + blocks[index + 1 :]
        if peers and (shared := _shared_opening([first.text, *(block.text for _, block in peers)])):
            return shared[:MAX_TITLE_CHARACTERS], blocks
        if index == 0 and " " in first.text and _letters(first.text) in _letters(PurePath(filename).stem):
            return first.text, blocks
    return title_from_filename(filename), blocks


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def title_from_filename(filename: str) -> str:
    # Notion ends each name with the page's id.
    stem = re.sub(r" [0-9a-f]{32}$", "", PurePath(filename).stem)
    title = one_line(re.sub("_" if " " in stem else "[_-]", " ", stem)) or one_line(filename)
    return (title[:1].upper() + title[1:])[:MAX_TITLE_CHARACTERS]


def _shared_opening(titles: list[str]) -> str:
    """ "Staff Guide" from "Staff Guide: Pay" and "Staff Guide: Travel"."""
    columns = zip(*(title.split() for title in titles), strict=False)
    opening = " ".join(words[0] for words in takewhile(lambda words: len(set(words)) == 1, columns))
    return opening.rstrip(" -–—:|") if opening.endswith(tuple("-–—:|")) else ""

"""Finds contents lists, which match many questions and answer none, but do say what the headings are."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from policies.readers.blocks import Block, Kind
from policies.readers.numbering import split_number
from policies.readers.tables import GUESSED_LEVEL

MAX_ENTRY_CHARACTERS = 250
MIN_UNLABELLED_ENTRIES = 3
# Wrapped entries, names of chapters, and entries worded unlike their headings lie between the sure ones.
MAX_LINES_BETWEEN_ENTRIES = 4

_LABEL = re.compile(
    r"(?:table of )?contents?|toc|index|on this page|in this (?:document|section|guide)|inhalt(?:sverzeichnis)?"
    r"|[ií]ndice|(?:tabla de )?contenidos?|sommaire|table des matières|sumário|inhoud(?:sopgave)?"
    r"|(?:talaan ng )?(?:mga )?nilalaman",
    re.IGNORECASE,
)
_PAGE = r"(?:\d{1,4}(?: ?[-–] ?\d{1,4})?|[ivxIVX]{1,5})"
_BARE_PAGE = re.compile(rf"(?:^| ){_PAGE}$")
_AFTER_LEADER = re.compile(rf"^ ?{_PAGE}\b")
_LEADER = re.compile(r"(?:[._] ?){3,}|…[….]*")


class Contents(NamedTuple):
    # The places of the lines that make up contents lists.
    places: set[int]
    # The `key` of each heading that they name.
    names: set[str]


class _Entry(NamedTuple):
    names: list[str]
    has_page: bool
    is_prose: bool


def key(text: str) -> str:
    """What a heading and its entry have in common."""
    text = re.sub(r"^\d{1,3} ", "", split_number(text)[1]).replace("&", "and")
    return "".join(filter(str.isalnum, text.casefold()))


def find(lines: Sequence[Sequence[str]], jumps: Collection[int] = (), headings: Collection[int] = ()) -> Contents:
    """Each line is given as its columns. `jumps` are links within the document, and `headings` declared ones."""
    texts = [" ".join(line) for line in lines]
    entries = [_entry(line) for line in lines]
    last_seen = {key(text): at for at, text in enumerate(texts) if len(text) <= MAX_ENTRY_CHARACTERS}
    last_seen.pop("", None)

    def points_ahead(at: int) -> bool:
        return at in jumps or any(last_seen.get(name, 0) > at for name in entries[at].names)

    found, start = Contents(set(), set()), 0
    while start < len(lines):
        is_labelled = bool(_LABEL.fullmatch(texts[start].rstrip(": ")))
        sure: list[int] = []
        named: set[str] = set()
        for at in range(start + is_labelled, len(lines)):
            entry, is_paged = entries[at], entries[at].has_page or at in jumps
            name = key(texts[at])
            is_first_again = bool(sure) and entries[sure[0]].has_page and name in entries[sure[0]].names
            is_heading = at in headings or is_first_again or (name in named and _has_text(entries, at))
            has_body_begun = is_heading and not is_paged
            if entry.is_prose or has_body_begun or at - (sure[-1] if sure else start) > MAX_LINES_BETWEEN_ENTRIES + 1:
                break
            # Without a label, a list that names later sections may be the policy's own list of, say, kinds of leave.
            if is_paged or (is_labelled and points_ahead(at)):
                sure.append(at)
                named.update(entry.names)
            elif not (sure or is_labelled):
                break
        end = sure[-1] + 1 if sure else start + 1
        # Dotted lines also lead to prices, and those name no later section.
        confirmed = sum(map(points_ahead, sure))
        if (is_labelled and sure) or (len(sure) >= MIN_UNLABELLED_ENTRIES and 2 * confirmed >= len(sure)):
            found.places.update(range(start, end))
            found.names.update(name for entry in entries[start + is_labelled : end] for name in entry.names)
        start = end
    return found


def _has_text(entries: list[_Entry], at: int) -> bool:
    return any(entry.is_prose for entry in entries[at + 1 : at + 4])


def _entry(columns: Sequence[str]) -> _Entry:
    text = " ".join(columns)
    pieces = [piece for column in columns for piece in _LEADER.split(column[:2000])]
    has_leader = len(pieces) > len(columns) and bool(_AFTER_LEADER.match(pieces[-1]))
    has_page = has_leader or (len(columns) > 1 and bool(_BARE_PAGE.fullmatch(columns[-1])))
    words = len(text.split())
    if len(pieces) == len(columns) and (
        len(text) > MAX_ENTRY_CHARACTERS or words > 16 or (words > 3 and text.endswith((".", "!")))
    ):
        return _Entry([], False, True)
    pieces = [_AFTER_LEADER.sub("", piece, 1) if at and has_leader else piece for at, piece in enumerate(pieces)]
    names = [key(name.strip()) for piece in pieces for name in (piece, _BARE_PAGE.sub("", piece))]
    return _Entry([name for name in dict.fromkeys(names) if not name.isdigit() and name], has_page, False)


def drop_contents(blocks: list[Block]) -> tuple[list[Block], set[str]]:
    """The other blocks, and the keys of the headings that the contents named."""
    lines = [[cell for pair in b.cells for cell in _columns(b, pair)] or [b.text] for b in blocks]
    jumps = {at for at, block in enumerate(blocks) if _is_jump(block)}
    found = find(lines, jumps, {at for at, block in enumerate(blocks) if _is_declared(block)})
    for at, (block, following) in enumerate(pairwise(blocks)):
        # A label whose list was a field or a template tag.
        is_alone = following.kind == Kind.HEADING and (block.kind != Kind.HEADING or following.level <= block.level)
        if is_alone and _LABEL.fullmatch(block.text.rstrip(": ")):
            found.places.add(at)
    return [block for at, block in enumerate(blocks) if at not in found.places], found.names


def _columns(row: Block, pair: tuple[str, str]) -> tuple[str, ...]:
    """A row of two cells is stored as a label and its value."""
    return tuple(filter(None, pair)) if len(row.cells) == 1 else pair[1:]


def _is_declared(block: Block) -> bool:
    return block.kind == Kind.HEADING and block.level < GUESSED_LEVEL


def _is_jump(block: Block) -> bool:
    """Nothing but a link to a place in the same document."""
    if block.kind == Kind.HEADING or not block.links or not all(link.url.startswith("#") for link in block.links):
        return False
    return key(" ".join(link.text for link in block.links)) in (key(block.text), key(_BARE_PAGE.sub("", block.text)))

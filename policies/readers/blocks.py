"""What every reader produces, whatever the file format."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby
from typing import NamedTuple

from hrassist.errors import Refusal

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\ufeff\ud800-\udfff]")


class NoText(Refusal):
    """An intact file with nothing to answer from."""


class NotAPolicy(Refusal):
    """A file that must not be shown to employees. In a folder or an archive it is passed over."""


class Kind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    ROW = "row"


class Link(NamedTuple):
    text: str
    url: str


@dataclass(frozen=True, slots=True)
class Block:
    """`text` is one line of plain text, without its bullet or outline number."""

    kind: Kind
    text: str
    # A heading's level or a list item's depth, from 1. Levels may be skipped.
    level: int = 0
    # A row's (header, cell) pairs. The header is empty where the table has none.
    cells: tuple[tuple[str, str], ...] = ()
    links: tuple[Link, ...] = ()
    page: int | None = None
    # A heading's, clause's or item's own number, as it is shown: "7.3", "(a)", "IV.", "Section 5".
    number: str = ""
    # On the rows of a table whose layout had to be guessed: a sentence for HR that says what to check.
    doubt: str = ""


@dataclass(frozen=True)
class Reading:
    title: str
    blocks: list[Block]
    # Whole sentences for HR about parts of the file that could not be read.
    warnings: tuple[str, ...] = ()
    # Pages that show something, such as a scan or a picture, but gave no text. Blank pages are not among them.
    pages_without_text: tuple[int, ...] = ()
    # Pages whose text was recognised in a picture, and the page and a sentence for HR where that was unsure.
    recognised_pages: tuple[int, ...] = ()
    recognition_doubts: tuple[tuple[int, str], ...] = ()

    @property
    def doubtful_tables(self) -> list[Block]:
        """The first row of each table that was read with doubt."""
        return [next(rows) for doubt, rows in groupby(self.blocks, lambda block: block.doubt) if doubt]


def one_line(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def labelled(header: str, cell: str) -> str:
    return f"{header}: {cell}" if header else cell


def table_row(headers: Sequence[str], cells: Sequence[str], links: Sequence[Link] = ()) -> Block:
    pairs = tuple(
        (headers[index].rstrip(": ") if index < len(headers) else "", cell) for index, cell in enumerate(cells) if cell
    )
    return Block(Kind.ROW, " | ".join(labelled(*pair) for pair in pairs), cells=pairs, links=tuple(links))

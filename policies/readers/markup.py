"""Reduces HTML to blocks."""

from dataclasses import dataclass, field
from html.parser import HTMLParser

from hrassist.errors import Refusal
from policies.readers.blocks import Block, Kind, Link, one_line
from policies.readers.notes import RAISED_DIGITS, raised
from policies.readers.numbering import heading, heading_text, letters, roman
from policies.readers.tables import GUESSED_LEVEL, MAX_COLUMNS, Budget, Cell, place, table_blocks

MAX_BOLD_HEADING_CHARACTERS = 120
MAX_TABLE_NESTING = 50

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BOLD = {"b", "strong"}
# Struck-out words are no longer policy, and would read as if they were once the line through them is gone.
_STRUCK = {"s", "del", "strike"}
_LISTS = {"ul", "ol"}
_BREAKS = {
    *_HEADINGS,
    *_LISTS,
    *("p", "div", "li", "blockquote", "pre", "hr", "dl", "dt", "dd", "details", "summary", "caption", "center"),
    *("section", "article", "aside", "header", "footer", "nav", "main", "figure", "figcaption", "html", "body"),
}
KNOWN_TAGS = {
    *_BREAKS,
    *_BOLD,
    *_STRUCK,
    *("table", "thead", "tbody", "tfoot", "tr", "td", "th", "col", "colgroup", "head", "meta", "link", "br", "wbr"),
    *("a", "abbr", "big", "cite", "code", "em", "font", "i", "ins", "kbd", "mark", "q", "small", "span", "sub"),
    *("sup", "tt", "u", "img", "picture", "source", "video", "iframe", "input"),
}


def blocks_from_html(html: str, filename: str) -> list[Block]:
    parser = _Parser(Budget(filename))
    parser.feed(html)
    parser.close()
    while parser.tables:
        parser.end_table()
    parser.end_block()
    return parser.blocks


@dataclass
class _Table:
    """A table being read, and the blocks and list depth to return to after it."""

    outer: list[Block]
    depth: int
    grid: list[list[Cell]] = field(default_factory=list)
    # The last row that each merged cell reaches.
    reach: dict[Cell, int] = field(default_factory=dict)
    in_head: bool = False
    cell: Cell | None = None


def _span(setting: str | None) -> int:
    return int(setting) or 1 if setting and setting.isdecimal() and len(setting) < 9 else 1


def _is_mark(text: str) -> bool:
    return bool(text.strip()) and not text.strip().strip(RAISED_DIGITS)


class _Parser(HTMLParser):
    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self.tables: list[_Table] = []
        self._budget = budget
        self._text: list[tuple[str, bool]] = []
        self._links: list[Link] = []
        self._anchor: tuple[str, int] | None = None
        self._heading = self._depth = 0
        self._bold = self._struck = self._preformatted = False
        self._term = ""
        self._in_definition = False
        # For each open list, its type and the last number; None for bullets.
        self._lists: list[tuple[str, int] | None] = []
        self._number = ""
        self._superscript: int | None = None
        # The raised marks that link to footnotes, by the footnote's id.
        self._marks: dict[str, str] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self._anchor = (dict(attrs).get("href") or "", len(self._text))
        elif tag == "sup":
            self._superscript = len(self._text)
        elif tag == "br":
            self.handle_data("\n")
        elif tag in ("td", "th"):
            self._start_cell(tag, dict(attrs))
        else:
            self._switch(tag, opening=True)
            self._count(tag, dict(attrs))
        if mark := self._marks.pop(dict(attrs).get("id") or "", ""):
            self._text.append((mark + " ", False))
            self._number = ""

    def _count(self, tag: str, attributes: dict[str, str | None]) -> None:
        if tag in _LISTS:
            self._lists.append(
                (attributes.get("type") or "1", _span(attributes.get("start")) - 1) if tag == "ol" else None
            )
        elif tag == "li":
            self._number = ""
            if self._lists and (counter := self._lists[-1]):
                kind, count = counter[0], _span(attributes["value"]) if "value" in attributes else counter[1] + 1
                self._lists[-1] = kind, count
                label = {"a": letters, "i": roman}.get(kind.lower(), str)(count)
                self._number = (label.lower() if kind.islower() else label) + "."

    def _end_superscript(self, start: int) -> None:
        self._superscript = None
        typed = "".join(text for text, _ in self._text[start:])
        if (mark := raised(typed)) != typed:
            self._text[start:] = [(mark, self._bold)]
            if self._anchor and self._anchor[0].startswith("#"):
                self._marks[self._anchor[0][1:]] = mark
            elif self._links and self._links[-1].text == typed.strip() and self._links[-1].url.startswith("#"):
                self._marks[self._links.pop().url[1:]] = mark

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._anchor:
            url, start = self._anchor
            self._anchor = None
            if url:
                self._links.append(Link(one_line("".join(text for text, _ in self._text[start:])), url))
        elif tag == "sup" and self._superscript is not None:
            self._end_superscript(self._superscript)
        elif tag in ("td", "th"):
            self._end_cell()
        else:
            self._switch(tag, opening=False)

    def handle_data(self, data: str) -> None:
        if not self._struck:
            self._text.append((data, self._bold))
            if self.tables and (cell := self.tables[-1].cell) and not (self._bold or self._heading) and data.strip():
                cell.is_bold = False

    def _switch(self, tag: str, *, opening: bool) -> None:
        if tag in _BOLD:
            self._bold = opening
        elif tag in _STRUCK:
            self._struck = opening
        elif tag == "table":
            self._start_table() if opening else self.end_table()
        elif tag in ("thead", "tbody") and self.tables:
            self.tables[-1].in_head = opening and tag == "thead"
        elif tag == "tr" and self.tables:
            self._end_row()
            if opening:
                self.tables[-1].grid.append([])
        elif tag in _BREAKS:
            count = len(self.blocks)
            # A footnote's mark waits for the paragraph inside the footnote.
            if not (opening and len(self._text) <= 2 and _is_mark("".join(text for text, _ in self._text))):
                self.end_block()
            if tag == "dt" and not opening and len(self.blocks) > count:
                self._term = self.blocks[-1].text
            elif tag in ("dl", "dt"):
                self._term = ""
            if tag in ("dl", "dt", "dd"):
                self._in_definition = opening and tag == "dd"
            self._heading = _HEADINGS.get(tag, 0) if opening else 0
            self._preformatted = opening and tag == "pre"
            if tag in _LISTS:
                self._depth = max(0, self._depth + (1 if opening else -1))
                self._lists = self._lists if opening else self._lists[:-1]

    def _take_text(self) -> str:
        text = "".join(text for text, _ in self._text).replace("↩", " ").replace("\ufe0e", "")
        self._text, self._anchor, self._superscript = [], None, None
        # A tag left open must not swallow the rest of the document.
        self._bold = self._struck = False
        return text

    def end_block(self) -> None:
        plain = "".join("\n" * text.count("\n") if bold else text for text, bold in self._text)
        lines = [
            (one_line(line), not unbolded.strip(": \t\xa0"))
            for line, unbolded in zip(self._take_text().split("\n"), plain.split("\n"), strict=True)
            if one_line(line)
        ]
        if not lines:
            return
        links, self._links = tuple(self._links), []
        texts = [text for text, _ in lines]
        if self.tables and self.tables[-1].cell and not (self._heading or self._depth) and lines[0][1]:
            # Bold type in a cell is a heading only if the table turns out to be a layout, so its text stays whole.
            is_heading = len(texts) == 1 and texts[0] == heading_text(texts[0]) and reads_as_heading(texts[0])
            kind, level = (Kind.HEADING, GUESSED_LEVEL) if is_heading else (Kind.PARAGRAPH, 0)
            self.blocks.append(Block(kind, " ".join(texts), level, links=links))
        elif self._in_definition and 0 < len(self._term) <= MAX_BOLD_HEADING_CHARACTERS:
            if self.blocks and self.blocks[-1].text == self._term:
                links = self.blocks.pop().links + links
            gap = " " if self._term.endswith((":", "?")) else ": "
            kind = Kind.ITEM if self._depth else Kind.PARAGRAPH
            self.blocks.append(Block(kind, self._term + gap + " ".join(texts), self._depth, links=links))
        elif self._heading:
            self.blocks.append(heading(" ".join(texts), self._heading, links))
        elif self._depth:
            self.blocks.append(Block(Kind.ITEM, " ".join(texts), self._depth, links=links, number=self._number))
            self._number = ""
        elif self._preformatted:
            self.blocks += [Block(Kind.PARAGRAPH, text) for text in texts]
        else:
            if lines[0][1] and reads_as_heading(*texts[:2]):
                self.blocks.append(heading(texts.pop(0), GUESSED_LEVEL))
            if texts:
                self.blocks.append(Block(Kind.PARAGRAPH, " ".join(texts), links=links))

    def _start_table(self) -> None:
        if len(self.tables) == MAX_TABLE_NESTING:
            raise Refusal(f"{self._budget.filename} nests tables more than {MAX_TABLE_NESTING} deep.")
        self.end_block()
        self.tables.append(_Table(self.blocks, self._depth))
        self._depth = 0

    def _start_cell(self, tag: str, attributes: dict[str, str | None]) -> None:
        self._end_cell()
        if not self.tables:
            return
        table = self.tables[-1]
        table.grid = table.grid or [[]]
        self._continue_merged_cells(table)
        table.cell = cell = Cell(is_header=tag == "th" or table.in_head, is_bold=True)
        row = table.grid[-1]
        # "colspan=100" is a common way to say "the whole row".
        place(row, cell, max(1, min(_span(attributes.get("colspan")), MAX_COLUMNS - len(row))), self._budget)
        table.reach[cell] = len(table.grid) + _span(attributes.get("rowspan")) - 1
        self.blocks = cell.blocks

    def _continue_merged_cells(self, table: _Table) -> None:
        if len(table.grid) > 1:
            above, row = table.grid[-2:]
            while len(row) < len(above) and table.reach[above[len(row)]] >= len(table.grid):
                place(row, above[len(row)], 1, self._budget)

    def _end_cell(self) -> None:
        self.end_block()
        if self.tables:
            table = self.tables[-1]
            table.cell, self.blocks, self._depth, self._heading = None, table.outer, 0, 0

    def _end_row(self) -> None:
        self._end_cell()
        self._continue_merged_cells(self.tables[-1])

    def end_table(self) -> None:
        if self.tables:
            self._end_row()
            table = self.tables.pop()
            self._depth = table.depth
            self.blocks += table_blocks(table.grid, self._budget)


def reads_as_heading(line: str, following: str = "") -> bool:
    """A bold sentence is emphasis, and so are bold words that a wrapped sentence carries on from."""
    is_sentence = line.endswith((".", "!")) and len(line.split()) > 4
    return len(line) <= MAX_BOLD_HEADING_CHARACTERS and not is_sentence and not following[:1].islower()

"""Reduces HTML to blocks."""

from html.parser import HTMLParser

from policies.readers.blocks import Block, Kind, Link, one_line, table_row
from policies.readers.numbering import heading_text

MAX_BOLD_HEADING_CHARACTERS = 120
MAX_HEADER_CHARACTERS = 200

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BOLD_HEADING_LEVEL = 7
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


def blocks_from_html(html: str) -> list[Block]:
    parser = _Parser()
    parser.feed(html)
    parser.close()
    parser.end_table()
    parser.end_block()
    return parser.blocks


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._text: list[tuple[str, bool]] = []
        self._links: list[Link] = []
        self._anchor: tuple[str, int] | None = None
        self._heading = self._depth = 0
        self._bold = self._struck = self._preformatted = False
        self._headers: list[str] = []
        self._has_rows = self._in_cell = self._all_headers = False
        self._cells: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a":
            self._anchor = (dict(attrs).get("href") or "", len(self._text))
        elif tag == "br":
            self.handle_data("\n")
        elif tag in ("td", "th"):
            self._end_cell()
            self.end_block()
            self._all_headers = tag == "th" and (self._all_headers or not self._cells)
            self._in_cell = True
        else:
            self._switch(tag, opening=True)

    def handle_endtag(self, tag: str) -> None:
        if tag == "a" and self._anchor:
            url, start = self._anchor
            self._anchor = None
            if url:
                self._links.append(Link(one_line("".join(text for text, _ in self._text[start:])), url))
        elif tag in ("td", "th"):
            self._end_cell()
        else:
            self._switch(tag, opening=False)

    def handle_data(self, data: str) -> None:
        if not self._struck:
            self._text.append((data, self._bold))

    def _switch(self, tag: str, *, opening: bool) -> None:
        if tag in _BOLD:
            self._bold = opening
        elif tag in _STRUCK:
            self._struck = opening
        elif tag == "table":
            self.end_table()
        elif tag == "tr":
            self._end_row()
        elif tag in _BREAKS and self._in_cell:
            self.handle_data(" ")
        elif tag in _BREAKS:
            self.end_block()
            self._heading = _HEADINGS.get(tag, 0) if opening else 0
            self._preformatted = opening and tag == "pre"
            if tag in _LISTS:
                self._depth = max(0, self._depth + (1 if opening else -1))

    def _take_text(self) -> str:
        text = "".join(text for text, _ in self._text)
        self._text, self._anchor = [], None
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
        if self._heading:
            self.blocks.append(Block(Kind.HEADING, heading_text(" ".join(texts)), self._heading, links=links))
        elif self._depth:
            self.blocks.append(Block(Kind.ITEM, " ".join(texts), self._depth, links=links))
        elif self._preformatted:
            self.blocks += [Block(Kind.PARAGRAPH, text) for text in texts]
        else:
            if lines[0][1] and _reads_as_heading(*texts[:2]):
                self.blocks.append(Block(Kind.HEADING, heading_text(texts.pop(0)), _BOLD_HEADING_LEVEL))
            if texts:
                self.blocks.append(Block(Kind.PARAGRAPH, " ".join(texts), links=links))

    def _end_cell(self) -> None:
        if self._in_cell:
            self._cells.append(one_line(self._take_text()))
            self._in_cell = False

    def _end_row(self) -> None:
        self._end_cell()
        cells, self._cells = self._cells, []
        if not cells:
            return
        # Headers repeat on every row, so their length is bounded.
        if self._all_headers and not self._has_rows and max(map(len, cells)) <= MAX_HEADER_CHARACTERS:
            self._keep_unused_headers()
            self._headers = cells
        else:
            self.blocks.append(table_row(self._headers, cells, self._links))
            self._has_rows = True
        self._links = []

    def _keep_unused_headers(self) -> None:
        if self._headers and not self._has_rows:
            self.blocks.append(table_row([], self._headers))

    def end_table(self) -> None:
        self._end_row()
        self._keep_unused_headers()
        self.end_block()
        self._headers, self._has_rows = [], False


def _reads_as_heading(line: str, following: str = "") -> bool:
    """A bold sentence is emphasis, and so are bold words that a wrapped sentence carries on from."""
    is_sentence = line.endswith((".", "!")) and len(line.split()) > 4
    return len(line) <= MAX_BOLD_HEADING_CHARACTERS and not is_sentence and not following[:1].islower()

"""A document's chunks laid out again as headings, paragraphs, lists and tables, with a quote marked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from policies.models import Chunk
from policies.passages import clause_numbers

BULLET, BETWEEN_CELLS, AFTER_HEADER = "- ", " | ", ": "
LINK_SCHEMES = ("https://", "http://", "mailto:")


@dataclass
class Block:
    """A paragraph, list or table. Each row holds one text, or in a table one for each header."""

    kind: str
    headers: list[str] = field(default_factory=list)
    rows: list[list[SafeString]] = field(default_factory=list)


@dataclass
class Passage:
    headings: list[tuple[int, str]]
    blocks: list[Block]
    is_cited: bool
    links: list[tuple[str, str]]
    # Of the quote, where there is one.
    page: int | None
    is_recognised: bool


def lay_out(title: str, chunks: Iterable[Chunk], cited_pk: int | None, quote: range) -> Iterator[Passage]:
    """Each passage carries only the headings that begin at it, with their HTML level."""
    above: list[str] = []
    for chunk in chunks:
        path = clause_numbers.numbered(chunk.headings, chunk.heading_numbers)[chunk.headings[:1] == [title] :]
        begun = [(min(i + 2, 6), heading) for i, heading in enumerate(path) if path[: i + 1] != above[: i + 1]]
        is_cited = chunk.pk == cited_pk
        marked = quote if is_cited else range(0)
        links = [(text or url, url) for text, url in chunk.links if url.lower().startswith(LINK_SCHEMES)]
        yield Passage(
            begun,
            blocks(chunk.text, marked, chunk.line_numbers),
            is_cited,
            links,
            chunk.page_at(marked.start),
            chunk.is_recognised,
        )
        above = path


def blocks(text: str, quote: range, numbers: Sequence[str] = ()) -> list[Block]:
    """`quote` holds the offsets in `text` to mark."""
    result: list[Block] = []
    start = 0
    previous = ""
    for line, number in zip_longest(text.split("\n"), numbers, fillvalue=""):
        kind, headers, spans = _read(line, start)
        start += len(line) + 1
        if not line.strip():
            continue
        row = [_marked(text, span, quote) for span in spans]
        if kind != "table" and number not in ("", previous):
            # A numbered line needs no bullet.
            kind, row = "paragraph", [format_html("<strong>{}</strong> {}", number + "." * number.isdigit(), row[0])]
        previous = number
        above = result[-1].headers if result else []
        if headers and len(set(headers)) == len(headers) and set(headers) < set(above):
            # A stored row leaves out its empty cells.
            cells = dict(zip(headers, row, strict=True))
            headers, row = above, [cells.pop(header, SafeString()) for header in above]
        if kind == "paragraph" or not result or (result[-1].kind, above) != (kind, headers):
            result.append(Block(kind, headers))
        result[-1].rows.append(row)
    return result


def _read(line: str, start: int) -> tuple[str, list[str], list[range]]:
    """A line's kind, its table headers, and where its texts stand in the chunk."""
    if line.startswith(BULLET):
        return "list", [], [range(start + len(BULLET), start + len(line))]
    cells = line.split(BETWEEN_CELLS)
    if len(cells) == 1:
        return "paragraph", [], [range(start, start + len(line))]
    headers, spans = [], []
    for cell in cells:
        header, separator, value = cell.partition(AFTER_HEADER)
        headers.append(header if separator else "")
        end = start + len(cell)
        spans.append(range(end - len(value) if separator else start, end))
        start = end + len(BETWEEN_CELLS)
    return "table", headers, spans


def _marked(text: str, span: range, quote: range) -> SafeString:
    first, last = max(span.start, quote.start), min(span.stop, quote.stop)
    if first >= last:
        return escape(text[span.start : span.stop])
    return format_html("{}<mark>{}</mark>{}", text[span.start : first], text[first:last], text[last : span.stop])

"""An answer's Markdown as blocks, read by the same parser as on the web page."""

from collections.abc import Iterator
from dataclasses import replace

from markdown_it.tree import SyntaxTreeNode

from agents.channels.messaging.reply import Paragraph, Span, Table
from agents.display import rendering
from agents.models import Run
from hrassist.system.mail.outbox import absolute

PLAIN = Span("")


def blocks(text: str, run: Run) -> list[Paragraph | Table]:
    found: list[Paragraph | Table] = []
    for node in SyntaxTreeNode(rendering.parse(text, run)).children:
        if node.type == "table":
            rows = (row.children for part in node.children for row in part.children)
            found.append(Table([["".join(span.text for span in _spans(cell)) for cell in row] for row in rows]))
        elif spans := [span for span in _spans(node) if span.text]:
            found.append(Paragraph(spans, "quote" if node.type == "blockquote" else "plain"))
    return found


def _spans(node: SyntaxTreeNode, style: Span = PLAIN) -> Iterator[Span]:
    match node.type:
        case "strong" | "heading":
            style = replace(style, is_bold=True)
        case "em":
            style = replace(style, is_italic=True)
        case "link":
            url = str(node.attrs["href"])
            style = replace(style, url=absolute(url) if url.startswith("/") else url)
        case "html_inline":
            yield Span(f"[{node.meta['number']}]", url=absolute(node.meta["url"]))
        case "softbreak" | "hardbreak":
            yield Span("\n")
        case "text" | "code_inline" | "fence":
            yield replace(style, text=node.content, is_code=node.type != "text")
    for position, child in enumerate(node.children):
        if position and child.block:
            yield Span(" | " if node.type == "tr" else "\n")
        if child.type == "list_item":
            yield Span(f"{int(node.attrs.get('start', 1)) + position}. " if node.type == "ordered_list" else "• ")
        yield from _spans(child, style)

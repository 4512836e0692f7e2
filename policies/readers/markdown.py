"""Markdown, read by way of HTML so that its own markup and embedded HTML mean the same."""

import re
from html import escape

from markdown_it import MarkdownIt

from hrassist.errors import Refusal
from hrassist.files.text_files import decode
from policies.readers.blocks import Block
from policies.readers.html import as_shown
from policies.readers.markup import KNOWN_TAGS, blocks_from_html
from policies.readers.notes import raised
from policies.readers.static_sites import drop_template_tags, split_front_matter

# A list takes two levels for each depth.
MAX_NESTING = 40

_TAG = re.compile(r"</?([A-Za-z][\w-]*)(?:[\s/][^<>]*)?>|<")
_SPACE_AFTER_MARK = re.compile(r"^([ \t]{0,40}(?:#{1,6}|[-*+>]|\d{1,3}[.)]))[\xa0\u2000-\u200a\u202f\u3000]", re.M)
_FOOTNOTE = re.compile(r"^\[\^(\d{1,3})\]:|\[\^(\d{1,3})\]", re.M)
_STYLED = re.compile(r"<[^<>]*\s(?:style|hidden)\b", re.I)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)|<!doctype[^<>]*>", re.DOTALL | re.I)


def read(data: bytes, filename: str) -> list[Block]:
    title, source = split_front_matter(decode(data, filename))
    source = drop_template_tags(source, title[0].text if title else "")
    # Text pasted from a word processor has no-break spaces, after which a mark would not count.
    source = _SPACE_AFTER_MARK.sub(r"\1 ", source)
    source = _FOOTNOTE.sub(lambda mark: ("\n" if mark[1] else "") + raised(mark[1] or mark[2]), source)
    # The parser silently drops whatever lies past its own limit, so ours comes first.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 2}).enable(["table", "strikethrough"])
    tokens = parser.parse(source)
    for token in tokens:
        if token.level > MAX_NESTING:
            raise Refusal(f"{filename} nests lists or quotations more than {MAX_NESTING // 2} deep.")
        for part in (token, *(token.children or ())):
            if part.type in ("html_block", "html_inline"):
                part.content = _TAG.sub(_keep_known_tag, _HIDDEN.sub("", part.content))
    page = parser.renderer.render(tokens, parser.options, {})
    return title + blocks_from_html(as_shown(page, filename) if _STYLED.search(page) else page, filename)


def _keep_known_tag(match: re.Match[str]) -> str:
    """A placeholder such as <your name> is text."""
    return match[0] if (match[1] or "").lower() in KNOWN_TAGS else escape(match[0])

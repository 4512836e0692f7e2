"""Markdown, read by way of HTML so that its own markup and embedded HTML mean the same."""

import re
from html import escape

from markdown_it import MarkdownIt

from hrassist.errors import Refusal
from hrassist.files.text_files import decode
from policies.readers.blocks import Block
from policies.readers.markup import KNOWN_TAGS, blocks_from_html
from policies.readers.static_sites import drop_template_tags, split_front_matter

# A list takes two levels for each depth.
MAX_NESTING = 40

_TAG = re.compile(r"</?([A-Za-z][\w-]*)(?:[\s/][^<>]*)?>|<")
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1\s*>|\Z)|<!doctype[^<>]*>", re.DOTALL | re.I)


def read(data: bytes, filename: str) -> list[Block]:
    title, source = split_front_matter(decode(data, filename))
    source = drop_template_tags(source, title[0].text if title else "")
    # The parser silently drops whatever lies past its own limit, so ours comes first.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 2}).enable(["table", "strikethrough"])
    tokens = parser.parse(source)
    for token in tokens:
        if token.level > MAX_NESTING:
            raise Refusal(f"{filename} nests lists or quotations more than {MAX_NESTING // 2} deep.")
        for part in (token, *(token.children or ())):
            if part.type in ("html_block", "html_inline"):
                part.content = _TAG.sub(_keep_known_tag, _HIDDEN.sub("", part.content))
    return title + blocks_from_html(parser.renderer.render(tokens, parser.options, {}), filename)


def _keep_known_tag(match: re.Match[str]) -> str:
    """A placeholder such as <your name> is text."""
    return match[0] if (match[1] or "").lower() in KNOWN_TAGS else escape(match[0])

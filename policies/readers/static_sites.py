"""Front matter and template tags, which a static-site generator would have removed."""

import re

from policies.readers.blocks import Block, Kind, one_line

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?:#.*\n|\n){0,20}[\w-]+ ?[:=].*\n(?:.*\n){0,200}?(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
)
_TITLE = re.compile(r"^title ?[:=](.*(?:\n[ \t]+\S.*)*)", re.MULTILINE | re.IGNORECASE)
_COMMENT = re.compile(r"\{%-? *comment *-?%\}.*?(?:\{%-? *endcomment *-?%\}|\Z)", re.DOTALL)
_LINK_TARGET = re.compile(r"(?<=\]\()(?:\{\{[^{}\n]*\}\}|\{%[^{}\n]*%\})")
_TAG = re.compile(
    r"\{%[^{}]*%\}|\{\{[<%][^{}]*[>%]\}\}|\{:[^{}\n]*\}|\{ ?#[\w-]+ ?\}"
    r"|^[*-] .*\n\{:toc\}|^\[\[?_?toc_?\]\]?$|^(?::::+|!!!) ?[\w-]*",
    re.MULTILINE | re.IGNORECASE,
)
_VARIABLE = re.compile(r"\{\{([^{}\n]*)\}\}")


def split_front_matter(source: str) -> tuple[list[Block], str]:
    """The declared title, as a heading above every other, and the rest of the text."""
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    front_matter = _FRONT_MATTER.match(source)
    if not front_matter:
        return [], source
    declared = _TITLE.search(front_matter[0])
    title = one_line(declared[1]).lstrip(">|- ") if declared else ""
    if title[:1] in ("'", '"'):
        title = title[1:].rsplit(title[0], 1)[0]
    return [Block(Kind.HEADING, title, 0)] if title else [], source[front_matter.end() :]


def drop_template_tags(source: str, title: str) -> str:
    def fill(variable: re.Match[str]) -> str:
        """A value that is not known leaves its name, so that the sentence shows a gap instead of changing its sense."""
        name = variable[1].split("|")[0].strip()
        return title[:300] if title and name in ("page.title", "title") else f"\\[{name}\\]"

    return _VARIABLE.sub(fill, _TAG.sub("", _LINK_TARGET.sub("", _COMMENT.sub("", source))))

"""Writing Markdown in which names, cells and quoted clauses stay plain text."""

import re
from collections.abc import Iterable, Sequence

# An underscore inside a word is not emphasis, and is common in email addresses.
SPECIAL = re.compile(r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>]")


def escape(text: str) -> str:
    return SPECIAL.sub(lambda match: "\\" + match[0], " ".join(text.split()))


def link(text: str, url: str) -> str:
    """A Markdown link. It can be clicked only if `url` is also in the result's `links`."""
    destination = re.sub(r"[\\()\[\]<>|]|&(?=#?\w+;)", lambda match: "\\" + match[0], url)
    return f"[{escape(text)}](<{destination}>)" if " " in url else f"[{escape(text)}]({destination})"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(map(escape, row)) for row in (header, *rows)]
    lines.insert(1, " | ".join("---" for _ in header))
    return "\n".join(f"| {line} |" for line in lines)


def join(items: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)

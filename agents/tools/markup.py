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


def tables_in(lines: Iterable[str]) -> list[list[list[str]]]:
    """The tables among a passage's lines, each with its header first. A stored row reads "Item: Hotel | Cap: £175"."""
    tables: list[list[list[str]]] = []
    is_adjacent = False
    for line in lines:
        if " | " not in line:
            is_adjacent = False
            continue
        pairs = [cell.split(": ", 1) if ": " in cell else ["", cell] for cell in line.split(" | ")]
        header, cells = [name for name, _ in pairs], [cell for _, cell in pairs]
        above = tables[-1][0] if is_adjacent else []
        if len(set(header)) == len(header) and len(set(above)) == len(above) and above:
            # A stored row leaves out its empty cells.
            if set(header) < set(above):
                header, cells = above, [dict(pairs).get(name, "") for name in above]
            elif set(above) < set(header):
                earlier = [dict(zip(above, row, strict=True)) for row in tables[-1][1:]]
                tables[-1], above = [header, *([row.get(name, "") for name in header] for row in earlier)], header
        if header != above:
            tables.append([header])
        tables[-1].append(cells)
        is_adjacent = True
    return tables


def quoted_rows(lines: Iterable[str]) -> str:
    return "\n\n".join(table(header, rows) for header, *rows in tables_in(lines))


def cited(text: str, number: int) -> str:
    """With its source's mark, which on a table's last line would be dropped as a cell too many."""
    return f"{text}\n\n[{number}]" if text.endswith(" |") else f"{text} [{number}]"


def join(items: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)

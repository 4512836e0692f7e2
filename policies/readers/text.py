"""Plain text: finds tables and underlines and undoes hard wrapping, then leaves the outline to `outline`."""

import re
from itertools import groupby, pairwise

from hrassist.files.text_files import decode
from policies.readers.blocks import Block, one_line, table_row
from policies.readers.numbering import split_number
from policies.readers.outline import BULLET, MAX_HEADING_CHARACTERS, Line, could_be_heading, infer_outline
from policies.readers.static_sites import split_front_matter

WRAP_WIDTHS = range(40, 133)
MAX_INDENT = 40

_RULE = re.compile(r"[-=_~*#+|: ]{3,}")
_COLUMN_GAP = re.compile(r"\s{3,}")


def read(data: bytes, filename: str) -> list[Block]:
    title, source = split_front_matter(decode(data, filename))
    raw = source.splitlines()
    return title + infer_outline(_unwrap([line.rstrip() for line in raw], _table_rows(raw)))


def _cells(line: str) -> list[str]:
    text = line.strip()
    if "|" in text:
        return [one_line(cell) for cell in text.removeprefix("|").removesuffix("|").split("|")]
    if BULLET.match(text) or split_number(one_line(text))[0]:
        return []
    if "\t" in text:
        return [one_line(cell) for cell in line.lstrip().split("\t")]
    return [one_line(cell) for cell in _COLUMN_GAP.split(text)]


def _table_rows(raw: list[str]) -> dict[int, Block | None]:
    """Rows by line number, None for a header. A table is a run of lines with the same number of columns."""
    rows: dict[int, Block | None] = {}
    lines = ((index, _cells(line)) for index, line in enumerate(raw) if not _RULE.fullmatch(line))
    for width, group in groupby(lines, key=lambda line: len(line[1])):
        if width < 2 or len(run := list(group)) < 2:
            continue
        first, headers = run[0]
        if _RULE.fullmatch(raw[first + 1]) or not any(map(str.isdigit, "".join(headers))):
            rows[first], run = None, run[1:]
        else:
            headers = []
        rows.update((index, table_row(headers, cells)) for index, cells in run)
    return rows


def _wrap_width(raw: list[str]) -> int | None:
    """Where the text was wrapped, judging by the lines that break off in mid-sentence."""
    widths = sorted(
        len(line)
        for line, following in pairwise(raw)
        if len(line) in WRAP_WIDTHS and following.lstrip()[:1].islower() and not split_number(following.lstrip())[0]
    )
    return widths[len(widths) * 3 // 4] if widths else None


def _continues(previous: str, text: str, width: int | None) -> bool:
    if BULLET.match(text):
        return False
    is_full = width is not None and len(previous) in WRAP_WIDTHS and len(previous) + len(text.split()[0]) >= width
    is_unfinished = not previous.endswith((".", "?", "!", ":", ";"))
    if numbers := split_number(text)[0]:
        # A sentence can end on a figure that happens to open a line: "... by January\n31. After that".
        return is_full and previous[-1].isalpha() and all(n.scheme == "1" and n.value > 12 for n in numbers)
    if text[0].islower():
        return is_full or is_unfinished
    return is_full and not previous.isupper() and (is_unfinished or not could_be_heading(text))


def _unwrap(raw: list[str], rows: dict[int, Block | None]) -> list[Line]:
    width = _wrap_width(raw)
    lines: list[tuple[Line, list[str]]] = []
    previous, after_gap = "", True
    for index, original in enumerate(raw):
        text = one_line(original)
        if index in rows:
            if row := rows[index]:
                lines.append((Line("", row=row), [row.text]))
            previous, after_gap = "", False
        elif not text or _RULE.fullmatch(text):
            if text and previous and len(lines[-1][1]) == 1 and _can_be_underlined(previous):
                lines[-1][0].underline = text[0]
            previous, after_gap = "", True
        elif previous and _continues(previous, text, width):
            lines[-1][1].append(text)
            previous = original
        else:
            indent = min(len(original) - len(original.lstrip()), MAX_INDENT)
            lines.append((Line("", indent, after_gap), [text]))
            previous, after_gap = original, False
    for line, parts in lines:
        line.text = "".join(
            part if part[-1:] == "-" and part[-2:-1].isalpha() else part + " " for part in parts
        ).strip()
    return [line for line, _ in lines if line.text]


def _can_be_underlined(line: str) -> bool:
    return len(line.strip()) <= MAX_HEADING_CHARACTERS and not line.endswith(".")

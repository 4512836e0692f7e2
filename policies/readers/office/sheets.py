"""A sheet is one grid, but its reader sees titles, notes and several tables, with empty rows between them."""

import re
from itertools import groupby

import anydoc

from hrassist.errors import Refusal
from hrassist.files.tables.table import MAX_HEADER_CHARACTERS
from hrassist.intake.employees import leave_headers, vocabulary
from policies.readers.blocks import NotAPolicy
from policies.readers.office.rendering import Renderer
from policies.readers.outline import could_be_heading

MAX_CELLS = 200_000

_TAG = re.compile("<[^>]*>")
_UNNAMED = re.compile(r"(?:sheet|tabelle|feuil|hoja|blad|foglio|planilha) ?\d+", re.IGNORECASE)
_WHO = {"employee_id", "name", "first_name", "last_name"}
_PRIVATE = {"employee_id", "pay", "grade", "hire_date", "leaving_date", "status"}


def as_html(document: anydoc.Document, renderer: Renderer, filename: str) -> str:
    parts = []
    for block in document.blocks:
        if block.table:
            parts.append(_sheet(block.table.grid, renderer, filename))
        elif not _UNNAMED.fullmatch(_plain(html := renderer.blocks([block]))):
            parts.append(html)
    return "".join(parts)


def _plain(html: str) -> str:
    return _TAG.sub("", html).strip()


def _sheet(grid: list[list[anydoc.CellSlot]], renderer: Renderer, filename: str) -> str:
    if sum(map(len, grid)) > MAX_CELLS:
        raise Refusal(f"{filename} has a sheet with more than the limit of {MAX_CELLS:,} cells.")
    rows: list[list[str]] = []
    for slots in grid:
        rows.append([])
        for slot in slots:
            if slot.cell:
                rows[-1].append(renderer.blocks(slot.cell.blocks))
            else:
                rows[-1].append(rows[slot.origin_row or 0][slot.origin_col or 0])
    parts = []
    for filled, group in groupby(rows, key=lambda row: any(map(_plain, row))):
        if filled:
            parts.append(_section(list(group), filename))
    return "".join(parts)


def _section(rows: list[list[str]], filename: str) -> str:
    html = ""
    while rows and len(texts := {cell for cell in rows[0] if _plain(cell)}) == 1:
        line, rows = texts.pop(), rows[1:]
        html += f"<h3>{_plain(line)}</h3>" if could_be_heading(_plain(line)) and not html else line
    if any(map(_heads_records, rows[:3])):
        raise NotAPolicy(f"{filename} looks like records of people, which every reader of it would see.")
    used = sorted({column for row in rows for column, cell in enumerate(row) if _plain(cell)})
    lines = []
    for row in rows:
        cells = [row[column] if column < len(row) else "" for column in used]
        # A merged cell is the same object in each place that it covers.
        spans = [list(same) for _, same in groupby(enumerate(cells), lambda at: id(at[1]) if at[1] else -at[0])]
        lines.append("".join(f'<td colspan="{len(span)}">{span[0][1]}</td>' for span in spans))
    return f"{html}<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _heads_records(row: list[str]) -> bool:
    """An export of staff may lie in a folder of policies. A list of contacts has nothing private beside its names."""
    headers = [text for text in map(_plain, row) if 0 < len(text) <= MAX_HEADER_CHARACTERS]
    fields = {found[0] for header in headers if (found := vocabulary.match(header))}
    has_balance = any(map(leave_headers.parse, headers))
    return any(has_balance or (fields - {who}) & _PRIVATE for who in fields & _WHO)

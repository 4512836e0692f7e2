"""Shows the rows that an answer quotes within the whole of their table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.template.loader import render_to_string
from markdown_it.token import Token

from agents.tools.markup import tables_in


def with_whole_tables(tokens: Sequence[Token], citations: Iterable[Mapping[str, Any]]) -> list[Token]:
    sources = [table for item in citations for table in tables_in(str(item.get("passage", "")).split("\n"))]
    result: list[Token] = []
    start = 0
    for token in tokens:
        start = len(result) if token.type == "table_open" else start
        result.append(token)
        if token.type == "table_close" and (html := _whole(_cells(result[start:]), sources)):
            result[start:] = [Token("html_block", "", 0, content=html, block=True)]
    return result


def _cells(tokens: Sequence[Token]) -> list[list[str]]:
    rows: list[list[str]] = []
    for token in tokens:
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append("".join(child.content for child in token.children or ()))
    return rows


def _whole(quoted: list[list[str]], sources: list[list[list[str]]]) -> str:
    asked = [_filled(quoted[0], row) for row in quoted[1:]]
    for header, *rows in sources:
        filled = [_filled(header, row) for row in rows]
        if len(rows) > len(asked) > 0 and all(row in filled for row in asked):
            marked = [{"cells": row, "is_asked": cells in asked} for row, cells in zip(rows, filled, strict=True)]
            return render_to_string("chat/quoted_table.html", {"header": header, "rows": marked})
    return ""


def _filled(header: list[str], row: list[str]) -> set[tuple[str, str]]:
    """A quoted row lacks the columns in which it is empty."""
    return {(" ".join(name.split()), " ".join(cell.split())) for name, cell in zip(header, row, strict=False) if cell}

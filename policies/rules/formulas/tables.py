"""A table's columns of figures, where its rows are headed by something that a record holds."""

import re
from dataclasses import dataclass

from hrassist.text import sentences
from policies.rules import lookups
from policies.rules.formulas import terms
from policies.rules.formulas.sheet import Sheet
from policies.rules.formulas.terms import Term
from policies.rules.variables import Variable


@dataclass(frozen=True)
class Column:
    header: str
    term: Term
    # The table's rows, as they stand in the passage.
    text: str

    @property
    def name(self) -> str:
        return re.sub(r"\s*\(.*?\)|\s*%", "", self.header).lower()


def columns_in(passage: str) -> list[Column]:
    tables: dict[tuple[str, ...], list[tuple[str, dict[str, str]]]] = {}
    for line in filter(sentences.is_table_row, passage.split("\n")):
        cells = {header: cell for header, _, cell in (part.partition(": ") for part in line.split(" | "))}
        tables.setdefault(tuple(cells), []).append((line, cells))
    found = []
    for (key, *headers), rows in tables.items():
        if len(rows) < 2 or lookups.field_headed(key) is None:
            continue
        text = "\n".join(line for line, _ in rows)
        for header in headers:
            if term := _column(key, header, rows):
                found.append(Column(header, term, text if text in passage else rows[0][0]))
    return found


def _column(key: str, header: str, rows: list[tuple[str, dict[str, str]]]) -> Term | None:
    values, kinds = [], set()
    for line, cells in rows:
        if (cell := _cell(cells[header], header)) is None:
            continue  # "By agreement": whoever is in this row gets no figure.
        values.append((cells[key], cell[0], line))
        kinds.add(cell[1:])
    if len(kinds) != 1 or len(values) < 2:
        return None
    unit, currency = kinds.pop()
    variable = Variable(source="table", label=header.lower(), unit=unit, currency=currency, named_in=[key], rows=values)
    name = re.sub(r"[^a-z]+", "_", header.lower()).strip("_")
    return terms.named(name if "_" in name else f"{name}_figure", variable)


def _cell(text: str, header: str) -> tuple[str, str, str] | None:
    """A table cell's value, unit and currency."""
    sheet = Sheet(text)
    found = sheet.find(r"^ ?([NPCQ].)(?: (?:a|per) year)? ?$")
    if not found:
        return None
    term = found[0]
    if sheet.tokens()[0][0] == "P":
        return terms.literal(term.value * 100), "percent", ""
    named = re.search(r"\b(?:hours|days|weeks|months)\b", header.lower())
    unit = term.unit or (named[0] if named else "")
    currency = next((item.currency for item in term.variables.values()), "")
    return (terms.literal(term.value), unit, currency) if unit in ("money", *lookups.SPANS) else None

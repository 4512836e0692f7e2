"""Cleaning, checking and quoting a cell, whatever its column."""

import re
import unicodedata

# What databases and spreadsheets print for nothing. "NA" and "None" can be a region or a choice, so they stay text.
_NO_TEXT = {"", "-", "--", "–", "—", "NULL", "null", "N/A", "n/a", "#N/A", "\\N", "NaN"}
_NO_VALUE = {marker.lower() for marker in _NO_TEXT} | {"na", "n.a.", "none", "nil", "nat", "tbd", "tbc"}
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\ufeff\u200b\u200e\u200f\u202a-\u202e\u2060\x01-\x08\x0e-\x1f\x7f]")
_GUARDED = re.compile(r"'+[=+\-@\d]")
_RISKY = re.compile(r"'*[=+\-@\t\r\n]|'+\d")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


class BadValue(ValueError):
    """A cell that cannot be read. The message goes after the cell's text: "is not a date"."""


def visible(text: str) -> str:
    """With composed accents and plain spaces, and without characters that do not show."""
    return _INVISIBLE.sub("", unicodedata.normalize("NFC", text).replace("\xa0", " "))


def has_text(cell: str) -> bool:
    return cell not in _NO_TEXT


def has_value(cell: str) -> bool:
    """False for an empty cell or a placeholder for one. For columns of numbers, dates and references."""
    return cell.lower() not in _NO_VALUE


def guard(text: str) -> str:
    """Text that a spreadsheet shows instead of running. `unguard` reverses it."""
    return f"'{text}" if _RISKY.match(text) else text


def unguard(cell: str) -> str:
    """Remove what marks a cell as text for a spreadsheet: '007 or ="007"."""
    if _GUARDED.match(cell):
        return cell[1:]
    formula = _TEXT_FORMULA.fullmatch(cell)
    return formula[1].strip() if formula else cell


def quoted(cell: str) -> str:
    """A cell for a message: short, on one line, and without characters that a terminal would obey."""
    shown = "".join(character if character.isprintable() else " " for character in cell[:60])
    return f'"{shown}…"' if len(cell) > 60 else f'"{shown}"'

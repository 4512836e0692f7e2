"""Outline numbers: "IV.", "B)", "(c)", "3.", "2.4.1", "Section 5:"."""

import re
from typing import NamedTuple

_MARKER = re.compile(
    r"(?:(?P<word>(?i:article|chapter|part|section)|§) ?(?P<named>\d{1,3}(?:\.\d{1,3}){0,5}|[IVX]{1,6}|[A-Z])"
    r"(?:[.:]| [-–—])?"
    r"|(?P<dotted>\d{1,3}(?:\.\d{1,3}){1,5})\.?"
    r"|(?P<open>\()?(?P<plain>\d{1,3}|[A-Za-z]|[IVX]{2,6}|[ivx]{2,6})(?P<close>[.)]))\s+(?=\S)"
)
_TENS, _UNITS = ("", "X", "XX", "XXX"), ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN = {ten + unit: 10 * t + u for t, ten in enumerate(_TENS) for u, unit in enumerate(_UNITS) if t or u}


class Number(NamedTuple):
    scheme: str
    value: int


def split_number(line: str) -> tuple[tuple[Number, ...], str]:
    """Every reading of the number that opens the line ("I." has two), and the rest of the line."""
    match = _MARKER.match(line)
    if not match:
        return (), line
    rest = line[match.end() :]
    # "1.5 days a month" and "Section 4 applies" open with a figure or a reference, not an outline number.
    if not match["plain"] and rest[0].islower():
        return (), line
    symbol = match["named"] or match["dotted"] or match["plain"]
    frame = (match["word"] or "").lower() + (match["open"] or "") + (")" if match["close"] == ")" else "")
    if symbol[0].isdigit():
        parts = symbol.removesuffix(".0").split(".")
        return (Number(f"{frame}{len(parts)}", int(parts[-1])),), rest
    numbers = []
    if symbol.upper() in _ROMAN:
        numbers.append(Number(frame + ("I" if symbol.isupper() else "i"), _ROMAN[symbol.upper()]))
    if len(symbol) == 1:
        numbers.append(Number(frame + ("A" if symbol.isupper() else "a"), ord(symbol.upper()) - ord("A") + 1))
    return (tuple(numbers), rest) if numbers else ((), line)


def heading_text(line: str) -> str:
    return split_number(line)[1].rstrip(": ")

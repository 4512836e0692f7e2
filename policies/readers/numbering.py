"""Outline numbers: "IV.", "B)", "(c)", "3.", "2.4.1", "2-10.", "8A.", "Section 5:"."""

import re
from typing import NamedTuple

from policies.readers.blocks import Block, Kind, Link

_MARKER = re.compile(
    r"(?:(?P<word>(?i:article|chapter|part|section)|§) ?(?P<named>\d{1,3}(?:\.\d{1,3}){0,5}|[IVX]{1,6}|[A-Z])"
    r"(?:[.:]| [-–—]{1,2})?"
    r"|(?P<dotted>\d{1,3}(?:\.\d{1,3}){1,5}|\d{1,2}-\d{1,2}(?=\.))\.?"
    r"|(?P<lettered>\d{1,2}[A-Z])\."
    r"|(?P<open>\()?(?P<plain>\d{1,3}|[A-Za-z]|[IVX]{2,6}|[ivx]{2,6})(?P<close>[.)]))"
    r"(?:\s+(?=\S)|(?<=\d\.)(?=[A-Z][a-z]))"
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
    if lettered := match["lettered"]:
        return (Number("1A", ord(lettered[-1]) - ord("A") + 1),), rest
    symbol = match["named"] or match["dotted"] or match["plain"]
    frame = (match["word"] or "").lower() + (match["open"] or "") + (")" if match["close"] == ")" else "")
    if symbol[0].isdigit():
        parts = re.split("[.-]", symbol.removesuffix(".0"))
        return (Number(f"{frame}{len(parts)}", int(parts[-1])),), rest
    numbers = []
    if symbol.upper() in _ROMAN:
        numbers.append(Number(frame + ("I" if symbol.isupper() else "i"), _ROMAN[symbol.upper()]))
    if len(symbol) == 1:
        numbers.append(Number(frame + ("A" if symbol.isupper() else "a"), ord(symbol.upper()) - ord("A") + 1))
    return (tuple(numbers), rest) if numbers else ((), line)


def label_and_text(line: str) -> tuple[str, str]:
    """The number that opens the line, as it is written, and the rest."""
    rest = split_number(line)[1]
    return line[: len(line) - len(rest)].rstrip(" :-–—"), rest


def heading_text(line: str) -> str:
    return split_number(line)[1].rstrip(": ")


def heading(line: str, level: int, links: tuple[Link, ...] = ()) -> Block:
    return Block(Kind.HEADING, heading_text(line), level, links=links, number=label_and_text(line)[0])


def parts_of(label: str) -> tuple[str, ...]:
    """("2", "1", "a") from "Clause 2.1(a)". "2.0" is 2."""
    parts = [part.lstrip("0") or "0" for part in re.findall(r"[0-9]+|\b[ivx]+\b|(?<![a-z])[a-z]\b", label.lower())]
    return tuple(parts[:1] if parts[1:] == ["0"] else parts)


def roman(number: int) -> str:
    return _TENS[number // 10] + _UNITS[number % 10] if 0 < number < 40 else str(number)


def letters(number: int) -> str:
    """A to Z, then AA to ZZ."""
    return chr(ord("A") + (number - 1) % 26) * ((number + 25) // 26) if 0 < number <= 78 else str(number)

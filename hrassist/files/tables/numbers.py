"""Exact decimals from cells such as "1,234.50", "4.250,75 €" and "(12.00)"."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from hrassist.files.tables.cells import BadValue

_MAX_CHARACTERS = 60
_PLAIN = {mark: re.compile(rf"-?[0-9]{{1,30}}(?:[{mark}][0-9]{{1,20}})?") for mark in ".,"}
_SCIENTIFIC = re.compile(r"-?[0-9](?:[.,][0-9]+)?[eE][+-]?[0-9]{1,2}")
_PARTS = re.compile(r"(?P<before>\D*?)(?P<digits>(?:(?<![^\W\d])[.,])?[0-9](?:[0-9.,'’\s]*[0-9])?)(?P<after>\D*)")
_FULL_WIDTH = re.compile("[０-９]")
_SPACING = re.compile(r"['’\s]")
_TWO_WAYS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
# Groups of three, or of two above the thousands as in India.
_GROUPED = re.compile(r"[0-9]*|[1-9][0-9]{0,2}(?:(?:_[0-9]{3})+|(?:_[0-9]{2})+_[0-9]{3})")


class Number(NamedTuple):
    value: Decimal
    label: str  # what stood beside the digits: a currency, a unit or nothing


def _narrowed(cell: str) -> str:
    """Full-width digits as ordinary ones."""
    return cell if cell.isascii() or not _FULL_WIDTH.search(cell) else unicodedata.normalize("NFKC", cell)


@lru_cache(maxsize=4096)
def mark_clue(cell: str) -> str:
    """The decimal mark that the cell proves, "?." or "?," if that mark could also group thousands, or nothing."""
    cell = _narrowed(cell)
    if ("." not in cell and "," not in cell) or len(cell) > _MAX_CHARACTERS:
        return ""
    if not (parts := _PARTS.fullmatch(cell)):
        return ""
    digits = parts["digits"]
    if two_ways := _TWO_WAYS.fullmatch(digits):
        return f"?{two_ways[1]}"
    last = max(digits.rfind("."), digits.rfind(","))
    if last < 0:
        return ""
    mark = digits[last]
    return mark if digits.count(mark) == 1 else {".": ",", ",": "."}[mark]


@lru_cache(maxsize=4096)
def parse(cell: str, mark: str) -> Number:
    cell = _narrowed(cell)
    if _PLAIN[mark].fullmatch(cell):
        return Number(Decimal(cell.replace(",", ".")), "")
    if len(cell) > _MAX_CHARACTERS or cell.startswith("#"):
        raise BadValue("is not a number")
    if _SCIENTIFIC.fullmatch(cell):
        return Number(Decimal(cell.replace(",", ".")), "")
    if not (parts := _PARTS.fullmatch(cell)):
        raise BadValue("is not a number")
    whole, _, fraction = parts["digits"].partition(mark)
    whole = _SPACING.sub("_", whole).replace("," if mark == "." else ".", "_")
    if not _GROUPED.fullmatch(whole) or (fraction and not fraction.isdigit()):
        raise BadValue("is not a number")
    value = Decimal(f"{whole.replace('_', '') or 0}.{fraction}")
    # "1.200,-" is a whole amount, while a bare trailing minus is how SAP writes a negative one.
    after = re.sub(r"^[.,][-–]{1,2}", "", parts["after"])
    around = f"{parts['before']} {after}"
    if not around.isspace():
        around, signs = re.subn(r"[-−–]|^\s*\(|(?<=[^\w\s])\((?= )", " ", around)
        if signs > 1:
            raise BadValue("is not a number")
        value = -value if signs else value
    return Number(value, " ".join(around.replace("+", " ").replace(")", " " if value <= 0 else ")").split()))


def fitted(value: Decimal, max_digits: int, places: int) -> Decimal:
    """The value as a database column of that size holds it. Extra places, as floats leave behind, are rounded."""
    if value.adjusted() < max_digits - places:
        value = value.quantize(Decimal(1).scaleb(-places), "ROUND_HALF_UP")
    if value.adjusted() >= max_digits - places:
        raise BadValue("is too large")
    return value


def plain(value: Decimal) -> str:
    """No exponent, no grouping and no trailing zeros."""
    text = f"{value:f}"
    return "0" if not value else text.rstrip("0").rstrip(".") if "." in text else text


def unmistakable(value: Decimal) -> str:
    """`plain`, with a fourth decimal where three could be read as thousands."""
    text = plain(value)
    return f"{text}0" if mark_clue(text) == "?." else text

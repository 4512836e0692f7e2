"""A workbook's typed cell as text that can be read in only one way."""

import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from hrassist.files.tables import currencies, numbers
from hrassist.files.tables.cells import unguard, visible

_EXACT_DIGITS = 15  # a spreadsheet keeps no more
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(.)')
_ESCAPED = re.compile(r"_x(00[01][0-9A-F])_")


def text_of(value: object, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return unguard(visible(_ESCAPED.sub(lambda code: chr(int(code[1], 16) or 32), value)).strip())
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, date):
        return (value.date() if isinstance(value, datetime) else value).isoformat()
    if isinstance(value, timedelta):
        hours, minutes = divmod(round(abs(value.total_seconds()) / 60), 60)
        return f"{'-' * (value < timedelta())}{hours}:{minutes:02}"
    return str(value)


def _number(value: float, number_format: str) -> str:
    if not abs(value) < 10**_EXACT_DIGITS:
        # Written as a spreadsheet shows it, so that an id whose last digits are lost is refused.
        return f"{Decimal(value):.14E}"
    exact = Decimal(f"{value:.{_EXACT_DIGITS}g}")
    digits, literals, parts = _format(number_format)
    if "%" in digits:
        return f"{numbers.plain(exact * 100)}%"
    if currencies.is_currency(literals):
        return f"{numbers.unmistakable(exact)} {literals}"
    if len(digits) > 1 and not digits.strip("0") and exact >= 0 and exact == int(exact):
        return _padded(str(int(exact)).zfill(len(digits)), len(digits), parts)
    return numbers.unmistakable(exact)


@lru_cache(maxsize=256)
def _format(number_format: str) -> tuple[str, str, list[str | None]]:
    """A format's digit signs, its literal text, and both in order with None for a digit."""
    digits, parts = "", list[str | None]()
    for *literals, sign in _FORMAT_PART.findall(number_format[:255].split(";")[0].replace("General", "#")):
        if sign and sign in "0#?.,%@":
            digits += sign
            parts.append(None)
        else:
            parts.append("".join(literals) + sign)
    return digits, "".join(filter(None, parts)).strip(" ()-"), parts


def _padded(figures: str, slots: int, parts: list[str | None]) -> str:
    """An id under a format such as 00000 or "E-"0000. The first slot takes any figures that are left over."""
    spare = len(figures) - slots + 1
    pieces = iter([figures[:spare], *figures[spare:]])
    return "".join(next(pieces) if part is None else part for part in parts).strip()

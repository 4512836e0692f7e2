"""ISO currency codes from codes, symbols and English names."""

import re
import unicodedata
from functools import cache

from babel import Locale
from babel.core import get_global

from hrassist.errors import Refusal
from hrassist.files.tables.cells import BadValue, quoted
from hrassist.files.tables.headers import spelled

_SYMBOLS = dict(
    pair.split("=")
    for line in (
        "€=EUR £=GBP ₱=PHP ₹=INR ₩=KRW ₪=ILS ₺=TRY ₦=NGN ₫=VND ฿=THB ₴=UAH ₽=RUB zł=PLN kč=CZK ft=HUF rm=MYR rp=IDR",
        "us$=USD c$=CAD ca$=CAD a$=AUD au$=AUD nz$=NZD s$=SGD hk$=HKD r$=BRL mx$=MXN rmb=CNY euro=EUR euros=EUR r=ZAR",
    )
    for pair in line.split()
)
# Symbols that several currencies share, with the one assumed when nothing says which.
_SHARED = {
    "$": ("USD", "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU DOP JMD TTD BBD BSD BZD BMD FJD NAD XCD"),
    "¥": ("JPY", "JPY CNY"),
    "kr": ("", "SEK NOK DKK ISK"),
    "rs": ("", "INR PKR LKR NPR MUR"),
}
# Codes that a header more probably uses as words.
_WORDS = {"ALL", "TOP", "TRY", "CUP", "PEN", "MAD", "GEL", "MOP", "SOS", "BOB", "RON"}


@cache
def _names() -> dict[str, str]:
    """Every currency in use, or withdrawn recently enough to be in a company's books, by code and by name."""
    territories = get_global("territory_currencies").values()
    codes = {code for spans in territories for code, _, end, tender in spans if tender and (not end or end[0] >= 2015)}
    english = Locale("en").currencies
    names = {english.get(code, code).lower() + ending: code for code in codes for ending in ("", "s")}
    return names | {code.lower(): code for code in codes} | _SYMBOLS


def checked_code(text: str) -> str:
    """The code that someone typed as an option."""
    if text and _names().get(text.lower()) != text.upper():
        raise Refusal(f"{quoted(text)} is not a currency code such as EUR or USD.")
    return text.upper()


def is_currency(text: str) -> bool:
    key = unicodedata.normalize("NFKC", text).lower().strip(". ")
    return key in _names() or key in _SHARED


def in_header(header: str) -> str:
    """The code or symbol in a header such as "pay_in_eur" or "Amount (£)", as written there."""
    parts = spelled(header)
    for index, part in enumerate(parts):
        marked = f"({part})" in header or (index and parts[index - 1].lower() == "in")
        if len(part) >= 3 and is_currency(part) and (marked or part.upper() not in _WORDS):
            return part
    return next((mark for mark in re.findall(r"[A-Z]{0,2}\$|[^\w\s]", header) if is_currency(mark)), "")


def resolve(written: tuple[str, ...], fallback: str) -> tuple[str, bool]:
    """The code that everything written about an amount agrees on, else the fallback, and whether it was assumed."""
    keys = [key for text in written if (key := unicodedata.normalize("NFKC", text).lower().strip(". "))]
    if not all(map(is_currency, keys)):
        raise BadValue("is not a currency such as EUR or USD")
    codes = {_names()[key] for key in keys if key not in _SHARED}
    shared = [_SHARED[key] for key in keys if key in _SHARED]
    if len(codes) > 1 or any(code not in users for code in codes for _, users in shared):
        raise BadValue(f"is given in two currencies ({' and '.join(sorted(set(keys))).upper()})")
    if codes:
        return codes.pop(), False
    if not shared or (fallback and fallback in shared[0][1]):
        return fallback, False
    if not shared[0][0]:
        raise BadValue("has a symbol that several currencies share; add --currency with its code")
    return shared[0][0], True

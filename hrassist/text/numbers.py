"""Numbers in running text, in digits or English words, and how answers write them."""

import math
import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction

from babel.numbers import get_currency_precision

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 20 + 10 * n for n, w in enumerate(_TENS.split())}
SCALES = {"hundred": 100, "thousand": 1000, "k": 1000, "lakh": 100_000, "million": 1_000_000}
FRACTIONS = {"half": Fraction(1, 2), "½": Fraction(1, 2), "quarter": Fraction(1, 4), "third": Fraction(1, 3)}

_UNDER_100 = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?|{'|'.join(WORDS)})\b"
_UNDER_1000 = rf"{_UNDER_100}(?: hundred\b(?:(?: and)? {_UNDER_100})?)?"
NUMBER = re.compile(
    rf"""(?: (?P<digits>\d{{1,3}}(?:[\u00a0\u202f]\d{{3}})+(?:[.,]\d{{1,20}})?|\d{{1,20}}(?:[.,]\d{{1,20}}){{0,6}})
             (?:\s?(?P<scale>k|thousand|lakh|million)\b)?
           | \b(?P<words>{_UNDER_1000.replace(" ", "[ ]").replace("[-[ ]]", "[- ]")}
                         (?:[ ]thousand\b)?) )
         (?:[- ]and[- ](?:a|one)[- ](?P<fraction>half|quarter|third)\b|\s?(?P<sign>½))?""",
    re.IGNORECASE | re.VERBOSE,
)
_POINT_DECIMAL = re.compile(r"(\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d+)?")
_COMMA_DECIMAL = re.compile(r"(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?")


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    # "1,250" is 1250 in English and 1.25 elsewhere; the English reading comes first.
    readings: tuple[Fraction, ...]

    @property
    def value(self) -> Fraction:
        return self.readings[0]


def find(text: str) -> list[Figure]:
    figures = []
    for match in NUMBER.finditer(text):
        readings = _read_digits(match["digits"]) if match["digits"] else [_read_words(match["words"])]
        if not readings:  # A list or a date such as 3.4.2021: each piece is a figure.
            pieces = re.compile(r"\d+").finditer(text, match.start(), match.end())
            figures += [Figure(piece.start(), piece.end(), (Fraction(int(piece[0])),)) for piece in pieces]
            continue
        scale = SCALES.get((match["scale"] or "").lower(), 1)
        part = FRACTIONS.get((match["fraction"] or match["sign"] or "").lower(), 0)
        figures.append(Figure(match.start(), match.end(), tuple(value * scale + part for value in readings)))
    return figures


def _read_digits(digits: str) -> list[Fraction]:
    digits = re.sub(r"\s", "", digits)
    readings = []
    if _POINT_DECIMAL.fullmatch(digits):
        readings.append(Fraction(digits.replace(",", "")))
    if _COMMA_DECIMAL.fullmatch(digits):
        readings.append(Fraction(digits.replace(".", "").replace(",", ".")))
    return list(dict.fromkeys(readings))


def _read_words(words: str) -> Fraction:
    value = 0
    for word in re.findall(r"\w+", words.casefold()):
        value = value * SCALES[word] if word in SCALES else value + WORDS.get(word, 0)
    return Fraction(value)


def rounded(value: Fraction | Decimal | int, places: int) -> Decimal:
    """Rounded as money is: halves go away from zero."""
    units = math.floor(abs(Fraction(value)) * 10**places + Fraction(1, 2))
    return Decimal(f"{-units if value < 0 else units}e-{places}")


def plain(value: Fraction | Decimal | int, places: int = 4, *, grouped: bool = True) -> str:
    """1,234.5: no trailing zeros."""
    text = format(rounded(value, places), ",f" if grouped else "f")
    return text.rstrip("0").rstrip(".") if "." in text else text


def money(value: Fraction | Decimal | int, currency: str) -> str:
    """1,234.50 EUR, or 1,234 EUR when it is whole."""
    amount = rounded(value, get_currency_precision(currency) if currency else 2)
    return f"{plain(amount) if amount == amount.to_integral() else format(amount, ',f')} {currency}".strip()


def quantity(value: Fraction | Decimal | int, unit: str) -> str:
    """2.5 days, 1 day. `unit` is the plural."""
    return f"{plain(value)} {unit.removesuffix('s') if value == 1 else unit}".strip()


def day(value: date) -> str:
    return f"{value.day} {value:%B %Y}"

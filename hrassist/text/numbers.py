"""Numbers in running text, in digits or English words, and how answers write them."""

import math
import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction

from babel.numbers import get_currency_precision

from hrassist.text import words

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 20 + 10 * n for n, w in enumerate(_TENS.split())}
SCALES = {"hundred": 100, "thousand": 1000, "k": 1000, "lakh": 100_000, "million": 1_000_000}
ORDINALS = {
    word: n
    for n, word in enumerate(
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split(),  # noqa: SIM905
        1,
    )
}
FRACTIONS = {"half": Fraction(1, 2), "quarter": Fraction(1, 4)}
FRACTIONS |= {word: Fraction(1, n) for word, n in ORDINALS.items() if n > 2}
MULTIPLES = {"half": Fraction(1, 2), "twice": Fraction(2), "double": Fraction(2), "triple": Fraction(3)}
# German, Spanish and French, without accents. "Sept" is left out because it is also a month.
_OTHER_LANGUAGES = {
    word: value
    for line in (
        "zwei drei vier fünf sechs sieben acht neun zehn zwölf fünfzehn zwanzig dreißig",
        "dos tres cuatro cinco seis siete ocho nueve diez doce quince veinte treinta",
        "deux trois quatre cinq six sept huit neuf dix douze quinze vingt trente",
    )
    for word, value in zip(words.keys(line), (*range(2, 11), 12, 15, 20, 30), strict=True)
    if word != "sept"
}
# Each way to name a place in a short list: "second", "2nd", "2", "two", "segundo".
PLACES = WORDS | ORDINALS
PLACES |= {
    word: place
    for place, line in enumerate(
        (
            "1 1st primero primera erste ersten premier première primeiro primeira una",
            "2 2nd segundo segunda zweite zweiten deuxième pangalawa",
            "3 3rd tercero tercera dritte dritten troisième terceiro terceira pangatlo",
            "4 4th",
            "5 5th",
        ),
        1,
    )
    for word in words.keys(line)
}
_IMPLIED: dict[str, Fraction | int] = {"a": 1, "an": 1, "once": 1, "both": 2, "dozen": 12}
_IMPLIED |= ORDINALS | MULTIPLES | _OTHER_LANGUAGES

# Patterns for other readers to build on. `value_of` reads what they match.
# The space is escaped because some readers widen every space in their patterns.
IN_WORDS = rf"(?:(?:{_TENS.replace(' ', '|')})(?:[-\x20](?:{'|'.join(_SMALL.split()[1:10])}))?|{'|'.join(WORDS)})\b"
_ONE_TO_TWELVE = "|".join(word for word, value in WORDS.items() if 1 <= value <= 12)
HOUR_IN_WORDS = f"(?:{_ONE_TO_TWELVE})"
# "Half" or "two-fifths", but not "the fifth". `share_of` reads its two groups.
SHARE = rf"(?:(a|{_ONE_TO_TWELVE})[- ]|(?!\w+ths?\b))({'|'.join(FRACTIONS)})s?"

_UNDER_1000 = rf"{IN_WORDS}(?:[ ]hundred\b(?:(?:[ ]and)?[ ]{IN_WORDS})?)?"
NUMBER = re.compile(
    rf"""(?: (?P<digits>\d{{1,3}}(?:[\u00a0\u202f]\d{{3}})+(?:[.,]\d{{1,20}})?|\d{{1,20}}(?:[.,]\d{{1,20}}){{0,6}})
             (?:\s?(?P<scale>k|thousand|lakh|million)\b)?
           | \b(?P<words>{_UNDER_1000}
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
        part = FRACTIONS.get("half" if match["sign"] else (match["fraction"] or "").lower(), 0)
        figures.append(Figure(match.start(), match.end(), tuple(value * scale + part for value in readings)))
    return figures


def value_of(text: str) -> Fraction:
    """The first figure in the text. With none, as in "a week", it is one."""
    figures = find(text)
    return figures[0].value if figures else Fraction(1)


def share_of(count: str | None, part: str) -> Fraction:
    return value_of(count or "") * FRACTIONS[part.lower()]


def implied(text: str) -> set[Fraction]:
    """The numbers that `find` passes over: "twice", "a dozen", "third", and those in other languages."""
    return {Fraction(_IMPLIED[key]) for key in words.keys(text) if key in _IMPLIED}


def _read_digits(digits: str) -> list[Fraction]:
    digits = re.sub(r"\s", "", digits)
    readings = []
    if _POINT_DECIMAL.fullmatch(digits):
        readings.append(Fraction(digits.replace(",", "")))
    if _COMMA_DECIMAL.fullmatch(digits):
        readings.append(Fraction(digits.replace(".", "").replace(",", ".")))
    return list(dict.fromkeys(readings))


def _read_words(written: str) -> Fraction:
    value = 0
    for word in words.keys(written):
        value = value * SCALES[word] if word in SCALES else value + WORDS.get(word, 0)
    return Fraction(value)


def rounded(value: Fraction | Decimal | int, places: int) -> Decimal:
    """Rounded as money is: halves go away from zero."""
    units = math.floor(abs(Fraction(value)) * 10**places + Fraction(1, 2))
    return Decimal(f"{-units if value < 0 else units}e-{places}")


def plain(value: Fraction | Decimal | int, places: int = 4, *, grouped: bool = True) -> str:
    """Written without trailing zeros: 1,234.5."""
    text = format(rounded(value, places), ",f" if grouped else "f")
    return text.rstrip("0").rstrip(".") if "." in text else text


def money(value: Fraction | Decimal | int, currency: str) -> str:
    """Written as 1,234.50 EUR, or 1,234 EUR when it is whole."""
    amount = rounded(value, get_currency_precision(currency) if currency else 2)
    return f"{plain(amount) if amount == amount.to_integral() else format(amount, ',f')} {currency}".strip()


def quantity(value: Fraction | Decimal | int, unit: str) -> str:
    """Written as 2.5 days, or 1 day. `unit` is the plural."""
    return f"{plain(value)} {unit.removesuffix('s') if value == 1 else unit}".strip()


def day(value: date) -> str:
    return f"{value.day} {value:%B %Y}"

"""An amount of time, among other words: "one more day", "a further 15 mins", "a week and a half"."""

import re
from fractions import Fraction
from typing import NamedTuple

from hrassist.errors import Refusal
from hrassist.text import numbers
from hrassist.text.when import clock, tokens

# Each spelling's unit, and how many of that it holds.
_UNITS = {
    "min(?:ute)?": ("minute", 1),
    "h(?:ou)?r": ("minute", 60),
    "day|shift": ("day", 1),
    "week|wk": ("week", 1),
    "fortnight": ("week", 2),
    "month": ("month", 1),
}


class Length(NamedTuple):
    size: Fraction
    # "minute", "day", "week" or "month". Empty for a number alone.
    unit: str


def read(text: str) -> Length:
    """Raises Refusal unless the text holds exactly one amount."""
    found = tokens.scan(text)
    if [token.kind for token in found] == ["minutes"]:
        return Length(Fraction(clock.minutes_of(found[0])), "minute")
    folded, figures = text.lower(), numbers.find(text)
    units = [(match, unit) for name, unit in _UNITS.items() for match in re.finditer(rf"\b(?:{name})(s?)\b", folded)]
    is_plural = any(match[1] for match, _ in units)
    count = figures[0].value if figures else Fraction(2 if "couple" in folded else bool(units) and not is_plural)
    if re.search(r"\bhalf\b", tokens.blanked(folded, [(figure.start, figure.end) for figure in figures])):
        count = count + Fraction(1, 2) if "and a half" in folded else count / 2
    if len(figures) > 1 or len(units) > 1 or not 0 < count < 10_000:
        raise Refusal(f"I could not work out how long “{text[:24]}” is.")
    unit, each = units[0][1] if units else ("", 1)
    return Length(count * each, unit)

"""Measured type varies from line to line. The structure code expects a few exact sizes, and bold or not."""

from collections.abc import Sequence
from typing import Any

# Sizes within this factor of each other are the same size.
SAME_SIZE = 1.13
# How much thicker than the body's strokes bold ones are, for their size.
BOLD = 1.2
# Shorter text has too few letters to measure well.
FEW_CHARACTERS = 5

_TEXT, _SIZE, _WEIGHT = 0, 4, 5


def settle_type(records: Sequence[dict[str, Any]]) -> None:
    """Rounds each span's size to one that the document uses, and replaces its stroke width with whether it is bold."""
    spans = [span for record in records for span in record["spans"] if span[_SIZE]]
    if not spans:
        return
    body, stroke = _median(spans, _SIZE), _median(spans, _WEIGHT)
    sizes, unsettled = [body], [span for span in spans if len(span[_TEXT]) >= FEW_CHARACTERS]
    while unsettled := [span for span in unsettled if _ratio(span[_SIZE], sizes[-1]) > SAME_SIZE]:
        sizes.append(_median(unsettled, _SIZE))
    for span in spans:
        size = min(sizes, key=lambda size: _ratio(size, span[_SIZE]))
        if len(span[_TEXT]) < FEW_CHARACTERS and _ratio(span[_SIZE], body) < 1.5:
            size = body
        # Blur thickens small type more than large.
        span[_SIZE], span[_WEIGHT] = round(size, 1), span[_WEIGHT] > BOLD * stroke * (size / body) ** 0.7


def _ratio(one: float, other: float) -> float:
    return max(one / other, other / one)


def _median(spans: list[list[Any]], part: int) -> float:
    values = sorted(span[part] for span in spans for _ in span[_TEXT])
    return float(values[len(values) // 2])

"""Lays out the dashboard's charts. Lengths are percentages as text, so that no locale adds a comma."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.formats import date_format

from agents.oversight.dashboard.figures import Totals

# The part of its place that a column fills.
FILLED = 0.72


@dataclass
class Layer:
    name: str
    tone: str
    # None where there is nothing to measure, such as the share of no questions.
    value: Callable[[Totals], float | None]


def over_time(
    periods: Sequence[Totals], layers: Sequence[Layer], show: Callable[[float], str], top: float = 0
) -> dict[str, Any]:
    """Stacked columns from zero, and the same values as the rows of a table."""
    values = [[layer.value(period) for layer in layers] for period in periods]
    top = top or round_top(max(sum(filter(None, stack)) for stack in values))
    place, columns = 100 / len(periods), []
    for index, (period, stack) in enumerate(zip(periods, values, strict=True)):
        y, blocks = 100.0, []
        for layer, value in zip(layers, stack, strict=True):
            if value:
                y -= (height := 100 * value / top)
                blocks.append({"y": f"{y:.2f}", "height": f"{height:.2f}", "tone": layer.tone})
        columns.append(
            {
                "label": period.label,
                "x": f"{(index + (1 - FILLED) / 2) * place:.2f}",
                "blocks": blocks,
                "cells": ["–" if value is None else show(value) for value in stack],
            }
        )
    return {
        "layers": layers,
        "columns": columns,
        "width": f"{place * FILLED:.2f}",
        "scale": [show(top), show(top / 2), show(0)],
        "first": date_format(periods[0].first, "DATE_FORMAT"),
        "last": date_format(periods[-1].last, "DATE_FORMAT"),
    }


def bars(rows: Sequence[tuple[str, int]], show: Callable[[float], str]) -> list[dict[str, str]]:
    longest = max((value for _label, value in rows), default=0) or 1
    return [{"label": label, "width": f"{100 * value / longest:.2f}", "text": show(value)} for label, value in rows]


def round_top(highest: float) -> float:
    """A round number at or above it, whose half is round too. A chart of ones goes up to two."""
    if highest in (0, 1):
        return 2
    unit = 10.0 ** math.floor(math.log10(highest))
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= highest)

"""The reader's odds for an option, fit to be multiplied with those of the others."""

from collections.abc import Mapping
from typing import TypeVar

from agents.tools.base import Request

T = TypeVar("T")

# Each option is read by itself, but their mistakes go together, so a plain product of several is too low.
SHARPNESS = 1.25


def sharpened(weights: Mapping[T, float]) -> dict[T, float]:
    total = sum(weight**SHARPNESS for weight in weights.values())
    return {value: weight**SHARPNESS / total for value, weight in weights.items() if weight}


def of_option(request: Request, name: str, factors: Mapping[str, float] | None = None) -> dict[str, float]:
    """`factors` say how many times likelier the data make a value: 0 for one that cannot be."""
    said = request.understood.options.get(name, {"": 1.0})
    return sharpened({value: odds * (factors or {}).get(value, 1) for value, odds in said.items()})

"""Reading the arguments that a model wrote for a tool."""

import json
from typing import Any

from hrassist.errors import Refusal

MAX_CHARACTERS = 20_000
MAX_DEPTH = 10


def parse(text: str) -> dict[str, Any]:
    if len(text) > MAX_CHARACTERS:
        raise Refusal(f"The arguments are longer than {MAX_CHARACTERS} characters.")
    try:
        # Fractions stay as written: money must not pass through a float, and NaN cannot be stored.
        value = json.loads(text, parse_float=str, parse_constant=str, strict=False)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise Refusal("The arguments must be one valid JSON object.")
    return _without_nulls(value, 1)


def _without_nulls(value: Any, depth: int) -> Any:
    """Drops nulls, which models write for an argument that they mean to leave out."""
    if depth > MAX_DEPTH:
        raise Refusal(f"The arguments are nested more than {MAX_DEPTH} deep.")
    if isinstance(value, dict):
        return {key: _without_nulls(item, depth + 1) for key, item in value.items() if item is not None}
    return [_without_nulls(item, depth + 1) for item in value] if isinstance(value, list) else value

"""Strict reading of environment variables: a bad value stops start-up and names the variable."""

import math
import os

from django.core.exceptions import ImproperlyConfigured


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def items(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def flag(name: str, default: bool = False) -> bool:
    value = text(name).lower()
    if value not in ("", "0", "1", "false", "true", "no", "yes"):
        raise ImproperlyConfigured(f"{name} must be true or false, not {value!r}.")
    return value in ("1", "true", "yes") if value else default


def number(name: str, default: float, minimum: float = 0) -> float:
    try:
        value = float(text(name, str(default)))
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or value < minimum:
        raise ImproperlyConfigured(f"{name} must be a number, {minimum:g} or more, not {text(name)!r}.")
    return value


def whole_number(name: str, default: int, minimum: int = 0) -> int:
    value = number(name, default, minimum)
    if value != int(value):
        raise ImproperlyConfigured(f"{name} must be a whole number, not {text(name)!r}.")
    return int(value)

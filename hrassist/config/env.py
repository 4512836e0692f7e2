"""Strict reading of environment variables: a bad value stops start-up and names the variable."""

import math
import os
import re
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.core.exceptions import ImproperlyConfigured

HOST = r"(?:[a-z0-9.-]+|\[[0-9a-f:]+\])"


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def items(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def folders(name: str) -> list[str]:
    if missing := [item for item in items(name) if not Path(item).is_dir()]:
        raise ImproperlyConfigured(f"{name} takes folders that exist, not {missing[0]!r}.")
    return items(name)


def packages(name: str) -> list[str]:
    for item in items(name):
        try:
            spec = find_spec(item) if all(part.isidentifier() for part in item.split(".")) else None
        except ModuleNotFoundError:
            spec = None
        if spec is None or spec.submodule_search_locations is None:
            raise ImproperlyConfigured(
                f"{name} takes names of Python packages that are installed or on PYTHONPATH, not {item!r}."
            )
    return list(dict.fromkeys(items(name)))


def flag(name: str, default: bool = False) -> bool:
    value = text(name).lower()
    if value not in ("", "0", "1", "false", "true", "no", "yes"):
        raise ImproperlyConfigured(f"{name} must be true or false, not {value!r}.")
    return value in ("1", "true", "yes") if value else default


def choice(name: str, *options: str) -> str:
    """The first option is the default."""
    if (value := text(name, options[0]).lower()) not in options:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(options)}, not {value!r}.")
    return value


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


def origin(name: str) -> str:
    """Scheme, host and port, spelled as a browser sends them in its Origin header."""
    value = text(name).lower().rstrip("/")
    if value and not re.fullmatch(rf"https?://{HOST}(:\d{{1,5}})?", value):
        raise ImproperlyConfigured(f"{name} must be an address with no path, such as https://hr.example.com.")
    return value.removesuffix(":443" if value.startswith("https") else ":80")


def host_names(name: str) -> list[str]:
    hosts = [host.lower() for host in items(name)]
    for host in hosts:
        if not re.fullmatch(rf"\*|{HOST}", host):
            raise ImproperlyConfigured(f"{name} takes host names with no scheme or port, not {host!r}.")
    return hosts


def redis_url(name: str) -> str:
    if not (value := text(name)):
        return ""
    if not value.startswith(("redis://", "rediss://")):
        raise ImproperlyConfigured(f"{name} must start with redis:// or rediss://.")
    try:
        parts = urlsplit(value)
        valid = parts.hostname and parts.port != 0 and re.fullmatch(r"/?\d*", parts.path) and not parts.fragment
    except ValueError:
        valid = False
    if not valid:
        raise ImproperlyConfigured(f"{name} is not a valid URL; percent-encode special characters.")
    return value


def time_zone(name: str, default: str) -> str:
    value = text(name, default)
    try:
        ZoneInfo(value)
    except (KeyError, ValueError, OSError):
        raise ImproperlyConfigured(f"{name} must be a time zone such as Europe/Dublin, not {value!r}.") from None
    return value

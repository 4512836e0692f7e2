"""Reads the webhook's address and secret. Only the operator sets them, so no page can send data elsewhere."""

import base64
import re
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from hrassist.config import env

SHORTEST_SECRET_BYTES = 24
_ADDRESS = re.compile(rf"(?i:https?://(?:{env.HOST}))(:\d{{1,5}})?(/[!\"$-~]*)?")


def address(name: str) -> str:
    if not (value := env.text(name)):
        return ""
    if not _ADDRESS.fullmatch(value):
        raise ImproperlyConfigured(f"{name} must be an address such as https://hris.example.com/events.")
    parts = urlsplit(value)
    if parts.scheme != "https" and parts.hostname not in ("localhost", "127.0.0.1", "::1"):
        raise ImproperlyConfigured(f"{name} must start with https://, unless the receiver is on this machine.")
    return value


def secret(name: str, *, is_needed: bool) -> bytes:
    try:
        key = base64.b64decode(env.text(name).removeprefix("whsec_"), validate=True)
    except ValueError:
        key = b""
    if is_needed and len(key) < SHORTEST_SECRET_BYTES:
        raise ImproperlyConfigured(
            f"{name} must be at least {SHORTEST_SECRET_BYTES} bytes in base64; make one with `openssl rand -base64 32`."
        )
    return key

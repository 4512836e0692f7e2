"""Digests that come out the same whichever database the values were read from."""

import hashlib
import json
import secrets
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any
from uuid import UUID


def new_salt() -> str:
    return secrets.token_hex(16)


def digest(salt: str, content: Any) -> str:
    """Of values as a database returns them. Pass others through `as_stored` first."""
    text = _encode(content)
    if "e+" in text or "-0.0" in text:
        text = _encode(as_stored(content))
    return hashlib.sha256((salt + text).encode()).hexdigest()


def as_stored(content: Any) -> Any:
    """With keys as text, and numbers as PostgreSQL's JSON gives them back."""
    return json.loads(json.dumps(content, default=_text), parse_float=_number)


def _number(text: str) -> float | int:
    return int(Decimal(text)) if "e+" in text else float(text) + 0.0


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat(timespec="microseconds")
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    return value.hex if isinstance(value, UUID) else str(value)


_encode = json.JSONEncoder(sort_keys=True, separators=(",", ":"), default=_text).encode

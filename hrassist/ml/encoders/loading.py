"""One copy of each model per process, and a short memory of the ones that failed."""

import os
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from hrassist.errors import Refusal

RETRY_AFTER_SECONDS = 300

T = TypeVar("T")

_loaded: dict[Hashable, Any] = {}
_failed: dict[Hashable, tuple[float, type[Refusal], str]] = {}
# One lock per model, so that a download never holds up a model that is already here.
_locks: dict[Hashable, threading.Lock] = {}
# A forked child would inherit held locks without the threads that release them.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_locks.clear)


def load_once(load: Callable[[str], T], name: str) -> T:
    return once((load, name), lambda: load(name))


def once(key: Hashable, load: Callable[[], T]) -> T:
    if key not in _loaded:
        with _locks.setdefault(key, threading.Lock()):
            if key not in _loaded:
                _loaded[key] = _attempt(key, load)
    value: T = _loaded[key]
    return value


def _attempt(key: Hashable, load: Callable[[], T]) -> T:
    if key in _failed:
        failed_at, kind, message = _failed[key]
        if time.monotonic() - failed_at < RETRY_AFTER_SECONDS:
            raise kind(message)
    try:
        return load()
    except Refusal as refusal:
        _failed[key] = (time.monotonic(), type(refusal), str(refusal))
        raise

"""Remembers an outage, so that later questions fall back at once instead of each waiting for its own timeouts."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.cache import cache
from django.core.cache.backends.locmem import LocMemCache

from hrassist.ml.llm.faults import Fault, Reach
from hrassist.ml.llm.replies import ModelFailure
from hrassist.ml.llm.servers import Server

logger = logging.getLogger(__name__)

PREFIX = "model-breaker"
REST_SECONDS, MAX_REST_SECONDS = 30, 300
UNCLEAR_FAILURES_IN_A_ROW = 3
KEPT_SECONDS = 24 * 3600
_stand_in = LocMemCache("model-breaker", {})


class NotAsked(ModelFailure):
    is_outage = True


def outage(server: Server) -> Fault | None:
    """Why the model is not being asked, if it is not."""
    state = _state(server)
    return Fault(state["cause"], Reach.SERVER, reason=state["reason"]) if "cause" in state else None


@contextmanager
def admission(server: Server, seconds: float) -> Iterator[None]:
    """Refuses during an outage. After each rest one caller gets through, and has `seconds` to report back."""
    if "cause" not in (state := _state(server)):
        yield
        return
    probe = f"{_key(server)}-probe"
    if time.time() < state["until"] or not _cache("add", probe, True, seconds):
        raise NotAsked(f"The model was not asked, because it failed a moment ago. {state['cause']}")
    try:
        yield
    finally:
        _cache("delete", probe)


def record(server: Server, fault: Fault | None) -> None:
    """How a call ended. A fault of that one request shows that the server is up."""
    state, key = _state(server), _key(server)
    if fault is None or fault.reach is Reach.REQUEST:
        if state:
            _cache("delete", key)
        return
    failures = state.get("failures", 0) + 1
    if fault.reach is Reach.UNCLEAR and failures < UNCLEAR_FAILURES_IN_A_ROW and "cause" not in state:
        _cache("set", key, {"failures": failures}, KEPT_SECONDS)
        return
    rest = min(max(fault.retry_after or 0, REST_SECONDS), MAX_REST_SECONDS)
    logger.warning("The model will not be asked for %d seconds. %s", rest, fault.cause)
    _cache("set", key, {"cause": fault.cause, "reason": fault.reason, "until": time.time() + rest}, KEPT_SECONDS)


def _key(server: Server) -> str:
    return f"{PREFIX}-{server.identity}"


def _state(server: Server) -> dict[str, Any]:
    return _cache("get", _key(server)) or {}


def _cache(method: str, *arguments: Any) -> Any:
    try:
        return getattr(cache, method)(*arguments)
    except Exception:  # Each cache backend has errors of its own, and none of them may cost an answer.
        return getattr(_stand_in, method)(*arguments)

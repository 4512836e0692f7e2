"""Tells whoever is waiting for a run that it has changed. A ring carries no news: waiters read the database."""

import asyncio
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from uuid import UUID

import redis
from django.conf import settings

logger = logging.getLogger(__name__)

CHANNEL = "hrassist:runs"
RECONNECT_SECONDS = 1
# After a run's id, it makes the key of those who wait only for its end.
END = ":end"


class Bell:
    """One waiter's end. A ring that comes between two waits is kept for the next."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._rung = asyncio.Event()

    def ring(self) -> None:
        with suppress(RuntimeError):  # The waiter's loop has closed.
            self._loop.call_soon_threadsafe(self._rung.set)

    async def wait(self, seconds: float) -> bool:
        """False if the time ran out with no ring."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._rung.wait()
        was_rung = self._rung.is_set()
        self._rung.clear()
        return was_rung


_lock = threading.Lock()
_bells: dict[str, set[Bell]] = {}
_subscriber: threading.Thread | None = None


def ring(run_id: UUID | str, *, may_have_ended: bool = True) -> None:
    """Wake the run's waiters in every process. Call it after the change commits, from any thread; it never raises."""
    keys = [str(run_id), f"{run_id}{END}"] if may_have_ended else [str(run_id)]
    _wake(*keys)
    if settings.REDIS_URL:
        try:
            _client(settings.REDIS_URL).publish(CHANNEL, " ".join(keys))
        except Exception as error:
            logger.warning("Could not announce a step through Redis; waiters will find it by polling: %s", error)


@contextmanager
def listening(run_id: UUID | str, *, each_step: bool = True) -> Iterator[Bell]:
    """Start listening before reading the run, so that no change falls between the read and the wait."""
    global _subscriber
    key, bell = str(run_id) if each_step else f"{run_id}{END}", Bell()
    with _lock:
        _bells.setdefault(key, set()).add(bell)
        if settings.REDIS_URL and not (_subscriber and _subscriber.is_alive()):
            _subscriber = threading.Thread(target=_relay, name="run-notifications", daemon=True)
            _subscriber.start()
    try:
        yield bell
    finally:
        with _lock:
            _bells[key].discard(bell)
            if not _bells[key]:
                del _bells[key]


def _wake(*keys: str) -> None:
    with _lock:
        bells = [bell for key in keys for bell in _bells.get(key, ())]
    for bell in bells:
        bell.ring()


@cache
def _client(url: str) -> redis.Redis:
    return redis.Redis.from_url(
        url, socket_connect_timeout=1, socket_timeout=1, health_check_interval=30, decode_responses=True
    )


def _relay() -> None:
    """The process's one subscription."""
    while url := settings.REDIS_URL:
        try:
            with _client(url).pubsub() as subscription:
                subscription.subscribe(CHANNEL)
                while url == settings.REDIS_URL:
                    message = subscription.get_message(timeout=5)
                    if message and message["type"] == "message":
                        _wake(*message["data"].split())
                    elif message and message["type"] == "subscribe":
                        # Whatever was rung before the subscription stood is lost, so everyone looks again.
                        with _lock:
                            keys = list(_bells)
                        _wake(*keys)
        except (redis.RedisError, OSError):
            time.sleep(RECONNECT_SECONDS)

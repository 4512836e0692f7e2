"""The in-memory broker. Like Redis, it reads its queues in the order of their names, and waits for a message."""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty
from typing import Any

from kombu.transport import memory

_arrival = threading.Condition()


class Channel(memory.Channel):
    def _put(self, queue: str, message: object, **kwargs: Any) -> None:
        with _arrival:
            super()._put(queue, message, **kwargs)
            _arrival.notify_all()

    def _poll(self, cycle: object, callback: Callable[..., None], timeout: float | None = None) -> Any:
        with _arrival:
            _arrival.wait_for(lambda: any(map(self._size, self._active_queues)), timeout)
        for queue in sorted(self._active_queues):
            with suppress(Empty):
                return self._get_and_deliver(queue, callback)
        raise Empty


class Transport(memory.Transport):
    Channel = Channel

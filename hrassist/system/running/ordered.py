"""The in-memory broker, reading its queues in the order of their names as Redis is told to."""

from collections.abc import Callable
from contextlib import suppress
from queue import Empty
from typing import Any

from kombu.transport import memory


class Channel(memory.Channel):
    def _poll(self, cycle: object, callback: Callable[..., None], timeout: float | None = None) -> Any:
        for queue in sorted(self._active_queues):
            with suppress(Empty):
                return self._get_and_deliver(queue, callback)
        raise Empty


class Transport(memory.Transport):
    Channel = Channel

"""Each request has a new thread, and so a new connection, which would read the whole schema before its first query."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakSet

from django.db.backends.sqlite3 import base

MAX_IDLE = 8

_lock = threading.Lock()
_idle: list[sqlite3.Connection] = []
_room = 0


@contextmanager
def reusing_connections() -> Iterator[None]:
    """Within the block, a connection that Django closes is kept for the next thread that needs one."""
    global _room
    _room = MAX_IDLE
    try:
        yield
    finally:
        with _lock:
            _room = 0
            while _idle:
                _idle.pop().close()


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: Any) -> Any:
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        with _lock:
            if _idle:
                return _idle.pop()
        return super().get_new_connection(conn_params)

    def create_cursor(self, name: Any = None) -> Any:
        cursor = super().create_cursor(name)
        self._cursors.add(cursor)
        return cursor

    def _close(self) -> None:
        if not (self.in_atomic_block or self.errors_occurred or self.connection.in_transaction):
            # A half-read query would show the next thread the database as it was when that query began.
            for cursor in list(self._cursors):
                cursor.close()
            with _lock:
                if len(_idle) < _room:
                    _idle.append(self.connection)
                    return
        super()._close()  # type: ignore[misc]

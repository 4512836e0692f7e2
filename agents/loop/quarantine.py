"""Keeps a question that crashes its worker from using up the attempts of the questions beside it.

A crash is counted against every step that the process was taking. So second attempts go in small groups, which leaves
few suspects, and a last attempt has the process to itself, so that a crash then can only be its own.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hrassist.system.running import database

MAX_ATTEMPTS = 3
# Fewer would slow the recovery from an ordinary kill; more would lengthen the line for a last attempt.
SECOND_ATTEMPTS_AT_ONCE = 16


class AttemptLimit:
    """Limits how many repeated attempts one process makes at once."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._steps = self._repeats = self._last_attempts = 0

    @contextmanager
    def admit(self, attempt: int) -> Iterator[None]:
        """Wait until this attempt, counted from 1, may begin."""
        is_last = attempt == MAX_ATTEMPTS
        is_repeat = 1 < attempt < MAX_ATTEMPTS
        with self._changed:
            if is_last:
                # Counted while it waits too, or new steps would keep it out for good.
                self._last_attempts += 1
                self._wait(lambda: not self._steps)
            else:
                self._wait(
                    lambda: not (self._last_attempts or (is_repeat and self._repeats >= SECOND_ATTEMPTS_AT_ONCE))
                )
            self._steps += 1
            self._repeats += is_repeat
        try:
            yield
        finally:
            with self._changed:
                self._steps -= 1
                self._repeats -= is_repeat
                self._last_attempts -= is_last
                self._changed.notify_all()

    def _wait(self, may_begin: Callable[[], bool]) -> None:
        if not may_begin():
            database.release()
            self._changed.wait_for(may_begin)


attempt_limit = AttemptLimit()

"""How a long-running command waits and ends."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from django.dispatch import Signal

from hrassist.errors import Refusal

# Sent when the process is about to end with tasks unfinished, so that their claims can be handed back.
abandoning = Signal()
_has_abandoned = threading.Event()


class Terminated(BaseException):
    """SIGTERM arrived."""


@contextmanager
def until_stopped() -> Iterator[None]:
    """SIGTERM unwinds the block like Ctrl-C does, but is a success. A second signal ends the process at once."""

    def stop(number: int, frame: FrameType | None) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        raise KeyboardInterrupt if number == signal.SIGINT else Terminated

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    except Terminated:
        print("Stopped.", file=sys.stderr)
        _leave_threads_behind(0)
    except KeyboardInterrupt:
        _leave_threads_behind(130)
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def abandon_tasks() -> None:
    _has_abandoned.set()
    abandoning.send_robust(None)


def _leave_threads_behind(status: int) -> None:
    """Exit at once if tasks were abandoned. An ordinary exit would wait for their threads, however long they take."""
    if _has_abandoned.is_set():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


def wait_while(*alive: Callable[[], bool]) -> None:
    """Exit when a part has died, so that whatever supervises the process can start it again."""
    while all(part() for part in alive):
        time.sleep(0.5)
    raise Refusal("A background thread ended unexpectedly; the log above has the cause.")

"""How a long-running command waits and ends."""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from hrassist.errors import Refusal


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
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def wait_while(*alive: Callable[[], bool]) -> None:
    """Exit when a part has died, so that whatever supervises the process can start it again."""
    while all(part() for part in alive):
        time.sleep(0.5)
    raise Refusal("A background thread ended unexpectedly; the log above has the cause.")

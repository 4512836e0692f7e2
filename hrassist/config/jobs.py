"""How the settings declare a periodic job."""

from enum import StrEnum
from typing import NamedTuple


class Queue(StrEnum):
    # Called in turn on one thread, not through the broker, so that a full queue of questions cannot delay them.
    TIMER = "timer"
    # The same, on a thread of its own, so that no long job holds it up.
    URGENT = "urgent"
    # Slow work. The job is a Celery task, and waits behind the documents that are being indexed.
    INDEXING = "indexing"


class Job(NamedTuple):
    function: str
    every_seconds: float
    queue: Queue

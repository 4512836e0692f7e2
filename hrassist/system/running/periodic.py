"""Jobs on a timer. Of all the processes on one database, only the holder of the lease runs them."""

import logging
import threading
import uuid
from collections.abc import Callable

from django.conf import settings
from django.db import connection
from django.utils.module_loading import import_string

from hrassist.celery import INDEXING_QUEUE
from hrassist.config.jobs import Job, Queue
from hrassist.system.running import database, failures, leases

logger = logging.getLogger(__name__)


class Schedule:
    """The urgent jobs or the others. Each kind has a lease and needs a thread, so a long job holds up no urgent one."""

    def __init__(self, holder: uuid.UUID, *, urgent: bool = False) -> None:
        self._holder, self._lease = holder, "urgent-jobs" if urgent else "periodic-jobs"
        self._jobs = {job: _starter(job) for job in settings.PERIODIC_JOBS if (job.queue == Queue.URGENT) == urgent}
        self._due_at = dict.fromkeys(self._jobs, float("-inf"))

    def run_due(self, now_seconds: float) -> None:
        for job, start in self._jobs.items():
            if self._due_at[job] <= now_seconds and leases.hold(self._lease, self._holder):
                self._due_at[job] = now_seconds + job.every_seconds
                attempt(job.function, start)


def _starter(job: Job) -> Callable[[], object]:
    function = import_string(job.function)
    if job.queue == Queue.INDEXING:
        return lambda: function.apply_async(queue=INDEXING_QUEUE, expires=job.every_seconds)
    return function


def attempt(name: str, job: Callable[[], object]) -> None:
    try:
        job()
    except Exception as error:
        sentence = failures.explain(error)
        logger.error("%s failed. %s", name, sentence or "", exc_info=not sentence)


def repeat(name: str, job: Callable[[], object], seconds: float, stop: threading.Event) -> threading.Thread:
    """Call `job` in a new thread, now and then every few seconds, through failures, until `stop` is set."""

    def loop() -> None:
        while not stop.is_set():
            attempt(name, job)
            database.release()
            stop.wait(seconds)
        connection.close()

    thread = threading.Thread(target=loop, name=name, daemon=True)
    thread.start()
    return thread

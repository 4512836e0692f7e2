"""Celery consumers and periodic jobs as threads of this process, so that they share one copy of each model."""

import gc
import logging
import os
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from celery import Celery
from celery.signals import task_postrun
from celery.worker import state
from celery.worker.consumer import Consumer
from django.conf import settings
from django.db import Error
from django.utils.module_loading import import_string

from hrassist import celery
from hrassist.errors import Refusal
from hrassist.system.mail import delivery
from hrassist.system.running import database, leases, lifetime, periodic

logger = logging.getLogger(__name__)

START_SECONDS = 60
HEARTBEAT_SECONDS = leases.LEASE.total_seconds() / 3
POLL_SECONDS = 0.05
# How long an idle consumer takes to notice that it should stop. A message wakes it at once.
IDLE_SECONDS = 0.5


def warm_up() -> None:
    for name in settings.WARM_UP:
        import_string(name)()
    # What is loaded by now stays, so no question should wait while the collector walks through it.
    gc.collect()
    gc.freeze()


@contextmanager
def working() -> Iterator[Callable[[], bool]]:
    """Run tasks until the block ends. Yields a function that says whether every thread is still alive."""
    task_postrun.connect(_release_connection)
    holder = uuid.uuid4()
    schedule, urgent = periodic.Schedule(holder), periodic.Schedule(holder, urgent=True)
    # A Celery app consumes one selection of queues, so each further consumer needs an app of its own.
    consumers = [
        _Worker(celery.app, celery.CHAT_QUEUE, settings.WORKER_THREADS, then=[celery.NEW_QUEUE]),
        _Worker(celery.create_app(), celery.INDEXING_QUEUE, 1),
        # A model can be connected at any time. Its threads are made only when they are needed.
        _Worker(celery.create_app(), celery.MODEL_QUEUE, settings.MODEL_THREADS),
    ]
    stop = threading.Event()
    timers: list[threading.Thread] = []
    with ExitStack() as stack:
        stack.callback(_stop, consumers, timers, stop, holder)
        for consumer in consumers:
            consumer.start_and_wait()
        timers.append(periodic.repeat("Periodic jobs", lambda: schedule.run_due(time.monotonic()), 1, stop))
        timers.append(periodic.repeat("Urgent jobs", lambda: urgent.run_due(time.monotonic()), 1, stop))
        if delivery.is_configured():
            # On a thread of its own, so that a slow mail server holds up nothing else.
            timers.append(periodic.repeat("Mail", lambda: delivery.deliver_due(stop=stop), delivery.POLL_SECONDS, stop))
        timers.append(periodic.repeat("Connecting to chat", import_string(settings.KEEP_CHAT_CONNECTED), 30, stop))
        if settings.REDIS_URL:
            name = f"{leases.WORKER}{holder}"
            timers.append(periodic.repeat("Heartbeat", lambda: leases.hold(name, holder), HEARTBEAT_SECONDS, stop))
        yield lambda: all(thread.is_alive() for thread in (*consumers, *timers))


class _PromptConsumer(Consumer):
    """With no room for another task, Celery's blocking loop sleeps two seconds on Redis, however soon room is made."""

    def connect(self) -> Any:
        connection = super().connect()
        drain = connection.drain_events

        def drain_briefly(timeout: float | None = None) -> Any:
            return drain(timeout=IDLE_SECONDS if connection.default_channel.qos.can_consume() else POLL_SECONDS)

        connection.drain_events = drain_briefly
        return connection


class _Worker(threading.Thread):
    def __init__(self, app: Celery, queue: str, threads: int, then: Sequence[str] = ()) -> None:
        super().__init__(name=queue, daemon=True)
        self._ready = threading.Event()
        self._controller = app.WorkController(
            hostname=f"{queue}-{os.getpid()}@{socket.gethostname()}",
            queues=[queue, *then],
            consumer_cls=_PromptConsumer,
            pool_cls="threads",
            concurrency=threads,
            # Celery's event loop is one per process, and there are several consumers.
            use_eventloop=False,
            without_heartbeat=True,
            without_mingle=True,
            without_gossip=True,
            ready_callback=lambda consumer: self._ready.set(),
        )

    def run(self) -> None:
        self._controller.start()

    def start_and_wait(self) -> None:
        self.start()
        if not self._ready.wait(START_SECONDS):
            raise Refusal(f"The {self.name} worker did not start within {START_SECONDS} seconds.")


def _stop(consumers: list[_Worker], timers: list[threading.Thread], stop: threading.Event, holder: uuid.UUID) -> None:
    """Give running tasks time to finish. The others are dropped, and queued again from the database."""
    stop.set()
    # The exit code. Each consumer sees it and stops itself; closing its connection from here would race its reads.
    state.should_stop = 0
    deadline = time.monotonic() + settings.SHUTDOWN_SECONDS
    for thread in filter(threading.Thread.is_alive, (*timers, *consumers)):
        thread.join(max(0, deadline - time.monotonic()))
    if any(consumer.is_alive() for consumer in consumers):
        logger.warning("Tasks still running after %g seconds are left to the next worker.", settings.SHUTDOWN_SECONDS)
        lifetime.abandon_tasks()
    with suppress(Error):
        leases.give_up(holder)


def _release_connection(**signal: Any) -> None:
    database.release()

"""Waiting for a run, holding neither a thread nor a database connection.

DRF's views are synchronous. They check the request and return at once; the waiting happens here, on the event loop.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from uuid import UUID

from asgiref.sync import SyncToAsync, sync_to_async
from django.db import OperationalError, connections
from django.db.models import Count
from rest_framework.response import Response
from rest_framework.utils.encoders import JSONEncoder

from agents.channels.api.serializers import MAX_WAIT_SECONDS, RELATED, RunSerializer
from agents.loop import notify
from agents.models import Run
from hrassist.system.running import database, gate
from hrassist.system.running.handler import HeldResponse

# Only for a ring that was lost, or made in a process that shares no Redis with this one.
POLL_SECONDS = 2.0
HEARTBEAT_SECONDS = 15.0
READERS = 4

# Shared by all waiters, so that however many wake together they open this many connections at most.
_readers = ThreadPoolExecutor(max_workers=READERS, thread_name_prefix="run-reader")
# Building its fields costs more than using them, and it keeps nothing of the runs that it is given.
_serializer = RunSerializer()


class RunResponse(Response, HeldResponse):
    """A run as it stands when it ends or the time is up."""

    def __init__(self, run: Run, wait_seconds: float = 0) -> None:
        super().__init__(_serializer.to_representation(run))
        self.run_id = run.pk
        self.wait_seconds = 0 if run.is_finished else wait_seconds

    async def hold(self) -> None:
        if self.wait_seconds:
            async for run in _watch(self.run_id, self.wait_seconds, each_step=False):
                self.data = run
                self.content = self.rendered_content
                self["Content-Length"] = len(self.content)


async def events(run_id: UUID, after_step: int) -> AsyncIterator[str]:
    """Server-sent events: each later step, then the answer. A stream that ends without one is to be resumed."""
    yield "retry: 1000\n\n"
    last_heartbeat = time.monotonic()
    async for run in _watch(run_id, MAX_WAIT_SECONDS, each_step=True):
        for step in run["steps"]:
            if step["number"] > after_step:
                after_step = step["number"]
                yield f"event: step\nid: {after_step}\ndata: {json.dumps(step, cls=JSONEncoder)}\n\n"
        if run["status"] not in Run.UNFINISHED:
            yield f"event: answer\ndata: {json.dumps(run, cls=JSONEncoder)}\n\n"
        elif time.monotonic() - last_heartbeat >= HEARTBEAT_SECONDS:
            last_heartbeat = time.monotonic()
            yield ": waiting\n\n"


async def _watch(run_id: UUID, seconds: float, *, each_step: bool) -> AsyncIterator[dict[str, Any]]:
    """Yields the run when it ends or time is up. With `each_step`, also at once and whenever it may have changed."""
    await _release_request_thread()
    gate.step_aside()
    loop = asyncio.get_running_loop()
    deadline = loop.time() + seconds
    with notify.listening(run_id, each_step=each_step) as bell:
        run: dict[str, Any] | None = None
        was_rung = False
        while True:
            is_late = loop.time() >= deadline
            if is_late or was_rung or await loop.run_in_executor(_readers, _has_news, run_id, run, each_step):
                run = await loop.run_in_executor(_readers, _read, run_id)
                if run is None:
                    return
            if run:
                yield run
                if is_late or run["status"] not in Run.UNFINISHED:
                    return
            was_rung = await bell.wait(min(POLL_SECONDS, deadline - loop.time()))


def _has_news(run_id: UUID, known: dict[str, Any] | None, each_step: bool) -> bool:
    """Whether the run has changed, by one small query: most checks find nothing new."""
    unfinished = Run.objects.filter(pk=run_id, status__in=Run.UNFINISHED)
    try:
        if not each_step:
            return not unfinished.exists()
        return known is None or not unfinished.alias(stored=Count("steps")).filter(stored=len(known["steps"])).exists()
    except OperationalError:
        return True
    finally:
        database.release()


def _read(run_id: UUID) -> dict[str, Any] | None:
    """The serialized run, or None if it is gone or the database is away. The client's next request learns which."""
    try:
        # The steps are read after the run, so a run seen as finished has them all.
        run = Run.objects.prefetch_related(*RELATED).filter(pk=run_id).first()
    except OperationalError:
        return None
    finally:
        database.release()
    return _serializer.to_representation(run) if run else None


async def _release_request_thread() -> None:
    """Django gives each request a thread for its synchronous parts, and keeps it and its connection to the end.

    asgiref has no call to give the thread back early, but it starts another when it next finds none.
    """
    context = SyncToAsync.thread_sensitive_context.get(None)
    if context is not None and context in SyncToAsync.context_to_thread_executor:
        await sync_to_async(connections.close_all)()
        SyncToAsync.context_to_thread_executor.pop(context).shutdown(wait=False)

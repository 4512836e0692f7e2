"""Stores events and notices as jobs. The database is the truth, and a task only says that a job is due."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from agents.channels.messaging import platforms
from agents.channels.messaging.composing import Outgoing
from agents.channels.messaging.models import Job
from agents.channels.messaging.platforms import Incoming
from agents.models import Run
from hrassist import celery
from hrassist.accounts.models import User
from hrassist.employees.models import Employee

# What is still unsent by then is dropped, and a repeat is no longer recognised.
KEPT = timedelta(days=7)
SWEEP_SECONDS = 5
SWEPT_AT_ONCE = 200


def receive(platform: str, incoming: Incoming) -> None:
    """Store an event, unless it is a repeat. It calls no platform, so the event can be acknowledged at once."""
    content = json.dumps(asdict(incoming))
    _add(platform, f"event {incoming.event_id}", Job.Stage.RECEIVED, person_id=incoming.person_id, content=content)


def tell(
    key: str, people: Iterable[Employee | User], text: str, path: str, about: Employee | None, leave_id: int | None
) -> None:
    """See `hrassist.system.notices`."""
    for platform in platforms.configured():
        content = json.dumps(asdict(Outgoing(text, path, leave_id=leave_id)))
        for person in people:
            if employee := person if isinstance(person, Employee) else getattr(person, "employee", None):
                own_key = f"notice {key} {employee.pk}"
                _add(platform, own_key, Job.Stage.REPLYING, employee=employee, about=about, content=content)


def is_first_time(platform: str, what: str, within: timedelta = KEPT) -> bool:
    """Call it in the transaction that does the thing. It counts across platforms."""
    Job.objects.filter(key=_digest(what), created_at__lt=timezone.now() - within).delete()
    return Job.objects.get_or_create(key=_digest(what), defaults={"platform": platform, "stage": Job.Stage.DONE})[1]


def unfinished() -> QuerySet[Job]:
    return Job.objects.filter(stage__in=[Job.Stage.RECEIVED, Job.Stage.REPLYING])


def ring(jobs: Iterable[int], expires: float | None = None) -> None:
    """On the threads that wait for other servers, so that a slow platform holds up no answer."""
    task = import_string("agents.channels.messaging.tasks.work")
    for pk in jobs:
        queued = task.signature((pk,), queue=celery.MODEL_QUEUE, retry=False, expires=expires)
        transaction.on_commit(lambda queued=queued: queued.apply_async(), robust=True)  # type: ignore[misc]


def after_run(run_id: UUID | str) -> None:
    if platforms.configured():
        ring(Job.objects.filter(run__pk=run_id).values_list("pk", flat=True))


def sweep() -> None:
    """Queue again the jobs that are to be retried, whose task was lost, or whose worker died."""
    due = unfinished().filter(due_at__lte=timezone.now(), platform__in=list(platforms.configured()))
    ready = due.filter(created_at__gt=timezone.now() - KEPT).exclude(run__status__in=Run.UNFINISHED).order_by("pk")
    ring(ready.values_list("pk", flat=True)[:SWEPT_AT_ONCE], expires=SWEEP_SECONDS)


def forget_old() -> None:
    Job.objects.filter(created_at__lt=timezone.now() - KEPT).delete()


def _add(platform: str, key: str, stage: Job.Stage, **fields: Any) -> None:
    defaults = {"platform": platform, "stage": stage, **fields}
    job, is_new = Job.objects.get_or_create(key=_digest(f"{platform} {key}"), defaults=defaults)
    if is_new:
        ring([job.pk])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()

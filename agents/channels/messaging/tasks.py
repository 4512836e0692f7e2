"""Takes a job as far as it can go. An event acts once; a message goes twice only if its worker dies as it is sent."""

import json
import logging
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta
from typing import Any

from celery import shared_task
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents.channels.messaging import acting, linking, platforms, queue
from agents.channels.messaging.composing import Outgoing, compose
from agents.channels.messaging.models import Job, Link
from agents.channels.messaging.platforms import Incoming, Outage, Person, Platform, Rejected
from agents.loop.runner import FAILURE
from agents.models import Run

logger = logging.getLogger(__name__)

# Longer than the calls to a platform that can come between two writes.
CLAIM = timedelta(seconds=60)
LONGEST_PAUSE_SECONDS = 300
EMPTIED = {"person_id": "", "content": "", "sign": "", "problem": "", "employee": None, "about": None, "run": None}
FINISHED = {"stage": Job.Stage.DONE, **EMPTIED}


class ClaimLost(Exception):
    """Another worker has the job by now, or it was erased."""


@shared_task
def work(job_id: int) -> None:
    job = queue.unfinished().filter(pk=job_id, due_at__lte=timezone.now()).first()
    if job is None or (platform := platforms.configured().get(job.platform)) is None:
        return
    # One person's messages are taken in the order in which they came.
    if job.stage == Job.Stage.RECEIVED and _received_from(job).filter(pk__lt=job.pk).exists():
        return
    with suppress(ClaimLost):
        _save(job, claims=job.claims + 1)
        try:
            _advance(job, platform)
        except Outage as outage:
            logger.warning("%s cannot be reached for now: %s", platform.label, outage)
            pause = max(outage.retry_after_seconds, min(2**job.claims, LONGEST_PAUSE_SECONDS))
            _save(job, due_at=timezone.now() + timedelta(seconds=pause), problem=str(outage)[:200])
        except (ClaimLost, OperationalError, InterfaceError):
            raise  # If the database is away, the claim runs out and the job is taken again.
        except Exception:
            logger.exception("A message to or from %s was given up", platform.label)
            _save(job, **FINISHED)


def _advance(job: Job, platform: Platform) -> None:
    if job.stage == Job.Stage.RECEIVED:
        later = _received_from(job)
        reader = _act(job, platform)
        queue.ring(later.values_list("pk", flat=True)[:1])
    elif job.employee:
        reader = linking.link_of(platform, job.employee)
    else:
        reader = linking.identify(platform, job.person_id, json.loads(job.content)["address"])
    if job.stage == Job.Stage.DONE:
        return
    outgoing, link = Outgoing(**json.loads(job.content)), reader if isinstance(reader, Link) else None
    if link and job.run_id and _is_running(job):
        sign = job.sign
        with suppress(Outage, Rejected):
            sign = sign or platform.adapter.show_working(link.address)
        _save(job, sign=sign, due_at=timezone.now())
        # A run that ended just now found the job claimed.
        queue.ring([] if _is_running(job) else [job.pk])
        return
    # Since the event came, the person may have been linked to another account.
    own = Run.objects.filter(pk=job.run_id, conversation__user=link.user) if link and job.run_id else Run.objects.none()
    run = own.select_related("conversation").prefetch_related("steps").first()
    if (link or outgoing.address) and (run or not job.run_id):
        try:
            _send(job, platform, outgoing, link, run)
        except (Outage, ClaimLost, OperationalError, InterfaceError):
            raise
        except Exception:
            if not run:
                raise
            logger.exception("An answer cannot be shown in %s, so a link to it is sent", platform.label)
            # Once a part has taken the sign's place, the link follows it.
            job.sign, job.parts_sent = "" if job.parts_sent else job.sign, 0
            _send(job, platform, replace(outgoing, shows="link"), link, run)
    _save(job, **FINISHED)


def _act(job: Job, platform: Platform) -> Link | Person | None:
    """Carry out the event and store what is to be replied, in one transaction. Returns the sender."""
    incoming = Incoming(**json.loads(job.content))
    if (sender := linking.identify(platform, job.person_id, incoming.address)) is None:
        _save(job, **FINISHED)
        return None
    incoming = replace(incoming, text=platform.adapter.plain_text(incoming.text))
    with transaction.atomic():
        try:
            outgoing, run = acting.respond(platform, sender, incoming)
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            logger.exception("A message from %s failed", platform.label)
            outgoing, run = Outgoing(FAILURE), None
        reply = outgoing and {"stage": Job.Stage.REPLYING, "content": json.dumps(asdict(outgoing)), "run": run}
        _save(job, **(reply or FINISHED))
    return sender


def _send(job: Job, platform: Platform, outgoing: Outgoing, link: Link | None, run: Run | None) -> None:
    messages = platform.adapter.render(compose(outgoing, platform, link, run))
    for number, message in list(enumerate(messages, 1))[job.parts_sent :]:
        platform.adapter.send(link.address if link else outgoing.address, message, job.sign if number == 1 else "")
        if number < len(messages):
            _save(job, parts_sent=number)


def _is_running(job: Job) -> bool:
    return Run.objects.filter(pk=str(job.run_id), status__in=Run.UNFINISHED).exists()


def _received_from(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(stage=Job.Stage.RECEIVED, platform=job.platform, person_id=job.person_id).order_by("pk")


def _save(job: Job, **changes: Any) -> None:
    """Write to the job and renew the claim on it, unless someone else has claimed it since it was read."""
    changes = {"due_at": timezone.now() + CLAIM, **changes}
    if not Job.objects.filter(pk=job.pk, claims=job.claims).update(**changes):
        raise ClaimLost
    for name, value in changes.items():
        setattr(job, name, value)

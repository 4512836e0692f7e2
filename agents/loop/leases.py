"""Claiming a run's next step, and keeping the claim alive while the step takes its time."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import Error, connections
from django.db.models import F, Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from agents.loop import quarantine
from agents.models import Run
from hrassist.system.running import lifetime

logger = logging.getLogger(__name__)

_held: set[uuid.UUID] = set()
_lock = threading.Lock()
_renewer: threading.Thread | None = None


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.STEP_LEASE_SECONDS)


@contextmanager
def claim(run_id: uuid.UUID | str, number: int) -> Iterator[uuid.UUID | None]:
    """Yield the fencing token for step `number`, or None if that step is stored already or someone else is on it."""
    token = uuid.uuid4()
    # Nearly every step is a first attempt, so the count is read only when that guess fails.
    earlier: int | None = 0
    while earlier is not None:
        with quarantine.attempt_limit.admit(earlier + 1):
            unclaimed = _unclaimed(run_id, number).filter(attempts=earlier)
            if unclaimed.update(
                lease_token=token, lease_until=lease_end(), status=Run.Status.RUNNING, attempts=earlier + 1
            ):
                with _holding(token):
                    yield token
                return
        earlier = _unclaimed(run_id, number).values_list("attempts", flat=True).first()
    yield None


def _unclaimed(run_id: uuid.UUID | str, number: int) -> QuerySet[Run]:
    is_free = Q(lease_token=None) | Q(lease_until__lt=timezone.now())
    return Run.objects.filter(is_free, pk=run_id, status__in=Run.UNFINISHED, steps_done=number - 1)


def renew() -> None:
    """Extend every lease that this process holds."""
    if tokens := _tokens():
        Run.objects.filter(status=Run.Status.RUNNING, lease_token__in=tokens).update(lease_until=lease_end())


@receiver(lifetime.abandoning)
def hand_back(**signal: Any) -> None:
    """Free this process's steps for the next sweep. Being shut down does not count as one of their attempts."""
    ours = Run.objects.filter(status=Run.Status.RUNNING, lease_token__in=_tokens())
    ours.update(lease_token=None, lease_until=timezone.now(), attempts=F("attempts") - 1)


def _tokens() -> list[uuid.UUID]:
    with _lock:
        return list(_held)


@contextmanager
def _holding(token: uuid.UUID) -> Iterator[None]:
    global _renewer
    with _lock:
        _held.add(token)
        if _renewer is None:
            _renewer = threading.Thread(target=_keep_renewing, name="lease-renewer", daemon=True)
            _renewer.start()
    try:
        yield
    finally:
        with _lock:
            _held.discard(token)


def _keep_renewing() -> None:
    while True:
        time.sleep(settings.STEP_LEASE_SECONDS / 4)
        try:
            renew()
        except Error as error:
            logger.warning("Could not renew step leases: %s", type(error).__name__)
        finally:
            connections.close_all()

"""Claiming a run's next step, and keeping the claim alive while the step takes its time."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DatabaseError, connections
from django.db.models import F, Q
from django.utils import timezone

from agents.models import Run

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
    claimed = Run.objects.filter(
        Q(lease_token=None) | Q(lease_until__lt=timezone.now()),
        pk=run_id,
        status__in=Run.UNFINISHED,
        steps_done=number - 1,
    ).update(lease_token=token, lease_until=lease_end(), status=Run.Status.RUNNING, attempts=F("attempts") + 1)
    if not claimed:
        yield None
        return
    _hold(token)
    try:
        yield token
    finally:
        with _lock:
            _held.discard(token)


def renew() -> None:
    """Extend every lease that this process holds."""
    with _lock:
        tokens = list(_held)
    if tokens:
        Run.objects.filter(status=Run.Status.RUNNING, lease_token__in=tokens).update(lease_until=lease_end())


def _hold(token: uuid.UUID) -> None:
    global _renewer
    with _lock:
        _held.add(token)
        if _renewer is None:
            _renewer = threading.Thread(target=_keep_renewing, name="lease-renewer", daemon=True)
            _renewer.start()


def _keep_renewing() -> None:
    while True:
        time.sleep(settings.STEP_LEASE_SECONDS / 4)
        try:
            renew()
        except DatabaseError as error:
            logger.warning("Could not renew step leases: %s", type(error).__name__)
        finally:
            connections.close_all()

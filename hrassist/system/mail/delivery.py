"""Sends what is due. Any number of processes may do so at once."""

import logging
import threading
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from hrassist.system.mail import transport
from hrassist.system.mail.models import ERASED, Message

logger = logging.getLogger(__name__)

POLL_SECONDS = 1
# Longer than a conversation in which every exchange almost times out.
CLAIM = timedelta(minutes=10)
# After the first failure, the second, and so on. The last is repeated.
RETRY_SECONDS = (0, 10, 30, 60, 120, 300, 900, 1800)
GIVE_UP_AFTER = timedelta(days=5)
FAILED_KEPT = timedelta(days=30)


def is_configured() -> bool:
    return bool(settings.EMAIL_HOST and settings.DEFAULT_FROM_EMAIL)


def deliver_due(now: datetime | None = None, stop: threading.Event | None = None) -> int:
    """Try each due message once, and return how many were sent. Call it outside any transaction."""
    if not is_configured():
        return 0
    sent = 0
    outage: transport.Outage | None = None
    with transport.connected() as backend:
        for message in _claimed(now, stop):
            if outage:
                _note_failure(message, outage, now or timezone.now())
                continue
            try:
                transport.send(backend, message)
            except transport.Undelivered as fault:
                logger.warning("An email was not sent. %s", fault)
                outage = fault if isinstance(fault, transport.Outage) else None
                _note_failure(message, fault, now or timezone.now())
            else:
                Message.objects.filter(pk=message.pk).update(status=Message.Status.SENT, **ERASED)
                sent += 1
    return sent


def _claimed(now: datetime | None, stop: threading.Event | None) -> Iterator[Message]:
    waiting = Message.objects.filter(status=Message.Status.WAITING)
    # A cancellation that overtook its invitation would leave the meeting in the calendar.
    earlier = waiting.exclude(series="").filter(series=OuterRef("series"), pk__lt=OuterRef("pk"))
    for pk in list(waiting.filter(due_at__lte=now or timezone.now()).order_by("pk").values_list("pk", flat=True)):
        if stop and stop.is_set():
            return
        moment = now or timezone.now()
        message = waiting.filter(~Exists(earlier), pk=pk).first()
        if message and _unchanged(message).filter(due_at__lte=moment).update(
            due_at=moment + CLAIM, attempts=message.attempts + 1
        ):
            message.attempts += 1
            yield message


def _unchanged(message: Message) -> QuerySet[Message]:
    return Message.objects.filter(pk=message.pk, status=Message.Status.WAITING, attempts=message.attempts)


def _note_failure(message: Message, fault: transport.Undelivered, now: datetime) -> None:
    since = message.failing_since or now
    is_final = isinstance(fault, transport.Refused) or now - since >= GIVE_UP_AFTER
    wait = 0 if is_final else RETRY_SECONDS[min(message.attempts, len(RETRY_SECONDS)) - 1]
    _unchanged(message).update(
        status=Message.Status.FAILED if is_final else Message.Status.WAITING,
        due_at=now + timedelta(seconds=wait),
        failing_since=since,
        problem=str(fault),
    )


def discard_old_failures() -> None:
    old = Message.objects.filter(status=Message.Status.FAILED, due_at__lt=timezone.now() - FAILED_KEPT)
    old.update(status=Message.Status.DISCARDED, **ERASED)

"""Sends events to the one address that the operator has set, signed as the Standard Webhooks specification says."""

import base64
import hmac
import http.client
import json
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.changes.models import Delivery
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.schedule.leave import exporting
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.system.audit import services as audit
from hrassist.system.waiting import Waiting

# With pauses that double from a minute to six hours, these take about two days.
MAX_ATTEMPTS = 16
LONGEST_PAUSE = timedelta(hours=6)
SILENCE_SECONDS = 10.0
# No further delivery is begun after this long, since documents wait on the same queue.
ROUND_SECONDS = 15.0


def queue(event: str, employee: Employee, data: Mapping[str, Any], **about: Any) -> None:
    """Call in the transaction that causes the event."""
    if settings.WEBHOOK_URL:
        Delivery.objects.create(event=event, employee=employee, data=data, **about)


def queue_leave(leave: LeaveRequest) -> None:
    """For leave that has just been approved or reported, or was approved and has just been cancelled."""
    if settings.WEBHOOK_URL:
        data = dict(zip(exporting.HEADERS, exporting.row_of(leave), strict=True))
        queue(f"leave.{leave.status}", leave.employee, data, leave=leave)


def deliver_due() -> None:
    """An employee's events go in order: one waits while an earlier one has not been accepted or discarded."""
    earlier = Delivery.objects.filter(employee=OuterRef("employee"), pk__lt=OuterRef("pk"))
    deadline = time.monotonic() + ROUND_SECONDS
    while settings.WEBHOOK_URL and time.monotonic() < deadline:
        now = timezone.now()
        if (delivery := Delivery.objects.filter(~Exists(earlier), due_at__lte=now).first()) is None:
            return
        row, attempts = Delivery.objects.filter(pk=delivery.pk), delivery.attempts + 1
        pause = min(timedelta(minutes=2 ** min(attempts - 1, MAX_ATTEMPTS)), LONGEST_PAUSE)
        # This claims it. Should the process die now, it is sent again after the pause.
        if not row.filter(due_at=delivery.due_at).update(attempts=attempts, due_at=now + pause):
            continue
        if problem := _post(delivery):
            row.update(problem=problem, due_at=now + pause if attempts < MAX_ATTEMPTS else None)
        else:
            _close(delivery, "webhook.delivered", None)


@transaction.atomic
def retry(delivery: Delivery, *, actor: User) -> None:
    _require_hr(actor)
    if Delivery.objects.filter(pk=delivery.pk).update(attempts=0, due_at=timezone.now()):
        audit.record("webhook.retried", actor=actor, subject=delivery, event_id=delivery.event_id)


def discard(delivery: Delivery, *, actor: User) -> None:
    _require_hr(actor)
    _close(delivery, "webhook.discarded", actor)


def waiting(viewer: Viewer) -> Iterator[Waiting]:
    given_up = Delivery.objects.filter(due_at=None).select_related("employee")
    for delivery in given_up if viewer.is_hr else ():
        url = reverse("admin:changes_delivery_change", args=[delivery.pk])
        title, since = f"{delivery.employee.name}: {delivery.event}", timezone.localdate(delivery.created_at)
        yield Waiting(_("Not delivered to your HR system"), title, url, since)


def _require_hr(actor: User) -> None:
    if not actor.is_hr:
        raise PermissionDenied


@transaction.atomic
def _close(delivery: Delivery, outcome: str, actor: User | None) -> None:
    if Delivery.objects.filter(pk=delivery.pk).delete()[0]:
        audit.record(outcome, actor=actor, subject=delivery, event_id=delivery.event_id)


def _post(delivery: Delivery) -> str:
    """Returns the problem, if any. No redirect is followed, and the address, which may hold a token, is never said."""
    event_id, sent_at = str(delivery.event_id), str(int(time.time()))
    event = {"id": event_id, "type": delivery.event, "timestamp": delivery.created_at.isoformat()}
    body = json.dumps({**event, "data": delivery.data}).encode()
    signature = hmac.digest(settings.WEBHOOK_SECRET, f"{event_id}.{sent_at}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "HR Assist",
        "webhook-id": event_id,
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    url = urlsplit(settings.WEBHOOK_URL)
    connect = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
    try:
        with closing(connect(url.netloc, timeout=SILENCE_SECONDS)) as connection:
            connection.request("POST", url._replace(scheme="", netloc="").geturl() or "/", body, headers)
            status = connection.getresponse().status
    except TimeoutError:
        return _("The receiver took too long to answer.")
    except ssl.SSLCertVerificationError:
        return _("The receiver has a certificate that this server does not trust.")
    except (OSError, ValueError, http.client.HTTPException):
        return _("The receiver could not be reached.")
    return "" if 200 <= status < 300 else _("The receiver answered with status %d.") % status

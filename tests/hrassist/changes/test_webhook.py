"""The webhook, against a receiver on this machine."""

import base64
import hashlib
import hmac
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.urls import reverse
from django.utils import timezone

from hrassist.changes import webhook
from hrassist.changes.models import Delivery
from hrassist.config import webhook as configuration
from hrassist.employees.access import Viewer
from hrassist.schedule.leave import services as leave
from hrassist.schedule.leave.models import LeaveKind, LeaveRequest
from tests.hrassist.changes.test_changes import approved
from tests.processes import closed_port

SECRET = b"s" * 32


@pytest.fixture
def receiver(settings):
    state = SimpleNamespace(status=204, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            state.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body, **json.loads(body)))
            self.send_response(state.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        settings.WEBHOOK_URL, settings.WEBHOOK_SECRET = f"http://127.0.0.1:{server.server_port}/in?k=1", SECRET
        yield state
        server.shutdown()


def deliver_after_the_pause():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    webhook.deliver_due()


def test_an_approved_change_is_sent_once_signed_and_as_text(cast, receiver):
    value = '"}, <b>東京 =1+1'
    approved(cast, value=value)
    webhook.deliver_due()
    deliver_after_the_pause()
    (sent,) = receiver.requests
    assert (sent.path, sent.type, sent.data["employee_id"]) == ("/in?k=1", "details.approved", "E2")
    assert sent.data["value"] == value and sent.id == sent.headers["webhook-id"]
    signed = f"{sent.id}.{sent.headers['webhook-timestamp']}.{sent.body.decode()}".encode()
    expected = base64.b64encode(hmac.new(SECRET, signed, hashlib.sha256).digest()).decode()
    assert sent.headers["webhook-signature"] == f"v1,{expected}"


@pytest.mark.parametrize("status", [500, 307])
def test_a_failure_is_retried_later_with_the_same_id_and_in_order(cast, receiver, status):
    receiver.status = status
    approved(cast, value="First")
    approved(cast, value="Second")
    webhook.deliver_due()
    webhook.deliver_due()
    assert len(receiver.requests) == 1
    receiver.status = 200
    deliver_after_the_pause()
    assert [sent.data["value"] for sent in receiver.requests] == ["First", "First", "Second"]
    assert receiver.requests[0].id == receiver.requests[1].id != receiver.requests[2].id
    assert {sent.path for sent in receiver.requests} == {"/in?k=1"}


def test_what_is_given_up_waits_for_hr(cast, receiver, settings, signed_in):
    approved(cast)
    working = settings.WEBHOOK_URL
    with closed_port() as port:
        settings.WEBHOOK_URL = f"http://127.0.0.1:{port}/"
        for _ in range(webhook.MAX_ATTEMPTS + 1):
            deliver_after_the_pause()
    settings.WEBHOOK_URL, delivery = working, Delivery.objects.get(due_at=None, attempts=webhook.MAX_ATTEMPTS)
    (item,) = webhook.waiting(Viewer.of(cast.hr.user))
    assert item.url == reverse("admin:changes_delivery_change", args=[delivery.pk])
    client = signed_in(cast.hr.user)
    assert "could not be reached" in client.get(item.url).text
    client.post(item.url)
    webhook.deliver_due()
    assert [sent.id for sent in receiver.requests] == [str(delivery.event_id)]


def test_leave_is_sent_when_it_is_approved_and_when_that_is_cancelled(cast, receiver):
    days = {"first_day": "2099-03-02", "last_day": "2099-03-02", "amount": 1, "approver": cast.manager}
    kept, dropped = (
        LeaveRequest.objects.create(employee=cast.employee, kind=LeaveKind.objects.first(), key=key, **days)
        for key in "ab"
    )
    leave.cancel(dropped, actor=cast.employee.user)
    leave.decide(kept, actor=cast.manager.user, approve=True)
    leave.cancel(kept, actor=cast.employee.user)
    webhook.deliver_due()
    assert [(sent.type, sent.data["request"], sent.data["first_day"]) for sent in receiver.requests] == [
        (event, str(kept.pk), "2099-03-02") for event in ("leave.approved", "leave.cancelled")
    ]


def test_nothing_is_queued_without_an_address(cast):
    approved(cast)
    assert not Delivery.objects.exists()


def test_an_unsafe_address_or_a_weak_secret_stops_the_start(monkeypatch):
    for bad in ("http://hris.example.com/", "ftp://hris.example.com/", "https://a@hris.example.com/", "https://a/b c"):
        monkeypatch.setenv("HOOK", bad)
        with pytest.raises(ImproperlyConfigured):
            configuration.address("HOOK")
        with pytest.raises(ImproperlyConfigured):
            configuration.secret("HOOK", is_needed=True)
    monkeypatch.setenv("HOOK", good := "https://hris.example.com:8443/events?key=A1")
    assert configuration.address("HOOK") == good
    monkeypatch.setenv("HOOK", f"whsec_{base64.b64encode(SECRET).decode()}")
    assert configuration.secret("HOOK", is_needed=True) == SECRET

import ipaddress
import logging
import socket
import ssl
import threading
from contextlib import suppress
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import Mock

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from django.db.models import TextField
from django.db.models.functions import Cast
from django.urls import reverse
from django.utils import timezone

from hrassist import celery
from hrassist import settings as product
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.schedule.calendars import busy, links, reading, services, tasks
from hrassist.schedule.calendars.models import Calendar
from hrassist.system import encryption
from hrassist.system.audit.models import AuditContent, AuditEntry
from tests.hrassist.schedule.calendars.files import daily

SECRET = "/private-5f1c9a/basic.ics"


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        reply = self.server.pages.get(self.path)
        self.send_response(404 if reply is None else 302 if isinstance(reply, str) else 200)
        if isinstance(reply, str):
            self.send_header("Location", reply)
        self.end_headers()
        with suppress(OSError):
            if isinstance(reply, bytes):
                self.wfile.write(reply)
            while callable(reply):
                self.wfile.write(reply())

    def log_message(self, *arguments):
        pass


def write_certificate(path):
    key, now = ec.generate_private_key(ec.SECP256R1()), timezone.now()
    name = x509.Name.from_rfc4514_string("CN=Test calendars")
    addresses = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(addresses, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + certificate.public_bytes(pem))


@pytest.fixture
def publisher(settings, monkeypatch, tmp_path):
    """An https server whose `pages` hold bytes to send, an address to redirect to, or a function to send for ever."""
    write_certificate(tmp_path / "server.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "server.pem"))
    monkeypatch.setenv("no_proxy", "*")
    settings.CALENDAR_HOSTS = ["127.0.0.1"]
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "server.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.pages, server.asked = {SECRET: daily(9)}, []
        server.link = f"https://127.0.0.1:{server.server_port}{SECRET}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def an_hour_later():
    Calendar.objects.update(checked_at=timezone.now() - services.REFRESH_EVERY)
    tasks.refresh_due_calendars()


def state(employee):
    return busy.freshness([employee])[employee.pk]


def test_a_webcal_link_is_read_at_once_and_again_each_hour(cast, publisher, busy_hours):
    services.subscribe(cast.employee, publisher.link.replace("https", "webcal"), actor=None)
    publisher.pages[SECRET] = daily(14)
    tasks.refresh_due_calendars()
    assert busy_hours(cast.employee) == {9}
    an_hour_later()
    assert (busy_hours(cast.employee), state(cast.employee)) == ({14}, "fresh")


@pytest.mark.parametrize("broken", [None, b"<html>Sign in</html>"])
def test_a_failure_keeps_the_old_times_as_stale_until_the_link_works_again(cast, publisher, busy_hours, broken):
    services.subscribe(cast.employee, publisher.link, actor=None)
    publisher.pages[SECRET] = broken
    an_hour_later()
    an_hour_later()
    assert (busy_hours(cast.employee), state(cast.employee)) == ({9}, "stale")
    assert AuditEntry.objects.filter(event="calendars.failed").count() == 1
    publisher.pages[SECRET] = daily(9)
    an_hour_later()
    assert (busy_hours(cast.employee), state(cast.employee)) == ({9}, "fresh")


def test_the_link_is_never_shown_logged_or_audited(cast, publisher, client, caplog):
    caplog.set_level(logging.DEBUG)
    client.force_login(cast.employee.user)
    seen = client.post(reverse("calendar-link"), {"link": publisher.link}, follow=True).text
    assert "Linked to 127.0.0.1" in seen
    publisher.pages.clear()
    an_hour_later()
    seen += client.get(reverse("profile")).text
    client.force_login(cast.hr.user)
    seen += client.get(reverse("admin:calendars_calendar_changelist")).text
    assert seen.count("has no published calendar") == 2
    assert "5f1c9a" not in seen + caplog.text + str(list(AuditContent.objects.values_list("details")))


@pytest.mark.parametrize(
    ("hosts", "link", "cause"),
    [
        ([], "https://calendar.example/a.ics", "switched off"),
        (["calendar.example"], "https://other.example/a.ics", "not allowed calendars from other.example"),
        (["calendar.example"], "https://calendar.example.other.example/a.ics", "not allowed"),
        ([".calendar.example"], "https://mycalendar.example/a.ics", "not allowed"),
        (["calendar.example"], "https://calendar.example@other.example/a.ics", "not a calendar link"),
        (["calendar.example"], "http://calendar.example/a.ics", "not a calendar link"),
        (["calendar.example"], "my calendar", "not a calendar link"),
    ],
)
def test_no_connection_is_tried_to_a_host_that_is_not_allowed(settings, monkeypatch, hosts, link, cause):
    settings.CALENDAR_HOSTS = hosts
    monkeypatch.setattr(socket, "create_connection", connect := Mock(side_effect=OSError))
    with pytest.raises(Refusal, match=cause):
        links.download(link)
    connect.assert_not_called()


def test_a_redirect_is_followed_only_to_an_allowed_host(publisher):
    publisher.pages = {SECRET: "/moved.ics", "/moved.ics": daily(9)}
    assert links.download(publisher.link) == daily(9)
    publisher.pages[SECRET] = f"https://localhost:{publisher.server_port}/moved.ics"
    with pytest.raises(Refusal, match="redirected the link to an address"):
        links.download(publisher.link)
    assert publisher.asked.count("/moved.ics") == 1
    publisher.pages[SECRET] = SECRET
    with pytest.raises(Refusal, match="more than 4 times"):
        links.download(publisher.link)


@pytest.mark.parametrize(("limit", "value", "cause"), [("MAX_BYTES", 9999, "larger"), ("TOTAL_SECONDS", 0, "too long")])
def test_an_endless_download_is_refused_and_the_link_is_not_kept(cast, publisher, monkeypatch, limit, value, cause):
    for module in (links, reading):
        monkeypatch.setattr(module, limit, value, raising=False)
    publisher.pages[SECRET] = lambda: b"BEGIN:VEVENT\r\n" * 100
    with pytest.raises(Refusal, match=cause):
        services.subscribe(cast.employee, publisher.link, actor=None)
    assert not Calendar.objects.exists()


def test_an_untrusted_certificate_is_refused(publisher, monkeypatch, tmp_path):
    write_certificate(tmp_path / "other.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "other.pem"))
    with pytest.raises(Refusal, match="does not trust"):
        links.download(publisher.link)


def test_a_link_is_no_longer_read_once_its_owner_has_left_or_its_host_is_not_allowed(cast, publisher, settings):
    for person in (cast.employee, cast.colleague):
        services.subscribe(person, publisher.link, actor=None)
    Employee.objects.filter(pk=cast.colleague.pk).update(state=Employee.State.LEFT)
    an_hour_later()
    settings.CALENDAR_HOSTS = []
    an_hour_later()
    assert (len(publisher.asked), state(cast.employee)) == (3, "stale")


def test_a_refresh_does_not_undo_a_file_imported_meanwhile(cast, publisher, busy_hours):
    calendar = services.subscribe(cast.employee, publisher.link, actor=None)
    publisher.pages[SECRET] = daily(14)
    services.import_file(cast.employee, daily(11), "work.ics", actor=None)
    services.refresh(calendar)
    assert busy_hours(cast.employee) == {11}


def test_refreshing_is_periodic_and_stays_off_the_chat_queue():
    name = tasks.refresh_due_calendars.name
    assert [job.queue for job in product.PERIODIC_JOBS if job.function == name] == [celery.INDEXING_QUEUE]


def stored_link():
    return Calendar.objects.values_list(Cast("link", TextField()), flat=True).get()


def test_a_link_is_stored_encrypted_and_follows_a_change_of_key(cast, publisher, settings):
    services.subscribe(cast.employee, publisher.link, actor=None)
    assert "127.0.0.1" not in stored_link()
    settings.SECRET_KEY, settings.PREVIOUS_SECRET_KEYS = "new", [settings.SECRET_KEY]
    encryption.reencrypt()
    settings.PREVIOUS_SECRET_KEYS = []
    assert Calendar.objects.get().link == publisher.link


def test_a_link_whose_key_is_missing_goes_stale_and_works_when_the_key_is_back(cast, publisher, settings):
    services.subscribe(cast.employee, publisher.link, actor=None)
    settings.SECRET_KEY, settings.PREVIOUS_SECRET_KEYS, old = "new", ["wrong"], settings.SECRET_KEY
    encryption.reencrypt()
    an_hour_later()
    calendar = Calendar.objects.get()
    assert (state(cast.employee), calendar.problem, calendar.host) == ("stale", services.LOST_KEY, "an unknown host")
    settings.PREVIOUS_SECRET_KEYS = [old]
    an_hour_later()
    assert state(cast.employee) == "fresh"


@pytest.mark.parametrize(("days", "expected"), [(20, "fresh"), (55, "fresh"), (100, "unknown")])
def test_the_time_after_what_a_link_publishes_is_not_taken_for_free(cast, publisher, days, expected):
    now = timezone.now()
    event = f"BEGIN:VEVENT\r\nUID:a\r\nDTSTART:{now + timedelta(60):%Y%m%d}T090000Z\r\nDURATION:PT1H\r\nEND:VEVENT"
    publisher.pages[SECRET] = f"BEGIN:VCALENDAR\r\n{event}\r\nEND:VCALENDAR\r\n".encode()
    services.subscribe(cast.employee, publisher.link, actor=None)
    assert busy.freshness([cast.employee], now + timedelta(days)) == {cast.employee.pk: expected}

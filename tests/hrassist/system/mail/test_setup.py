import ssl
import threading

import pytest
from aiosmtpd.smtp import AuthResult
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command

from hrassist.errors import Refusal
from hrassist.system.mail import addresses, checks, outbox
from tests.certificates import self_signed

ANA = "ana@example.com"
OAUTH = {
    "EMAIL_HOST_USER": ANA,
    "MAIL_OAUTH_TOKEN_URL": "https://login.example.com/token",
    "MAIL_OAUTH_CLIENT_ID": "app",
    "MAIL_OAUTH_CLIENT_SECRET": "secret",
}


@pytest.mark.parametrize(
    ("read", "value"),
    [
        (addresses.sender, "HR"),
        (addresses.sender, "a@example.com, b@example.com"),
        (addresses.sender, "HR\nBcc: b <a@example.com>"),
        (addresses.server, "smtp.example.com:587"),
        (lambda name: addresses.port(name, 25), "70000"),
    ],
)
def test_a_malformed_setting_is_named(monkeypatch, read, value):
    monkeypatch.setenv("HRASSIST_MAIL_X", value)
    with pytest.raises(ImproperlyConfigured, match="HRASSIST_MAIL_X"):
        read("HRASSIST_MAIL_X")


def test_the_sender_may_have_a_name(monkeypatch):
    monkeypatch.setenv("HRASSIST_MAIL_FROM", "People, Leeds <hr@example.com>")
    assert addresses.sender("HRASSIST_MAIL_FROM") == '"People, Leeds" <hr@example.com>'


@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ({}, []),
        ({"EMAIL_HOST": ""}, ["mail.W001"]),
        ({"PUBLIC_URL": ""}, ["mail.W002"]),
        ({"DEFAULT_FROM_EMAIL": ""}, ["mail.E001"]),
        ({"EMAIL_HOST_USER": "hr"}, ["mail.E002"]),
        ({"EMAIL_HOST_USER": "hr", "EMAIL_HOST_PASSWORD": "x", "EMAIL_USE_TLS": False}, ["mail.E003"]),
        (OAUTH, []),
        (OAUTH | {"MAIL_OAUTH_CLIENT_SECRET": ""}, ["mail.E004"]),
        (OAUTH | {"MAIL_OAUTH_TOKEN_URL": "http://login.example.com/token"}, ["mail.E004"]),
        (OAUTH | {"EMAIL_USE_TLS": False}, ["mail.E003"]),
    ],
)
def test_settings_that_disagree_are_reported(settings, changes, found):
    good = {"EMAIL_HOST": "smtp.example.com", "DEFAULT_FROM_EMAIL": ANA, "PUBLIC_URL": "https://hr.example.com"}
    for name, value in (good | changes).items():
        setattr(settings, name, value)
    assert [message.id for message in checks.settings_agree()] == found


def test_check_mail_sends_one_or_names_the_cause(smtp, settings, capsys):
    call_command("check_mail", ANA)
    assert len(smtp.to(ANA)) == 1 and "accepted" in capsys.readouterr().out
    with pytest.raises(Refusal, match="not an email address"):
        call_command("check_mail", "ana")
    settings.EMAIL_USE_TLS = True
    with pytest.raises(Refusal, match="HRASSIST_MAIL_TLS"):
        call_command("check_mail", ANA)
    smtp.stop()
    with pytest.raises(Refusal, match="does not answer"):
        call_command("check_mail", ANA)
    settings.EMAIL_HOST = ""
    with pytest.raises(Refusal, match="not set up"):
        call_command("check_mail", ANA)


def test_the_password_goes_only_to_a_trusted_server_and_a_wrong_one_loses_nothing(
    db, smtp, settings, tmp_path, monkeypatch
):
    certificate, key = self_signed(tmp_path)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    seen = []

    def sign_in(server, session, envelope, mechanism, given):
        seen.append(given.password)
        return AuthResult(success=given.password == b"right", handled=False)

    smtp.stop()
    smtp.start(tls_context=context, auth_required=True, authenticator=sign_in)
    settings.EMAIL_USE_TLS, settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = True, "hr", "wrong"
    with pytest.raises(Refusal, match="certificate"):
        call_command("check_mail", ANA)
    assert seen == []
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    outbox.queue("k", [ANA], "Hello", "Text")
    assert smtp.deliver() == [] and b"wrong" in seen
    settings.EMAIL_HOST_PASSWORD = "right"
    assert len(smtp.deliver(hours=1)) == 1


def test_a_worker_sends_what_was_queued_before_it_started_on_a_thread_of_its_own(transactional_db, smtp, monkeypatch):
    from hrassist.system.mail import transport
    from hrassist.system.running import periodic, workers

    threads, sent, send = [], threading.Event(), transport.send

    def watched(backend, message):
        send(backend, message)
        threads.append(threading.current_thread().name)
        sent.set()

    monkeypatch.setattr(transport, "send", watched)
    # Only the timers are wanted here: stopping a Celery consumer changes state that the whole process shares.
    monkeypatch.setattr(workers._Worker, "__init__", lambda self, *given, **named: threading.Thread.__init__(self))
    monkeypatch.setattr(workers._Worker, "start_and_wait", lambda self: None)
    monkeypatch.setattr(workers.state, "should_stop", None)
    monkeypatch.setattr(periodic.Schedule, "run_due", lambda self, now: None)
    outbox.queue("k", [ANA], "Hello", "Text")
    try:
        with workers.working():
            assert sent.wait(60)
    finally:
        workers.task_postrun.disconnect(workers._release_connection)
    assert (threads, len(smtp.to(ANA))) == (["Mail"], 1)

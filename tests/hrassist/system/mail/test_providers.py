"""What the large mail providers do: tokens in place of passwords, and daily limits."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

import pytest
from aiosmtpd.smtp import AuthResult
from django.core.management import call_command

from hrassist.errors import Refusal
from hrassist.system.mail import outbox
from hrassist.system.mail.models import Message

ANA, BO = "ana@example.com", "bo@example.com"
CLIENT = {"grant_type": "client_credentials", "client_id": "app", "client_secret": "right", "scope": "mail"}


class TokenIssuer(BaseHTTPRequestHandler):
    def do_POST(self):
        is_known = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())) == CLIENT
        reply = {"access_token": "t0ken", "token_type": "Bearer"} if is_known else {"error": "invalid_client"}
        self.send_response_only(200 if is_known else 401)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


@pytest.fixture
def with_tokens(smtp, settings, monkeypatch):
    async def sign_in(server, arguments):
        if base64.b64decode(arguments[1]) == b"user=assist@example.com\x01auth=Bearer t0ken\x01\x01":
            return AuthResult(success=True)
        await server.challenge_auth('{"status": "401"}')
        return AuthResult(success=False, handled=False)

    smtp.stop()
    smtp.auth_XOAUTH2 = sign_in
    smtp.start(auth_required=True, auth_require_tls=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), TokenIssuer) as issuer:
        threading.Thread(target=issuer.serve_forever, args=(0.01,), daemon=True).start()
        settings.MAIL_OAUTH_TOKEN_URL = f"http://127.0.0.1:{issuer.server_port}/token"
        settings.MAIL_OAUTH_CLIENT_ID, settings.MAIL_OAUTH_CLIENT_SECRET = "app", "right"
        settings.MAIL_OAUTH_SCOPE, settings.EMAIL_HOST_USER = "mail", "assist@example.com"
        yield smtp
        issuer.shutdown()


@pytest.mark.filterwarnings("ignore:Requiring AUTH")
@pytest.mark.parametrize(
    ("setting", "cause"),
    [("MAIL_OAUTH_CLIENT_SECRET", "secret may have expired"), ("EMAIL_HOST_USER", "did not accept the token")],
)
def test_mail_is_sent_with_a_token_and_a_refused_one_loses_nothing(db, with_tokens, settings, setting, cause):
    right = getattr(settings, setting)
    setattr(settings, setting, "wrong")
    outbox.queue("k", [ANA, BO], "Hello", "Text")
    assert with_tokens.deliver() == []
    assert all(cause in message.problem for message in Message.objects.all())
    setattr(settings, setting, right)
    assert len(with_tokens.deliver(hours=1)) == 2


def test_a_server_that_has_turned_passwords_off_is_not_said_to_have_got_a_wrong_one(smtp, settings):
    refusal = AuthResult(success=False, handled=False, message="535 5.7.139 Basic authentication is disabled")
    smtp.stop()
    smtp.start(auth_require_tls=False, authenticator=lambda *given: refusal)
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "hr", "right"
    with pytest.raises(Refusal, match="no longer takes passwords"):
        call_command("check_mail", ANA)


@pytest.mark.parametrize(
    ("at", "reply"),
    [("address", "550 5.4.5 Too many today"), ("message", "550 5.4.5 Too many today"), ("message", "554 5.2.0 Quota")],
)
def test_the_senders_daily_limit_only_delays_the_queue(db, smtp, at, reply):
    if at == "address":
        smtp.refuse = dict.fromkeys([ANA, BO], reply)
    else:
        smtp.reply_to_data = reply
    outbox.queue("k", [ANA, BO], "Hello", "Text")
    assert smtp.deliver() == []
    assert all("daily limit" in message.problem for message in Message.objects.all())
    smtp.refuse, smtp.reply_to_data = {}, "250 OK"
    assert len(smtp.deliver(hours=25)) == 2


def test_a_recipients_own_trouble_holds_up_nobody_else(db, smtp):
    smtp.refuse[ANA] = "550 5.2.0 This mailbox is closed"
    outbox.queue("k", [ANA, BO], "Hello", "Text")
    assert [message["To"] for message in smtp.deliver()] == [BO]
    assert Message.objects.get(recipient=ANA).status == Message.Status.FAILED

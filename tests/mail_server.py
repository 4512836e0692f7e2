"""A real SMTP server on this machine, with the settings pointed at it."""

import email
import email.policy
import socket
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from hrassist.system.mail import outbox


class MailServer:
    """`messages` holds parsed emails, one for each recipient. `refuse[address] = "550 No such user"` rejects one."""

    def __init__(self):
        self.messages = []
        self.envelopes = []
        self.refuse = {}
        self.reply_to_data = "250 OK"
        self._controller = None
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def start(self, **options):
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="localhost", **options)
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
            self._controller = None

    def deliver(self, **later):
        """Send what is due now or, as with `hours=1`, by then. Returns every message received so far."""
        outbox.deliver_due(timezone.now() + timedelta(**later))
        return self.messages

    def to(self, address):
        return [message for message in self.messages if message["To"] == address]

    def environment(self):
        """The same settings for another process."""
        values = {"HOST": "127.0.0.1", "PORT": str(self.port), "TLS": "none", "FROM": "assist@example.com"}
        return {f"HRASSIST_MAIL_{name}": value for name, value in values.items()}

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refuse:
            return self.refuse[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if not self.reply_to_data.startswith("250"):
            return self.reply_to_data
        self.envelopes.append(envelope)
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def smtp(settings):
    server = MailServer()
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
    settings.EMAIL_HOST_USER = settings.EMAIL_HOST_PASSWORD = ""
    settings.EMAIL_USE_TLS = settings.EMAIL_USE_SSL = False
    settings.DEFAULT_FROM_EMAIL = "HR Assist <assist@example.com>"
    server.start()
    yield server
    server.stop()

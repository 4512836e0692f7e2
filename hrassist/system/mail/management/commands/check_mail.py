from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from hrassist.errors import Refusal
from hrassist.system.mail import addresses, outbox, transport
from hrassist.system.mail.models import Message


class Command(BaseCommand):
    help = "Send one test email now, and say what went wrong if the mail server does not take it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("address", help="Where to send it.")

    def handle(self, *args: Any, address: str, **options: Any) -> None:
        if not outbox.is_configured():
            raise Refusal("Email is not set up; set HRASSIST_MAIL_HOST and HRASSIST_MAIL_FROM.")
        if not addresses.is_valid(address):
            raise Refusal(f"{address!r} is not an email address.")
        body = f"HR Assist can send email. Its links will start with {outbox.absolute('/')}"
        with transport.connected() as backend:
            transport.send(backend, Message(recipient=address, subject="Test from HR Assist", body=body))
        self.stdout.write(f"The mail server accepted a test email for {address}.")

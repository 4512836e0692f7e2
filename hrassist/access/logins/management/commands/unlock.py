from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from hrassist.access.logins import lockout
from hrassist.access.logins.lookup import find_account
from hrassist.errors import Refusal


class Command(BaseCommand):
    help = "Lift the lock-out of an account, or of a network address."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="ID", help="an employee id or a username")
        parser.add_argument("--address", action="store_true", help="ID is a network address")

    def handle(self, *args: Any, name: str, address: bool, **options: Any) -> None:
        if not address:
            lockout.unlock(find_account(name), actor=None)
        elif not lockout.unlock_address(name):
            raise Refusal(f"No failed sign-in from {name[:80]!r} is on record.")
        self.stdout.write(f"{name} is not locked out.")

from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from hrassist.access.logins.lookup import find_account
from hrassist.access.sso import linking
from hrassist.errors import Refusal


class Command(BaseCommand):
    help = "Show, confirm or remove the link between an account and single sign-on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="ID", help="an employee id or a username")
        parser.add_argument("action", nargs="?", choices=["show", "confirm", "remove"], default="show")

    def handle(self, *args: Any, name: str, action: str, **options: Any) -> None:
        user = find_account(name)
        if not (identity := user.identities.filter(issuer=settings.OIDC_ISSUER).first()):
            raise Refusal(f"{user} has not tried single sign-on yet.")
        state = "confirmed" if identity.is_confirmed or action == "confirm" else "not confirmed"
        if action == "confirm":
            linking.confirm(identity, actor=None)
        elif action == "remove":
            linking.unlink(identity, actor=None)
            state = "removed"
        self.stdout.write(f"The link of {user} to {identity.matched} is {state}.")

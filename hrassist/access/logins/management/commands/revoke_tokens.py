from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction

from hrassist.access.logins import services
from hrassist.access.logins.lookup import find_account
from hrassist.accounts.models import ApiToken


class Command(BaseCommand):
    help = "Revoke every API token of each person."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("names", metavar="ID", nargs="+", help="an employee id or a username")

    def handle(self, *args: Any, names: list[str], **options: Any) -> None:
        with transaction.atomic():
            tokens = list(ApiToken.objects.filter(user__in=[find_account(name) for name in names]))
            for token in tokens:
                services.revoke_token(token, actor=None)
        self.stdout.write(f"Tokens revoked: {len(tokens)}.")

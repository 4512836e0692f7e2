from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction

from hrassist.access.logins import services
from hrassist.access.logins.lookup import find_account


class Command(BaseCommand):
    help = "Print a one-time link that sets someone's password. It is also the way back in for an administrator."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="ID", help="an employee id, or a username")
        parser.add_argument(
            "--base-url", default="http://127.0.0.1:8000", help="where HR Assist is served (default: %(default)s)"
        )

    def handle(self, *args: Any, name: str, base_url: str, **options: Any) -> None:
        with transaction.atomic():
            user = find_account(name)
            path = services.issue_password_link(user, actor=None)
        self.stderr.write(
            f"This link for {user} works once, within {services.PASSWORD_LINK_LIFETIME.days} days.", style_func=str
        )
        self.stdout.write(base_url.rstrip("/") + path)

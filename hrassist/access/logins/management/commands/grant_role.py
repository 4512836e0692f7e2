from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction

from hrassist.access.logins import services
from hrassist.accounts.models import Role
from hrassist.employees.lookup import find_employee


class Command(BaseCommand):
    help = "Give an employee a role. Giving the HR role again replaces its limit."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("employee_id", metavar="ID")
        parser.add_argument("role", type=str.lower, help=", ".join(Role.values))
        parser.add_argument("--location", action="append", help="limit the HR role to this location; may be repeated")
        parser.add_argument("--unit", action="append", help="limit the HR role to this unit; may be repeated")

    def handle(self, *args: Any, employee_id: str, role: str, **options: Any) -> None:
        limits = {"locations": options["location"] or (), "units": options["unit"] or ()}
        with transaction.atomic():
            employee = find_employee(employee_id)
            user = services.account_for(employee)
            cleared = services.grant_role(user, role, actor=None, **limits)
        limit = user.role_grants.get(role=role).limit
        self.stdout.write(f"{employee} has the {Role(role).label} role{f' for {limit}' if limit else ''}.")
        if cleared:
            self.stdout.write(services.PASSWORD_CLEARED % {"who": employee})

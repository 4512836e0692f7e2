from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.db import transaction

from hrassist.access.logins import services
from hrassist.employees.lookup import find_employee


class Command(BaseCommand):
    help = "Create an API token for each employee, and print “ID TOKEN” lines. A token cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("employee_ids", metavar="ID", nargs="+")
        parser.add_argument("--days", type=int, help="how long the tokens work (default: HRASSIST_TOKEN_DAYS)")

    def handle(self, *args: Any, employee_ids: list[str], days: int | None, **options: Any) -> None:
        with transaction.atomic():
            employees = [find_employee(employee_id) for employee_id in employee_ids]
            tokens = [
                services.create_token(services.account_for(employee), actor=None, days=days) for employee in employees
            ]
        for employee, token in zip(employees, tokens, strict=True):
            self.stdout.write(f"{employee.employee_id} {token}")

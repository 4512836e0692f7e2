from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from hrassist.access.privacy.exporting import export
from hrassist.employees.lookup import find_employee


class Command(BaseCommand):
    help = "Print everything that is stored about one employee, as JSON."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("employee_id")
        parser.add_argument("--confidential", action="store_true", help="Include confidential conversations and cases.")

    def handle(self, **options: Any) -> None:
        # A redirected stream would otherwise take the system's encoding, which may lack letters in people's names.
        if reconfigure := getattr(self.stdout, "reconfigure", None):
            reconfigure(encoding="utf-8", newline="")
        employee = find_employee(options["employee_id"])
        for piece in export(employee, actor=None, with_confidential=options["confidential"]):
            self.stdout.write(piece, ending="")

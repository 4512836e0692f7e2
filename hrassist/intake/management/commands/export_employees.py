from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from hrassist.intake.employees.exporting import export_employees


class Command(BaseCommand):
    help = "Print every employee's record, ordered by id."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=["csv", "json"], default="csv")

    def handle(self, **options: Any) -> None:
        # A redirected stream would otherwise take the system's encoding, which may lack letters in people's names.
        if reconfigure := getattr(self.stdout, "reconfigure", None):
            reconfigure(encoding="utf-8", newline="")
        for piece in export_employees(options["format"], actor=None):
            self.stdout.write(piece, ending="")

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from hrassist.employees.importing import report
from hrassist.employees.importing.services import import_employees
from hrassist.tables import options as table_options
from hrassist.tables.delimited import read_file


class Command(BaseCommand):
    help = "Create or update employees from a CSV, TSV or XLSX file. Only an id and a name are required."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        table_options.add_arguments(parser)
        parser.add_argument("--link-logins", action="store_true", help="link logins to the records with their email")

    def handle(self, **options: Any) -> None:
        plan = import_employees(
            read_file(options["file"]),
            options["file"].name,
            actor=None,
            hints=table_options.hints(options),
            corrections=table_options.corrections(options),
            link_logins=options["link_logins"],
            dry_run=options["dry_run"],
        )
        for line in report.warnings(plan, link_logins=options["link_logins"]):
            self.stderr.write(line, self.style.WARNING)
        if options["dry_run"]:
            self.stdout.write("\n".join(report.preview(plan)))
            self.stdout.write(f"Dry run, nothing was saved. Employees would be: {report.summary(plan)}.")
        else:
            self.stdout.write(f"Employees: {report.summary(plan)}.")

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from hrassist.access.privacy import erasure
from hrassist.employees.lookup import find_employee


class Command(BaseCommand):
    help = "Erase one employee from every table. This cannot be undone."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("employee_id")
        mode = parser.add_mutually_exclusive_group(required=True)
        mode.add_argument("--dry-run", action="store_true", help="Only count what would be erased.")
        mode.add_argument("--reason", help="Erase, and record this reason in the audit trail.")

    def handle(self, **options: Any) -> None:
        employee = find_employee(options["employee_id"])
        if options["dry_run"]:
            report = erasure.preview(employee, actor=None)
        else:
            report = erasure.erase(employee, options["reason"], actor=None)
        for line in report.lines:
            self.stdout.write(f"{line.label}: {line.own:,} of theirs, {line.naming:,} more that name or show them")
        for notice in report.notices:
            self.stdout.write(notice)
        self.stdout.write("Nothing was changed." if options["dry_run"] else f"{employee.employee_id} was erased.")

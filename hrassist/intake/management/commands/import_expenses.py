from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from hrassist.files.tables import options as table_options
from hrassist.files.tables.cells import quoted
from hrassist.files.tables.delimited import read_file
from hrassist.files.tables.numbers import plain
from hrassist.intake.expenses.services import import_expenses


class Command(BaseCommand):
    help = "Add expenses from a CSV file or a workbook. Importing a file twice adds nothing."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        table_options.add_arguments(parser)

    def handle(self, **options: Any) -> None:
        plan = import_expenses(
            read_file(options["file"]),
            options["file"].name,
            actor=None,
            hints=table_options.hints(options),
            corrections=table_options.corrections(options),
            dry_run=options["dry_run"],
            accept=options["accept"],
        )
        holds = [f"This file would be held for HR. {reason}" for reason in plan.holds] if options["dry_run"] else []
        for notice in holds + plan.notices:
            self.stderr.write(notice, self.style.WARNING)
        totals = ", ".join(f"{plain(total)} {currency}" for currency, total in sorted(plan.totals.items()))
        summary = plan.summary.replace(" added", f" added ({totals})") if totals else plan.summary
        if options["dry_run"]:
            self.stdout.write("Columns:")
            for field, header in plan.headers.items():
                self.stdout.write(f"  {quoted(header)} → {field}")
            self.stdout.write(f"Dry run, nothing was saved. Expenses would be: {summary}.")
        else:
            undo = f" To take this back, run undo_expense_import {plan.number}." if plan.number else ""
            self.stdout.write(f"Expenses: {summary}.{undo}")

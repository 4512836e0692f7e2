from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand
from django.utils import timezone

from hrassist.expenses.models import ExpenseImport
from hrassist.files.tables.cells import quoted
from hrassist.intake.expenses.undoing import undo


class Command(BaseCommand):
    help = "Undo an expense import. Without a number, list the imports that can be undone."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("number", nargs="?", type=int, help="the import's number in the list")

    def handle(self, **options: Any) -> None:
        if options["number"] is not None:
            self.stdout.write(undo(options["number"], actor=None))
            return
        lines = [
            f"{each.pk}  {timezone.localtime(each.imported_at):%Y-%m-%d %H:%M}  {quoted(each.filename)}"
            f"  {each.added:,} added, {each.replaced:,} replaced or removed"
            for each in ExpenseImport.objects.filter(undone_at=None).defer("repeated").order_by("pk")
        ]
        self.stdout.write("\n".join(lines) or "There is no expense import to undo.")

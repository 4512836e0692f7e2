from argparse import ArgumentParser
from datetime import date
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from hrassist.errors import Refusal
from hrassist.schedule.leave.exporting import export_leave


class Command(BaseCommand):
    help = "Print approved leave as CSV, one request a row."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--from", dest="first", metavar="YYYY-MM-DD", help="Leave that ends on or after this day.")
        parser.add_argument("--to", dest="last", metavar="YYYY-MM-DD", help="Leave that starts on or before this day.")
        parser.add_argument("--outstanding", action="store_true", help="Only what the imported balances lack.")

    def handle(self, **options: Any) -> None:
        first, last = _day(options["first"]), _day(options["last"])
        try:
            text = export_leave(actor=None, first=first, last=last, outstanding=options["outstanding"])
        except Refusal as refusal:
            raise CommandError(str(refusal)) from None
        # A redirected stream would otherwise take the system's encoding, which may lack letters in people's names.
        if reconfigure := getattr(self.stdout, "reconfigure", None):
            reconfigure(encoding="utf-8", newline="")
        self.stdout.write(text, ending="")


def _day(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise CommandError(f"{text!r} is not a date in the form YYYY-MM-DD.") from None

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand
from django.utils import timezone

from hrassist.errors import Refusal
from hrassist.intake.employees import undo


class Command(BaseCommand):
    help = "Take back the latest employee import that changed anything."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="print what would change, and change nothing")

    def handle(self, *, dry_run: bool, **options: Any) -> None:
        if (kept := undo.latest()) is None:
            raise Refusal(f"There is nothing to undo: only the latest import can be, for {undo.LIFETIME.days} days.")
        effect = undo.effect_of(kept) if dry_run else undo.undo(kept, actor=None)
        for notice in effect.notices:
            self.stderr.write(notice, self.style.WARNING)
        for heading, people in effect.lines():
            self.stdout.write(f"{heading}: {people}")
        which = f"The import of {kept.file} on {timezone.localtime(kept.at):%Y-%m-%d at %H:%M}"
        self.stdout.write(
            f"Dry run, nothing was saved. {which} would be undone." if dry_run else f"{which} was undone."
        )

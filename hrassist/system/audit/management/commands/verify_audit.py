from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from hrassist.system.audit.checkpoints import Checkpoint
from hrassist.system.audit.verifying import verify


class Command(BaseCommand):
    help = "Check that no audit entry, message or step was altered, removed or slipped in. Names the first that was."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--checkpoint", action="append", default=[], help="one printed earlier, which the chain must still contain"
        )
        parser.add_argument(
            "--print-checkpoint", action="store_true", help="print only the new checkpoint, to keep elsewhere"
        )

    def handle(self, *args: Any, checkpoint: list[str], print_checkpoint: bool, **options: Any) -> None:
        report = verify(*map(Checkpoint.parse, checkpoint))
        if print_checkpoint:
            self.stdout.write(str(report.head))
            return
        self.stdout.write(
            f"The audit trail is intact. Links: {report.head.position:,}, of which tombstones: {report.tombstones:,}."
        )
        if not report.checkpoints:
            self.stdout.write("There was no earlier checkpoint, so a cut-off end could not have been noticed.")
        self.stdout.write(f"Checkpoint: {report.head}")

from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from hrassist.backup import archive, files, restoring


class Command(BaseCommand):
    help = "Restore a backup into an empty installation, on SQLite or PostgreSQL, whichever it was made on."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `hrassist backup` wrote")
        parser.add_argument("--replace", action="store_true", help="discard everything in this installation")

    def handle(self, *args: Any, file: str | Path, replace: bool, **options: Any) -> None:
        manifest, repeated = restoring.restore(Path(file), replace=replace)
        self.stdout.write(
            f"Restored the backup of {manifest.made_at:%Y-%m-%d %H:%M} UTC. "
            f"Rows: {manifest.rows:,}. Files: {len(manifest.files):,}."
        )
        has_key = archive.SECRET_KEY in manifest.checksums
        if manifest.key_fingerprint != files.key_fingerprint() and not (has_key and files.key_is_generated()):
            remedy = "the contents of secret-key in the data folder" if has_key else "the value that it had then"
            self.stdout.write(f"The backup was made with another secret key; set HRASSIST_SECRET_KEY to {remedy}.")
        for label, count in repeated.items():
            self.stdout.write(f"{label}: {count:,}.")
        if not replace:
            self.stdout.write("This installation knew of no later erasures: anyone erased since must be erased again.")

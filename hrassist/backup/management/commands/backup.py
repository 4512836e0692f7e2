from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from hrassist.backup import archive, making, passphrases


class Command(BaseCommand):
    help = "Write the database, the stored files and the secret key to one file. The server can keep running."
    # A setting that is wrong elsewhere must not stand in the way of a backup.
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the backup to write; an earlier one of this name is replaced")
        parser.add_argument(
            "--encrypt", action="store_true", help=f"ask for a passphrase, unless {passphrases.VARIABLE} gives one"
        )

    def handle(self, *args: Any, file: str | Path, encrypt: bool, **options: Any) -> None:
        passphrase = passphrases.for_backup(is_required=encrypt)
        manifest = making.back_up(Path(file), passphrase)
        self.stdout.write(f"Backed up to {file}. Rows: {manifest.rows:,}. Files: {len(manifest.files):,}.")
        self.stdout.write("It is encrypted." if passphrase else "It is not encrypted; --encrypt asks for a passphrase.")
        if archive.SECRET_KEY not in manifest.checksums:
            self.stdout.write("HRASSIST_SECRET_KEY is not in the backup; keep it too.")
        if not making.can_be_audited(frozenset(manifest.migrations)):
            self.stdout.write("The audit trail is from an earlier version, so this backup is not recorded in it.")

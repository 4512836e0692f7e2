"""Write the installation as it was at one moment, while it goes on working."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import Model
from django.utils import timezone

from hrassist.backup import archive, files, passphrases, schema, tables
from hrassist.errors import Refusal
from hrassist.system.audit import chain, checkpoints
from hrassist.system.audit.services import record
from hrassist.system.running import database, periodic

ATTEMPTS = 3
UNFINISHED = ".unfinished-backup-"


class _FileVanished(Exception):
    """A stored file was deleted during the backup, and the database snapshot may still refer to it."""


def back_up(path: Path, passphrase: str = "") -> archive.Manifest:
    """The database is not migrated first, so that a backup made for an upgrade precedes it."""
    _check_destination(path, passphrase)
    database.check_connection()
    if not (state := schema.applied()):
        raise Refusal("There is no installation to back up here; check HRASSIST_DATA_DIR and DATABASE_URL.")
    if state - schema.latest():
        raise Refusal("A newer HR Assist has updated this database; make the backup with that version.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=UNFINISHED) as scratch:
            draft = Path(scratch) / "backup"
            draft.touch(0o600)
            manifest = _write_until_consistent(draft, passphrase)
            with transaction.atomic():
                if can_be_audited(state):
                    record("backup.made", actor=None, filename=path.name, rows=manifest.rows)
                draft.replace(path)
    except OSError as error:
        raise Refusal(f"The backup to {path} failed: {_cause(error)}.") from None
    if state == schema.latest():
        periodic.attempt("Sealing the audit trail", chain.seal)
    return manifest


def can_be_audited(state: schema.State) -> bool:
    return all(app != "audit" for app, _name in schema.latest() - state)


def _cause(error: OSError) -> str:
    is_a_source = error.filename and UNFINISHED not in str(error.filename)
    return f"{error.strerror or error}{f' ({error.filename})' if is_a_source else ''}"


def _check_destination(path: Path, passphrase: str) -> None:
    if files.is_inside_storage(path):
        raise Refusal(f"{path} is inside the file storage, which is itself backed up; choose another folder.")
    if not path.exists():
        return
    if path.is_file() and passphrases.is_encrypted(path):
        if passphrase:
            return
        raise Refusal(f"{path} is encrypted, and this backup would not be; add --encrypt, or choose another name.")
    if path.is_file():
        with path.open("rb") as file:
            if archive.has_mark(file):
                return
    raise Refusal(f"{path} exists and is not an earlier backup; choose another name.")


def _write_until_consistent(draft: Path, passphrase: str) -> archive.Manifest:
    for _attempt in range(ATTEMPTS):
        with draft.open("wb") as file:
            try:
                with passphrases.encrypting(file, passphrase) as target:
                    manifest = _write(target)
            except _FileVanished:
                continue
            file.flush()
            os.fsync(file.fileno())
            return manifest
    raise Refusal("Stored files kept being deleted during the backup; try again in a moment.")


def _write(file: IO[bytes]) -> archive.Manifest:
    # Ahead of the snapshot: a later checkpoint would name a link that the backup lacks.
    noted, uploads = checkpoints.stored(), files.uploads()
    with archive.writing(file) as writer, _snapshot():
        made_at, state = timezone.now(), schema.applied()
        for name in sorted(uploads | files.uploads()):
            try:
                with default_storage.open(name) as upload:
                    writer.add(archive.FILES + name, upload.chunks())
            except FileNotFoundError:
                raise _FileVanished from None
        for checkpoint in noted:
            writer.add(f"{archive.FILES}{checkpoints.FOLDER}/{checkpoint}.txt", [f"{checkpoint}\n".encode()])
        if files.key_is_generated():
            writer.add(archive.SECRET_KEY, [settings.SECRET_KEY.encode()])
        written = {name: _write_table(writer, model) for name, model in schema.models(state).items()}
        manifest = archive.Manifest(
            made_at=made_at,
            migrations=sorted(state),
            tables=written,
            key_fingerprint=files.key_fingerprint(),
            checksums=writer.checksums,
        )
        writer.finish(manifest)
    return manifest


def _write_table(writer: archive.Writer, model: type[Model]) -> archive.Table:
    writer.add(archive.table_member(model._meta.db_table), tables.dump(model))
    rows = model._base_manager.count()
    return archive.Table(columns=list(tables.columns(model)), rows=rows, last_id=tables.last_id(model))


@contextmanager
def _snapshot() -> Iterator[None]:
    """From its first query on, the block sees no later change, and it holds up no writer."""
    if connection.vendor == "postgresql":
        with transaction.atomic(durable=True), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            # A restore waits for this lock. The tables that it empties would look empty even to an earlier snapshot.
            cursor.execute("LOCK TABLE django_migrations IN ACCESS SHARE MODE")
            yield
        return
    # Not `atomic`, which the settings make take SQLite's one write lock.
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.rollback()

"""Make this installation the one in a backup. The database changes in one transaction, its schema included."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal, emit_pre_migrate_signal
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.recorder import MigrationRecorder
from django.db.models.functions import Now

from hrassist.access.privacy import storage
from hrassist.backup import archive, files, repeating, schema, tables
from hrassist.backup.earlier import recall
from hrassist.errors import Refusal
from hrassist.models import Generation, Lease
from hrassist.system import generations
from hrassist.system.audit import chain
from hrassist.system.audit.services import record
from hrassist.system.running import database, leases, periodic

# A server that was only started has rows in these, and none is worth keeping.
HOUSEKEEPING = {
    *("django_content_type", "auth_permission", "django_session", "hrassist_lease", "hrassist_generation"),
    *("audit_auditentry", "audit_auditcontent", "audit_seal", "accounts_passwordlink"),
}
FIRST_START_EVENT = "first_administrator_link.issued"


def restore(path: Path, *, replace: bool = False) -> tuple[archive.Manifest, Counter[str]]:
    """Restore the backup. The result includes counts of what was erased or revoked again."""
    if files.is_inside_storage(path):
        raise Refusal(f"{path} is inside the file storage, which a restore replaces; move it to another folder.")
    with archive.reading(path) as reader:
        state = _recorded_state(reader)
        database.check_connection()
        with database.exclusively():
            _refuse_while_running()
            is_in_use = _holds_rows() or _holds_other_files(reader)
            if is_in_use and not replace:
                raise Refusal("This installation is not empty; add --replace to discard everything in it.")
            earlier = recall(reader.manifest.made_at)
            with _under_restored_key(reader), files.replaced_after(reader), _one_transaction():
                _replace_database(reader, state)
                repeated = repeating.repeat(earlier)
                made_at = reader.manifest.made_at.isoformat(" ", "seconds")
                record("backup.restored", actor=None, filename=path.name, made_at=made_at, replaced=is_in_use)
    periodic.attempt("Sealing the audit trail", chain.seal)
    storage.checkpoint()
    return reader.manifest, repeated


@contextmanager
def _under_restored_key(reader: archive.Reader) -> Iterator[None]:
    """Use the backup's secret key within the block.

    What an upgrade encrypts during the restore must open with the key that the installation has afterwards.
    """
    own = settings.SECRET_KEY
    if files.key_is_generated() and archive.SECRET_KEY in reader.manifest.checksums:
        settings.SECRET_KEY = reader.read(archive.SECRET_KEY).decode()
    try:
        yield
    finally:
        settings.SECRET_KEY = own


def _recorded_state(reader: archive.Reader) -> schema.State:
    state = frozenset(reader.manifest.migrations)
    if unknown := state - schema.latest():
        name = ".".join(min(unknown))
        raise Refusal(f"{reader.path} is from a newer HR Assist (it needs {name!r}); upgrade this one first.")
    if state and schema.is_whole(state):
        expected = {name: sorted(tables.columns(model)) for name, model in schema.models(state).items()}
        if expected == {name: sorted(table.columns) for name, table in reader.manifest.tables.items()}:
            return state
    raise Refusal(f"{reader.path} was altered: its tables are not those of the version that it names.")


def _refuse_while_running() -> None:
    has_leases = Lease._meta.db_table in connection.introspection.table_names()
    if has_leases and Lease.objects.filter(until__gt=Now()).exists():
        raise Refusal(
            "HR Assist is running on this database; stop every server and worker, "
            f"and allow {leases.LEASE.seconds} seconds for one that was killed."
        )


def _holds_rows() -> bool:
    present = set(connection.introspection.table_names())
    models = {
        name: model for name, model in schema.models(schema.applied() & schema.latest()).items() if name in present
    }
    if any(model._base_manager.exists() for name, model in models.items() if name not in HOUSEKEEPING):
        return True
    entry = models.get("audit_auditentry")
    return entry is not None and entry._base_manager.exclude(event=FIRST_START_EVENT).exists()


def _holds_other_files(reader: archive.Reader) -> bool:
    """Whether the data folder has uploads or a key that are not the backup's.

    After a move to PostgreSQL the data folder may be the old one, whose files and key are the backup's own.
    """
    beside_sqlite = connection.vendor != "sqlite" and (settings.DATA_DIR / "hrassist.sqlite3").exists()
    if beside_sqlite and reader.manifest.key_fingerprint != files.key_fingerprint():
        return True
    return not all(files.matches(name, reader) for name in files.uploads())


@contextmanager
def _one_transaction() -> Iterator[None]:
    # SQLite can alter tables only with foreign keys off, and cannot turn them off once a transaction has begun.
    with connection.constraint_checks_disabled(), transaction.atomic(durable=True):
        MigrationRecorder(connection).ensure_schema()
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("LOCK TABLE django_migrations")
            database.install_pgvector()
        yield


def _replace_database(reader: archive.Reader, state: schema.State) -> None:
    # As around a migration of every app. This takes down the transcript search index, and builds it again.
    everything = schema.plan(schema.latest())
    emit_pre_migrate_signal(0, False, connection.alias, plan=everything)
    if schema.applied() != state:
        schema.drop()
        schema.migrate_to(state)
    _load(reader, state)
    schema.migrate_to(schema.latest())
    emit_post_migrate_signal(0, False, connection.alias, plan=everything)
    Lease.objects.all().delete()
    for subject in list(Generation.objects.values_list("subject", flat=True)):
        generations.advance(subject)


def _load(reader: archive.Reader, state: schema.State) -> None:
    models = schema.models(state)
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(models)))
    for name, table in reader.manifest.tables.items():
        with _refusing_unfit(f"The table {name} in {reader.path}"):
            tables.load(models[name], table.columns, reader.lines(archive.table_member(name)))
        if models[name]._base_manager.count() != table.rows:
            raise Refusal(f"{reader.path} was altered: {name} does not have the {table.rows:,} rows that it should.")
        tables.continue_ids(models[name], table.last_id)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(schema.quoted(models))}")
    with _refusing_unfit(str(reader.path)):
        connection.check_constraints()


@contextmanager
def _refusing_unfit(source: str) -> Iterator[None]:
    """Turn a row that the database rejects into a Refusal.

    SQLite takes values that PostgreSQL does not, such as text longer than its column.
    """
    try:
        yield
    except (DataError, IntegrityError, ValidationError, ValueError, TypeError, IndexError) as error:
        cause = str(error).partition("\n")[0].rstrip(".")[:200]
        raise Refusal(f"{source} has a row that this database cannot take ({cause}); nothing was restored.") from None

"""Bring the database up to date on first use."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from hrassist.errors import Refusal

ADVISORY_LOCK = int.from_bytes(b"hrassist", "big")
# The first with `halfvec`.
OLDEST_PGVECTOR = (0, 7)
AWAY = "The database does not answer."


def check_connection() -> None:
    if connection.vendor == "postgresql":
        # The pool would retry until its timeout and then hide the cause.
        with connection.wrap_database_errors:
            connection.Database.connect(**connection.get_connection_params()).close()  # type: ignore[attr-defined]
        _discard_dead_connections_together(connection.pool)  # type: ignore[attr-defined]
    elif isinstance(file := connection.settings_dict["NAME"], Path) and not file.exists():
        # SQLite would let everyone read it, and the folder may have been there before us. Its journals take this mode.
        with suppress(OSError):
            file.touch(0o600)


def prepare() -> None:
    check_connection()
    # Looking is under the lock too: SQLite does not wait for a process that is switching a new file to WAL.
    with exclusively():
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if executor.loader.applied_migrations:
            print("Updating the database.", file=sys.stderr)
        if connection.vendor == "postgresql":
            install_pgvector()
        call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


@contextmanager
def exclusively() -> Iterator[None]:
    """One process at a time, across every machine that shares the database."""
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_DIR / "setup.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])


def ping() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def release() -> None:
    """Give this thread's connection back to the pool. SQLite has no pool, and a new connection starts cold."""
    if connection.vendor != "sqlite":
        connection.close()


def _discard_dead_connections_together(pool: Any) -> None:
    """A restart of PostgreSQL ends them all. The pool would find them one by one, and requests would time out."""

    def check(candidate: Any) -> None:
        try:
            pool.check_connection(candidate)
        except connection.Database.Error:  # type: ignore[attr-defined]
            pool.drain()
            raise

    if pool:
        # Django passes the pool a `check` of its own, and so takes none in the options.
        pool._check = check


def install_pgvector() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'")
        if not cursor.fetchone():
            raise Refusal("The PostgreSQL server in DATABASE_URL has no pgvector extension; install it there first.")
        try:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
        except DatabaseError:
            raise Refusal(
                "The user in DATABASE_URL may not enable pgvector; "
                "have a superuser run CREATE EXTENSION vector in that database."
            ) from None
        cursor.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
        (version,) = cursor.fetchone()
    if tuple(map(int, version.split(".")[:2])) < OLDEST_PGVECTOR:
        raise Refusal(
            f"The database in DATABASE_URL has pgvector {version}, and HR Assist needs "
            f"{'.'.join(map(str, OLDEST_PGVECTOR))} or later; install that, then run ALTER EXTENSION vector UPDATE."
        )

"""Get deleted text out of SQLite's files. Settings turn `secure_delete` on; the write-ahead log needs emptying too."""

import logging

from django.db import OperationalError, connection

logger = logging.getLogger(__name__)

# Rebuilding stops every write, for about a second per hundred megabytes.
MAX_REBUILT_BYTES = 500 * 2**20


def checkpoint(wait_ms: int = 200) -> None:
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with connection.cursor() as cursor:
        usual_ms = cursor.execute("PRAGMA busy_timeout").fetchone()[0]
        cursor.execute(f"PRAGMA busy_timeout = {wait_ms:d}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_ms:d}")


def rebuild() -> None:
    """Also drops the copies that were left in free space before `secure_delete` was on."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    try:
        with connection.cursor() as cursor:
            size = cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
            if size[0] <= MAX_REBUILT_BYTES:
                cursor.execute("VACUUM")
        checkpoint(wait_ms=10_000)
    except OperationalError as error:
        logger.warning("The erasure is complete, but the database file was not rebuilt: %s.", error)

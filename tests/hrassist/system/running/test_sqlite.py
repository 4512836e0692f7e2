"""Connections that are kept from one request for the next."""

import sqlite3

import pytest
from django.db import ConnectionHandler

from hrassist.system.running.sqlite.base import reusing_connections


@pytest.fixture
def database(tmp_path, django_db_blocker):
    options = {"init_command": "PRAGMA journal_mode=WAL"}
    described = {"ENGINE": "hrassist.system.running.sqlite", "NAME": tmp_path / "db", "OPTIONS": options}
    with django_db_blocker.unblock():
        wrapper = ConnectionHandler({"default": described})["default"]
        wrapper.cursor().execute("CREATE TABLE grants AS SELECT 1 AS id UNION SELECT 2 UNION SELECT 3")
        yield wrapper
        wrapper.close()


def test_a_connection_is_reused_and_at_last_closed(database):
    first = database.connection
    with reusing_connections():
        database.close()
        database.connect()
        assert database.connection is first
        database.close()
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        first.execute("SELECT 1")


def test_a_half_read_query_does_not_hide_later_changes(database, tmp_path):
    with reusing_connections():
        abandoned = database.cursor()
        abandoned.execute("SELECT id FROM grants").fetchone()
        database.close()
        other = sqlite3.connect(tmp_path / "db", isolation_level=None)
        other.execute("DELETE FROM grants")
        other.close()

        assert database.cursor().execute("SELECT count(*) FROM grants").fetchone() == (0,)


def test_an_open_transaction_is_not_passed_on(database):
    with reusing_connections():
        database.cursor().execute("BEGIN").execute("DELETE FROM grants")
        database.close()

        assert database.cursor().execute("SELECT count(*) FROM grants").fetchone() == (3,)

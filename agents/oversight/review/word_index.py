"""The index behind transcript search. The database keeps it in step with the runs, deletions included.

It is installed after every `migrate`, not by a migration: SQLite drops a table's triggers whenever Django alters it.
"""

from typing import Any

from django.db import connection, connections, transaction

from agents.core.steps import OwnStep
from agents.oversight.review import private

# `private.private_steps` in SQL. The names in it are filled in by `_with_names`.
_IS_PRIVATE = (
    "EXISTS (SELECT 1 FROM agents_step WHERE run_id = {run}.id AND action NOT IN (:open_actions)"
    f" AND NOT (action = '{OwnStep.REPLY}' AND agent IN (:open_agents)))"
)
_VALUES = "k.id, {run}.text, iif(k.is_private, '', {run}.answer), iif(k.is_private, {run}.answer, '')"
_ADD = f"""
    INSERT INTO review_word_keys (run_id, is_private) VALUES (new.id, {_IS_PRIVATE.format(run="new")});
    INSERT INTO review_words (rowid, question, answer, private)
        SELECT {_VALUES.format(run="new")} FROM review_word_keys k WHERE k.run_id = new.id;"""
_REMOVE = f"""
    INSERT INTO review_words (review_words, rowid, question, answer, private)
        SELECT 'delete', {_VALUES.format(run="old")} FROM review_word_keys k WHERE k.run_id = old.id;
    DELETE FROM review_word_keys WHERE run_id = old.id;"""
_TRIGGERS = {
    "review_words_insert": f"AFTER INSERT ON agents_run BEGIN {_ADD} END",
    "review_words_update": "AFTER UPDATE OF text, answer ON agents_run"
    f" WHEN old.text != new.text OR old.answer != new.answer BEGIN {_REMOVE} {_ADD} END",
    "review_words_delete": f"AFTER DELETE ON agents_run BEGIN {_REMOVE}"
    " INSERT OR IGNORE INTO review_words_stale VALUES (1); END",
}
_SQLITE = [
    *(f"DROP TABLE IF EXISTS {table}" for table in ("review_words", "review_word_keys", "review_words_stale")),
    # The run's own rowid would not do as a key: VACUUM may renumber it.
    "CREATE TABLE review_word_keys (id INTEGER PRIMARY KEY, run_id TEXT NOT NULL UNIQUE, is_private INTEGER NOT NULL)",
    "CREATE TABLE review_words_stale (id INTEGER PRIMARY KEY)",
    "CREATE VIRTUAL TABLE review_words USING fts5(question, answer, private,"
    " content='', columnsize=0, tokenize='unicode61 remove_diacritics 2')",
    "INSERT INTO review_word_keys (run_id, is_private)"
    f" SELECT r.id, {_IS_PRIVATE.format(run='r')} FROM agents_run r ORDER BY r.created_at",
    "INSERT INTO review_words (rowid, question, answer, private)"
    f" SELECT {_VALUES.format(run='r')} FROM review_word_keys k JOIN agents_run r ON r.id = k.run_id ORDER BY k.id",
    *(f"CREATE TRIGGER {name} {body}" for name, body in _TRIGGERS.items()),
]
# Punctuation becomes a space first, or PostgreSQL would take "and/or" or an address for one word.
VECTOR = "to_tsvector('simple', regexp_replace({text}, '[[:punct:]]', ' ', 'g'))"
_POSTGRESQL = f"CREATE INDEX IF NOT EXISTS review_words ON agents_run USING gin ({VECTOR})".format(
    text="text || ' ' || answer"
)


def drop_triggers(using: str, plan: Any = (), **signal: Any) -> None:
    """They name both tables, and SQLite cannot rebuild a table while another's trigger does."""
    if connections[using].vendor == "sqlite" and any(migration.app_label == "agents" for migration, _ in plan):
        with connections[using].cursor() as cursor:
            for name in _TRIGGERS:
                cursor.execute(f"DROP TRIGGER IF EXISTS {name}")


def install(using: str, **signal: Any) -> None:
    database = connections[using]
    if "agents_step" not in database.introspection.table_names():
        return
    with transaction.atomic(using), database.cursor() as cursor:
        if database.vendor == "postgresql":
            cursor.execute(_POSTGRESQL)
            return
        cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
        present = dict(cursor.fetchall())
        if any(present.get(name) != _with_names(f"CREATE TRIGGER {name} {body}") for name, body in _TRIGGERS.items()):
            for statement in (*(f"DROP TRIGGER IF EXISTS {name}" for name in _TRIGGERS), *_SQLITE):
                cursor.execute(_with_names(statement))


def _with_names(sql: str) -> str:
    """A trigger takes no parameters, and the names are known only once every app has registered its agents."""
    for key, names in ((":open_actions", private.open_actions()), (":open_agents", private.open_agents())):
        sql = sql.replace(key, ", ".join("'" + name.replace("'", "''") + "'" for name in names))
    return sql


def compact() -> None:
    """A deleted run is at once beyond search, but SQLite keeps its words until the index is rewritten."""
    if connection.vendor != "sqlite":
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("DELETE FROM review_words_stale")
        if cursor.rowcount:
            cursor.execute("INSERT INTO review_words (review_words) VALUES ('optimize')")

"""An empty, migrated database that tests and the processes that they start copy, instead of each migrating its own."""

import atexit
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import uuid
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import django
import psycopg
from filelock import FileLock
from platformdirs import user_cache_path

ROOT = Path(__file__).resolve().parents[1]
# The transcript search index is made after the migrations, by its own module.
SCHEMA_FILES = ("migrations/*.py", "word_index.py")


def copy_sqlite(target):
    shutil.copy(_sqlite_file(), target)


@cache
def _sqlite_file():
    """Kept from run to run, under a name that changes with the schema."""
    packages = [ROOT / name for name in ("hrassist", "policies", "agents")]
    sources = sorted(path.read_bytes() for top in packages for pattern in SCHEMA_FILES for path in top.rglob(pattern))
    digest = hashlib.sha256(b"".join([django.__version__.encode(), *sources])).hexdigest()[:16]
    path = user_cache_path("hrassist-tests", ensure_exists=True) / f"{digest}.sqlite3"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                _migrate(folder, "")
                Path(folder, "hrassist.sqlite3").rename(path)
    return path


@cache
def postgresql_template(server_url):
    """The name of a database to create others from. It is dropped when the tests end."""
    name = f"hrassist_migrated_{uuid.uuid4().hex}"
    _execute(server_url, f"CREATE DATABASE {name}")
    atexit.register(_execute, server_url, f"DROP DATABASE {name} WITH (FORCE)")
    with tempfile.TemporaryDirectory() as folder:
        _migrate(folder, urlsplit(server_url)._replace(path=f"/{name}").geturl())
    return name


def _migrate(folder, database_url):
    environment = os.environ | {"HRASSIST_DATA_DIR": folder, "DATABASE_URL": database_url, "REDIS_URL": ""}
    environment["DJANGO_SETTINGS_MODULE"] = "hrassist.settings"
    command = [sys.executable, ROOT / "manage.py", "migrate", "--skip-checks"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def _execute(server_url, statement):
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(statement)

"""Hundreds of tests index the same small handbooks, so the real models' outputs are kept on disk.

All test processes share them, from run to run. A newly converted model, or a change to how it is run, starts afresh.
"""

import hashlib
import inspect
import pickle
import sqlite3
from functools import cache
from importlib.metadata import version
from threading import Lock

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from hrassist.ml.encoders import runtime
from hrassist.ml.encoders.cache import GRAPH

_run = runtime.Encoder.run
_one_thread = Lock()
_FILE = user_cache_path("hrassist-tests", ensure_exists=True) / "encoder-outputs.sqlite3"


@cache
def _outputs():
    database = sqlite3.connect(_FILE, timeout=60, isolation_level=None, check_same_thread=False)
    # Changing the journal mode does not wait for another process that does the same.
    with FileLock(_FILE.with_suffix(".lock")):
        database.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
        database.execute("CREATE TABLE IF NOT EXISTS output (key PRIMARY KEY, value)")
    return database


@cache
def _identity(encoder):
    graph = encoder.folder / GRAPH
    recipe = (str(graph), graph.stat().st_mtime_ns, inspect.getsource(runtime), version("onnxruntime"))
    return hashlib.sha256(repr(recipe).encode()).hexdigest()


def _remembered_run(encoder, ids, types):
    key = hashlib.sha256(repr((_identity(encoder), list(ids), list(types))).encode()).digest()
    with _one_thread:
        found = _outputs().execute("SELECT value FROM output WHERE key = ?", [key]).fetchone()
    if found:
        return pickle.loads(found[0])
    result = _run(encoder, ids, types)
    with _one_thread:
        _outputs().execute("INSERT OR IGNORE INTO output VALUES (?, ?)", [key, pickle.dumps(result)])
    return result


@pytest.fixture(autouse=True)
def remembered_encoders(request, monkeypatch):
    # The encoders' own tests compare one call with another.
    if request.path.parent.name != "encoders":
        monkeypatch.setattr(runtime.Encoder, "run", _remembered_run)

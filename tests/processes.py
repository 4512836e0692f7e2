"""Real `hrassist` processes on a scratch data folder and a free port.

    with served() as site:                    # the demo company; or the `site` fixture, shared by the whole session
        site.url, site.ask("L1014", "…"), site.run("import_policies", path)

When the suite runs with DATABASE_URL and REDIS_URL, each installation gets a database of its own on each server,
and `served` starts a separate worker.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
import redis

from tests import migrated

HRASSIST = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]
DATABASE_URL = os.environ.get("DATABASE_URL", "")
REDIS_URL = os.environ.get("REDIS_URL", "")
# Long enough for a first start to download its models on a busy machine.
PATIENCE_SECONDS = 300

needs_postgresql = pytest.mark.skipif(not DATABASE_URL, reason="needs DATABASE_URL")
sqlite_only = pytest.mark.skipif(bool(DATABASE_URL), reason="would repeat the run without DATABASE_URL")
needs_redis = pytest.mark.skipif(not (DATABASE_URL and REDIS_URL), reason="needs DATABASE_URL and REDIS_URL")

_without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def closed_port():
    """A loopback port that refuses connections, and that nothing else can take meanwhile."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


class Process:
    def __init__(self, command, environment, log):
        self._log = log
        with log.open("wb") as file:
            self.popen = subprocess.Popen(
                command, env=environment, cwd=log.parent, stdin=subprocess.DEVNULL, stdout=file, stderr=file
            )

    @property
    def output(self):
        """Standard output and standard error so far."""
        return self._log.read_text(errors="replace")

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert self.popen.poll() is None, f"The process ended with {self.popen.returncode}:\n{self.output}"
            assert time.monotonic() < deadline, f"The process did not get there:\n{self.output}"
            time.sleep(0.05)

    def stop(self):
        self.popen.terminate()
        try:
            return self.popen.wait(40)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            return self.popen.wait()


class Installation:
    """One data folder, the commands that run on it and its HTTP address."""

    def __init__(self, folder, environment, command, cleanup):
        self.folder, self.data_dir = folder, folder / "data"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.server = self.worker = None
        self._command, self._cleanup, self._tokens = command, cleanup, {}
        ours = ("HRASSIST_", "OPENAI_", "AZURE_OPENAI_", "SLACK_", "DJANGO_", "DATABASE_URL", "REDIS_URL")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.environment = {
            **inherited,
            "HRASSIST_DATA_DIR": str(self.data_dir),
            "HRASSIST_MESSAGES_PER_MINUTE": "0",
            "HRASSIST_DEMO_QUESTIONS": "false",
            **environment,
        }

    def run(self, *arguments, **environment):
        """Run a command to its end; returns the CompletedProcess."""
        return subprocess.run(
            [*self._command, *map(str, arguments)],
            env=self.environment | environment,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )

    def start(self, *arguments):
        log = self.folder / f"{arguments[0]}-{uuid.uuid4().hex[:6]}.log"
        process = Process([*self._command, *map(str, arguments)], self.environment, log)
        self._cleanup.callback(process.stop)
        return process

    def serve(self, *arguments):
        """Start `serve`, and a worker if one is needed; returns once a question can be answered."""
        self.server = self.start("serve", "--port", self.port, *arguments)
        if self.environment.get("REDIS_URL"):
            self.worker = self.start("worker")
            self.worker.wait_until(lambda: "ready" in self.worker.output)
        self.server.wait_until(lambda: self.health() == 200)
        return self.server

    def request(self, path, body=None, headers=None):
        """GET, or POST `body` as JSON; returns the status and the text."""
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self.url + path, data, {"Content-Type": "application/json", **(headers or {})})
        try:
            with _without_proxy.open(request, timeout=90) as response:
                return response.status, response.read().decode(errors="replace")
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read().decode(errors="replace")

    def health(self):
        try:
            return self.request("/healthz")[0]
        except OSError:
            return None

    def api(self, employee_id, path, body=None):
        if employee_id not in self._tokens:
            made = self.run("token", employee_id)
            assert made.returncode == 0, made.stderr
            self._tokens[employee_id] = made.stdout.split()[1]
        status, text = self.request(f"/api/v1/{path}", body, {"Authorization": f"Bearer {self._tokens[employee_id]}"})
        assert status < 300, f"{status} {text}\n{self.server.output}"
        return json.loads(text)

    def ask(self, employee_id, text, wait=60):
        """Ask in a new conversation over HTTP; returns the run."""
        conversation = self.api(employee_id, "conversations/", {})
        return self.api(employee_id, f"conversations/{conversation['id']}/messages/?wait={wait}", {"text": text})


@contextmanager
def installation(command=HRASSIST, *, is_new=False, **environment):
    """Nothing is started yet. Its database is migrated already, unless it `is_new`.

    Pass DATABASE_URL="" and REDIS_URL="" to stay on SQLite in either suite.
    """
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="hrassist-site-"))).resolve()
        if DATABASE_URL and "DATABASE_URL" not in environment:
            environment["DATABASE_URL"] = cleanup.enter_context(_scratch_database(is_new))
            if REDIS_URL and "REDIS_URL" not in environment:
                environment["REDIS_URL"] = cleanup.enter_context(_scratch_redis())
        if not is_new and not environment.get("DATABASE_URL"):
            (folder / "data").mkdir(mode=0o700)
            migrated.copy_sqlite(folder / "data" / "hrassist.sqlite3")
        yield Installation(folder, environment, command, cleanup)


@contextmanager
def served(demo=True, **environment):
    with installation(**environment) as site:
        site.serve(*(["--demo"] if demo else []))
        yield site


@pytest.fixture(scope="session")
def site():
    """The demo company, served once for all tests. A test that changes its records or documents uses `served`."""
    with served() as running:
        yield running


@contextmanager
def _scratch_database(is_new):
    name = f"hrassist_{uuid.uuid4().hex}"
    template = "template1" if is_new else migrated.postgresql_template(DATABASE_URL)
    with psycopg.connect(DATABASE_URL, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield urlsplit(DATABASE_URL)._replace(path=f"/{name}").geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def _scratch_redis():
    """Claims a numbered database that is empty, so that emptying it afterwards costs nobody anything."""
    suite = urlsplit(REDIS_URL)
    for number in sorted(set(range(1, 16)) - {int(suite.path.strip("/") or 0)}):
        url = suite._replace(path=f"/{number}").geturl()
        with redis.Redis.from_url(url) as client:
            if client.dbsize() == 0 and client.set("claimed-by-a-test", 1, nx=True):
                try:
                    yield url
                finally:
                    client.flushdb()
                return
    raise AssertionError("The Redis server in REDIS_URL has no empty database.")

"""A PostgreSQL and a Redis that belong to one test, so that it may stop them."""

import os
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import redis

from tests.processes import free_port

BIN = Path(os.environ.get("CI_SERVICES_DIR") or "/var/tmp/hrassist-ci-services") / "bin"
ARE_INSTALLED = all((BIN / name).exists() for name in ("initdb", "pg_ctl", "redis-server"))
MISSING = f"needs PostgreSQL with pgvector and Redis in {BIN}; CI_SERVICES_DIR names another prefix"


class PostgreSQL:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self.url = f"postgres://hrassist@127.0.0.1:{self._port}/postgres"
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            import pwd

            os.chown(folder, pwd.getpwnam(self._user).pw_uid, -1)
        self._run("initdb", "-U", "hrassist", "-A", "trust", "-E", "UTF8", "--locale", "C.UTF-8", "--no-sync")

    def start(self):
        options = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
        self._run("pg_ctl", "start", "-l", self._folder / "log", "-o", options)

    def stop(self):
        """As in a crash: no goodbye to clients, and the next start replays the log."""
        if (self._folder / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-m", "immediate")

    def _run(self, program, *arguments):
        command = [BIN / program, "-D", self._folder, *arguments]
        subprocess.run(command, user=self._user, cwd="/", stdout=subprocess.DEVNULL, check=True, timeout=120)


class Redis:
    def __init__(self, folder, *options):
        self._folder, self._port, self._process, self._options = folder, free_port(), None, options
        self.url = f"redis://127.0.0.1:{self._port}/0"

    def start(self):
        command = [BIN / "redis-server", "--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self._process = subprocess.Popen(
            [*command, *map(str, self._options)], cwd=self._folder, stdout=subprocess.DEVNULL
        )
        while True:
            try:
                return self.command("PING")
            except redis.ConnectionError:
                assert self._process.poll() is None, "Redis did not start."
                time.sleep(0.05)

    def stop(self):
        """It keeps nothing on disk, so everything queued is lost."""
        if self._process:
            self._process.kill()
            self._process.wait()

    def command(self, *words):
        with redis.Redis.from_url(self.url) as client:
            return client.execute_command(*words)


@contextmanager
def running(kind, *options):
    with tempfile.TemporaryDirectory(prefix="hrassist-faults-") as folder:
        server = kind(Path(folder), *options)
        try:
            server.start()
            yield server
        finally:
            server.stop()

"""Whether this one process should be given work. `/healthz` speaks for the whole installation instead."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from django.db import Error, connection
from redis import RedisError

from hrassist.system.running import broker, database, web

_started = threading.Event()
_draining = threading.Event()


def web_obstacle() -> str:
    """Why this web process should get no requests, or nothing.

    Redis and the workers are not checked: without them, pages still open and questions are stored for later.
    """
    if _draining.is_set():
        return "This process is stopping."
    try:
        database.ping()
    except Error:
        return database.AWAY
    return ""


def worker_obstacle() -> str:
    if not _started.is_set():
        return "This process is starting."
    if obstacle := web_obstacle():
        return obstacle
    try:
        broker.ping()
    except RedisError:
        return "Redis does not answer."
    return ""


@contextmanager
def ready(linger_seconds: float = 0) -> Iterator[None]:
    """Ready within the block. Afterwards it lingers, so that a load balancer notices before the port closes."""
    _started.set()
    try:
        yield
    finally:
        _draining.set()
        time.sleep(linger_seconds)


@contextmanager
def answering(host: str, port: int | None) -> Iterator[None]:
    """Answer `/livez` and `/readyz` for a worker, which has no web server."""
    if port is None:
        yield
        return
    with ThreadingHTTPServer((host, port), _Handler, bind_and_activate=False) as server:
        server.socket.close()
        server.socket = web.listen(host, port, options=("--probe-host", "--probe-port"))
        threading.Thread(target=server.serve_forever, args=[0.1], name="probes", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    timeout = 5

    def do_GET(self) -> None:
        if self.path == "/livez":
            self._reply("ok", 200)
        elif self.path == "/readyz":
            try:
                obstacle = worker_obstacle()
            finally:
                connection.close()
            self._reply(obstacle or "ok", 503 if obstacle else 200)
        else:
            self._reply("A worker answers only /livez and /readyz.", 404)

    def handle(self) -> None:
        # A prober that has given up waiting is no fault of ours.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _reply(self, sentence: str, status: int) -> None:
        self.send_response_only(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"{sentence}\n".encode())

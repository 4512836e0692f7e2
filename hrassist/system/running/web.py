"""uvicorn in a thread, so that the port answers while the main thread is still setting up."""

import errno
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from django.conf import settings
from django.utils.module_loading import import_string

from hrassist.errors import Refusal
from hrassist.system.running.sqlite.base import reusing_connections

# Open event streams would otherwise hold up a shutdown for as long as they last.
DRAIN_SECONDS = 5


def listen(host: str, port: int, options: tuple[str, str] = ("--host", "--port")) -> socket.socket:
    host_option, port_option = options
    if not 0 <= port <= 65535:
        raise Refusal(f"{port_option} must be between 0 and 65535, not {port}.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None) or 0
        if code == errno.EADDRINUSE:
            raise Refusal(f"Port {port} on {host} is already in use; choose another with {port_option}.") from None
        cause = os.strerror(code) if code > 0 else "No such host"
        raise Refusal(
            f"Cannot listen on {host}, port {port} ({cause}); check {host_option} and {port_option}."
        ) from None
    # asyncio sets this only on sockets it recognises as TCP; without it, kept-alive requests wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class WebServer(threading.Thread):
    """Answers 503 until `open` is called."""

    def __init__(self, listener: socket.socket) -> None:
        super().__init__(name="web", daemon=True)
        self._listener = listener
        self._application: Any = _starting
        # No access log: the paths of one-time links are secrets.
        config = uvicorn.Config(
            self._handle,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        self._server.run([self._listener])

    def open(self) -> None:
        self._application = import_string(settings.ASGI_APPLICATION)

    def stop(self) -> None:
        self._server.should_exit = True
        self.join(DRAIN_SECONDS + 2)

    async def _handle(self, scope: Any, receive: Any, send: Any) -> None:
        # Ahead of the application, so that a process is not restarted for starting slowly or for being busy.
        await (_alive if scope["path"] == "/livez" else self._application)(scope, receive, send)


@contextmanager
def serving(listener: socket.socket) -> Iterator[WebServer]:
    server = WebServer(listener)
    server.start()
    try:
        with reusing_connections():
            yield server
    finally:
        server.stop()


async def _alive(scope: Any, receive: Any, send: Any) -> None:
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"text/plain")]})
    await send({"type": "http.response.body", "body": b"ok\n"})


async def _starting(scope: Any, receive: Any, send: Any) -> None:
    headers = [(b"content-type", b"text/plain; charset=utf-8"), (b"retry-after", b"2"), (b"refresh", b"2")]
    await send({"type": "http.response.start", "status": 503, "headers": headers})
    await send({"type": "http.response.body", "body": b"HR Assist is starting; the terminal shows its progress.\n"})

"""Limits in front of Django, which stores a whole body before it looks at it and gives every request a thread."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

MEGABYTE = 1024**2
MAX_BODY_BYTES = 10 * MEGABYTE
MAX_UPLOAD_BYTES = 500 * MEGABYTE
MAX_AT_WORK = 16
MAX_IN_LINE = 1000
RETRY_AFTER_SECONDS = 15
TURN_AWAY_SECONDS = 0.5
BUSY = "HR Assist is too busy; try again shortly, or contact HR if it is urgent."
ID = re.compile(r"[0-9a-f-]{36}")

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_held: ContextVar[list[asyncio.Semaphore]] = ContextVar("held")
# By route, until when.
_closed: dict[str, float] = {}


def turn_away(path: str) -> None:
    """For a moment, refuse every POST to this route. Refusals through Django cannot keep up with a flood."""
    _closed[ID.sub("", path)] = time.monotonic() + TURN_AWAY_SECONDS


def _is_turned_away(scope: Any) -> bool:
    return scope.get("method") == "POST" and _closed.get(ID.sub("", scope["path"]), 0) > time.monotonic()


def step_aside() -> None:
    """Give this request's place to the next, because from here on it only waits or sends."""
    if held := _held.get(None):
        held.pop().release()


class Gate:
    """A request takes its place only once its body is in, so a slow sender holds up nobody."""

    def __init__(self, application: Callable[[Any, Any, Any], Awaitable[None]]) -> None:
        self._application = application
        self._places = asyncio.Semaphore(MAX_AT_WORK)
        self._in_line = 0

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        headers = dict(scope.get("headers", ()))
        is_upload = headers.get(b"content-type", b"").startswith(b"multipart/")
        limit = MAX_UPLOAD_BYTES if is_upload and not scope["path"].startswith("/api/") else MAX_BODY_BYTES
        too_large = f"The request is larger than the limit of {limit // MEGABYTE} MB."
        if (length := headers.get(b"content-length", b"")).isdigit() and float(length) > limit:
            return await _refuse(scope, send, 413, too_large)
        size = 0
        held: list[asyncio.Semaphore] = []

        async def admit() -> Message:
            nonlocal size
            message = await receive()
            if message["type"] != "http.request":
                return message
            size += len(message.get("body", b""))
            if size > limit:
                await _refuse(scope, send, 413, too_large)
            elif message.get("more_body"):
                return message
            elif self._in_line >= MAX_IN_LINE or _is_turned_away(scope):
                await _refuse(scope, send, 503, BUSY)
            else:
                await self._take_place()
                held.append(self._places)
                return message
            return {"type": "http.disconnect"}

        async def respond(message: Message) -> None:
            step_aside()
            await send(message)

        token = _held.set(held)
        try:
            await self._application(scope, admit, respond)
        finally:
            step_aside()
            _held.reset(token)

    async def _take_place(self) -> None:
        self._in_line += 1
        try:
            await self._places.acquire()
        finally:
            self._in_line -= 1


async def _refuse(scope: Any, send: Send, status: int, sentence: str) -> None:
    is_api = scope["path"].startswith("/api/")
    headers = [(b"content-type", b"application/json" if is_api else b"text/plain; charset=utf-8")]
    if status == 503:
        headers.append((b"retry-after", b"%d" % RETRY_AFTER_SECONDS))
    body = json.dumps({"detail": sentence}) if is_api else f"{sentence}\n"
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body.encode()})

"""A long download, sent while it is written."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, StreamingHttpResponse
from django.utils.http import content_disposition_header


def streamed(request: HttpRequest, parts: Iterator[str], filename: str, content_type: str) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        _without_blocking(parts) if isinstance(request, ASGIRequest) else parts,
        content_type=content_type,
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


async def _without_blocking(parts: Iterator[str]) -> AsyncIterator[str]:
    """Under ASGI, Django would gather a plain iterator in memory before sending any of it."""
    take = sync_to_async(lambda: next(parts, None))
    while (part := await take()) is not None:
        yield part

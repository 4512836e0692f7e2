"""Django's ASGI handler, arranged so that a request changes threads a few times and not twice for each middleware."""

from typing import Any

from asgiref.sync import AsyncToSync, sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponseBase


class HeldResponse:
    """A response that is not sent until `hold` returns. That runs on the event loop, after all middleware."""

    async def hold(self) -> None:
        raise NotImplementedError


class Handler(ASGIHandler):
    """A view and its middleware run in one call on the request's thread, which a hang-up cannot cut short."""

    _middleware_chain: Any

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async=False)
        # Middleware that is only asynchronous, as for static files, makes all that stands outside it so too.
        chain = self._middleware_chain
        self._middleware_chain = chain.awaitable if isinstance(chain, AsyncToSync) else sync_to_async(chain)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        response = await super().get_response_async(request)
        if isinstance(response, HeldResponse):
            await response.hold()
        return response

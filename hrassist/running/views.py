"""Answers meant for whoever runs the installation."""

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.views import csrf
from redis import RedisError

from hrassist.running import broker, leases


def health(request: HttpRequest) -> HttpResponse:
    """200 when a question can be answered. It needs no sign-in, so it names the part and never the cause."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        broker.ping()
        if settings.REDIS_URL and not leases.a_worker_is_alive():
            return _text("No worker is running; start one with `hrassist worker`.", 503)
    except Error:
        return _text("The database does not answer.", 503)
    except RedisError:
        return _text("Redis does not answer.", 503)
    return _text("ok", 200)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    if reason.startswith("Origin checking failed"):
        return _text(
            "This form came from an address that HR Assist does not know as its own; "
            "behind a proxy, set HRASSIST_PUBLIC_URL to the address that people open.",
            403,
        )
    return csrf.csrf_failure(request, reason)


class HostMiddleware(MiddlewareMixin):
    """Says which variable admits an unknown host name, where Django would give a bare 400."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        try:
            request.get_host()
        except DisallowedHost:
            # Load balancers probe by whatever address the machine has.
            if request.path == "/healthz":
                return health(request)
            return _text(
                "HR Assist is not set up for this host name; "
                "set HRASSIST_PUBLIC_URL to the address that people open, or add the name to HRASSIST_ALLOWED_HOSTS.",
                400,
            )
        return None


def _text(sentence: str, status: int) -> HttpResponse:
    return HttpResponse(f"{sentence}\n", "text/plain; charset=utf-8", status, headers={"Cache-Control": "no-store"})

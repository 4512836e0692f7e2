"""Answers meant for whoever runs the installation."""

import shutil
from pathlib import Path

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.db import Error, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.utils.deprecation import MiddlewareMixin
from django.views import csrf
from prometheus_client import CONTENT_TYPE_LATEST
from redis import RedisError

from hrassist.system.running import broker, database, leases, metrics, probes

# A question needs far less, but SQLite folds its log into the database several megabytes at a time.
LEAST_FREE_BYTES = 20_000_000


def health(request: HttpRequest) -> HttpResponse:
    """200 when a question can be answered. It needs no sign-in, so it names the part and never the cause."""
    if _is_disk_full():
        return _text("The disk is full.", 503)
    try:
        database.ping()
        broker.ping()
        if settings.REDIS_URL and not leases.a_worker_is_alive():
            return _text("No worker is running; start one with `hrassist worker`.", 503)
    except Error:
        return _text(database.AWAY, 503)
    except RedisError:
        return _text("Redis does not answer.", 503)
    return _text("ok", 200)


def _is_disk_full() -> bool:
    folders = [folder for folder in map(Path, (settings.DATA_DIR, settings.MEDIA_ROOT)) if folder.is_dir()]
    return any(shutil.disk_usage(folder).free < LEAST_FREE_BYTES for folder in folders)


def readiness(request: HttpRequest) -> HttpResponse:
    obstacle = probes.web_obstacle()
    return _text(obstacle or "ok", 503 if obstacle else 200)


def prometheus(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return _text("Metrics are off; set HRASSIST_METRICS_TOKEN.", 404)
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        refusal = _text("Send HRASSIST_METRICS_TOKEN as a bearer token.", 401)
        refusal["WWW-Authenticate"] = "Bearer"
        return refusal
    try:
        return HttpResponse(metrics.exposition(), CONTENT_TYPE_LATEST, headers={"Cache-Control": "no-store"})
    except OperationalError:
        return _text(database.AWAY, 503)


# Load balancers and Prometheus come by whatever address the machine has.
UNDER_ANY_HOST = {"/healthz": health, "/readyz": readiness, "/metrics": prometheus}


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
            if view := UNDER_ANY_HOST.get(request.path):
                return view(request)
            return _text(
                "HR Assist is not set up for this host name; "
                "set HRASSIST_PUBLIC_URL to the address that people open, or add the name to HRASSIST_ALLOWED_HOSTS.",
                400,
            )
        return None


def _text(sentence: str, status: int) -> HttpResponse:
    return HttpResponse(f"{sentence}\n", "text/plain; charset=utf-8", status, headers={"Cache-Control": "no-store"})

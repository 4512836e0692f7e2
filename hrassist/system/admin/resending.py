"""A form that is sent twice, by a double click or a reload, takes effect once and gets the same answer twice.

Django masks the CSRF token anew for each page, so the token and the values together tell one sending from another.
A redirect means that the form was dealt with, and is kept. Any other page is made again, unless it is `shown_once`.
"""

import base64
import hashlib
import json
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import timedelta
from http import HTTPStatus
from typing import Any, TypeVar

from cryptography.fernet import Fernet
from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from hrassist.models import SentForm
from hrassist.system.admin.turns import wait_for_turn
from hrassist.system.running import leases

FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")
ANSWER_KEPT = timedelta(minutes=15)
SENDING_REMEMBERED = timedelta(days=14)
LONGEST_REQUEST = timedelta(minutes=10)
Response = TypeVar("Response", bound=HttpResponse)


def shown_once(response: Response) -> Response:
    """Marks a page that reports a change in place of a redirect, such as one with new codes."""
    vars(response)["is_shown_once"] = True
    return response


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict[str, str]
    page: str
    cookies: list[str]
    # The CSRF cookies before and after, since signing in changes it. No other browser is given this answer.
    browsers: list[str]
    reader: str


@dataclass
class Sending:
    key: str
    # Made from what the browser sent, and stored nowhere: the database alone cannot open an answer.
    cipher: Fernet
    holder: uuid.UUID
    reader: str
    earlier: SentForm | None = None
    answer: Answer | None = None


class ResendingMiddleware(MiddlewareMixin):
    """Stands outside the session, CSRF and message middleware, so that it sees the cookies that they set."""

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_arguments: Any) -> HttpResponse | None:
        if not _is_form(request) or getattr(view, "csrf_exempt", False) or "csrfmiddlewaretoken" not in request.POST:
            return None
        secret = salted_hmac(__name__, _contents(request), algorithm="sha256").digest()
        key = hashlib.sha256(secret).hexdigest()
        if (holder := wait_for_turn(f"form:{key}", LONGEST_REQUEST)) is None:
            return _already_sent(request, is_finished=False)
        sending = Sending(key, Fernet(base64.urlsafe_b64encode(secret)), holder, _reader(request))
        vars(request)["sending"] = sending
        sending.earlier = SentForm.objects.filter(pk=key).first()
        return _repeat(request, sending, sending.earlier) if sending.earlier else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        sending: Sending | None = vars(request).get("sending")
        if sending is None:
            return response
        # The change itself is stored by now, so its answer goes out even if the database has just gone away.
        with suppress(Error):
            if not sending.earlier and (response.has_header("Location") or hasattr(response, "is_shown_once")):
                _keep(request, response, sending)
            leases.give_up(sending.holder)
        for cookie in sending.answer.cookies if sending.answer else ():
            response.cookies.load(cookie)
        return response


def forget_old() -> None:
    now = timezone.now()
    SentForm.objects.filter(sent_at__lt=now - SENDING_REMEMBERED).delete()
    SentForm.objects.filter(sent_at__lt=now - ANSWER_KEPT).exclude(answer="").update(answer="")


def _is_form(request: HttpRequest) -> bool:
    return request.method == "POST" and request.content_type in FORM_TYPES


def _contents(request: HttpRequest) -> str:
    files = []
    for name, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append([name, upload.name, digest.hexdigest()])
    return json.dumps([request.get_full_path(), list(request.POST.lists()), files])


def _reader(request: HttpRequest) -> str:
    """Who is signed in and with which roles, as text that changes when either does."""
    user: Any = request.user
    return f"{user.pk} {sorted(user.roles)} {user.hr_limit}" if user.is_authenticated else ""


def _keep(request: HttpRequest, response: HttpResponse, sending: Sending) -> None:
    before = request.COOKIES.get(settings.CSRF_COOKIE_NAME, "")
    after = response.cookies.get(settings.CSRF_COOKIE_NAME)
    answer = Answer(
        status=response.status_code,
        headers=dict(response.headers),
        page=response.text,
        cookies=[cookie.OutputString() for cookie in response.cookies.values()],
        browsers=[before, after.value if after else before],
        reader=sending.reader,
    )
    sealed = sending.cipher.encrypt(json.dumps(asdict(answer)).encode()).decode()
    SentForm.objects.get_or_create(key=sending.key, defaults={"answer": sealed})


def _repeat(request: HttpRequest, sending: Sending, earlier: SentForm) -> HttpResponse:
    if not earlier.answer or earlier.sent_at < timezone.now() - ANSWER_KEPT:
        return _already_sent(request, is_finished=True)
    answer = Answer(**json.loads(sending.cipher.decrypt(earlier.answer)))
    is_same_browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME, "") in answer.browsers
    if not is_same_browser or (answer.page and answer.reader != sending.reader):
        return _already_sent(request, is_finished=True)
    sending.answer = answer
    return HttpResponse(answer.page, status=answer.status, headers=answer.headers)


def _already_sent(request: HttpRequest, *, is_finished: bool) -> HttpResponse:
    home = "admin:index" if request.path.startswith("/admin/") else "chat"
    context = {"is_finished": is_finished, "home": home}
    return render(request, "already_sent.html", context, status=HTTPStatus.CONFLICT)

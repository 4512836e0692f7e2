"""What every route shares: who is calling, JSON in and out, and errors as one sentence."""

import json
import logging
from collections.abc import Iterable, Mapping
from typing import IO, Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.db import OperationalError
from django.http import Http404
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from agents.loop.card_forms import InvalidEdit
from agents.services import KeyReused, TooBusy, TryLater
from agents.tools.base import Unavailable
from hrassist.access.company.profile import NotInPilot, Paused
from hrassist.access.logins.services import user_for_token
from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.system.running import gate

logger = logging.getLogger(__name__)


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        # Another scheme may be meant for a proxy in front of us.
        if scheme.lower() != "bearer":
            return None
        if (user := user_for_token(secret.strip())) is None:
            raise exceptions.AuthenticationFailed(_("This token is unknown or no longer valid."))
        return user, None

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "bearerAuth"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class JsonObjectParser(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        # Django caps the size of `body`, but not of the stream.
        content = parser_context["request"].body if parser_context else stream.read()
        try:
            body = json.loads(content)
        except RecursionError:
            raise exceptions.ParseError(_("The body is nested too deeply.")) from None
        except ValueError:
            raise exceptions.ParseError(_("The body is not valid JSON.")) from None
        if not isinstance(body, dict):
            raise exceptions.ParseError(_("The body must be a JSON object."))
        return body


class AlwaysJson(DefaultContentNegotiation):
    """Ignores `Accept`, so that a client that asked for an event stream can still be told what went wrong."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


def describe_error(error: Exception, context: Mapping[str, Any]) -> Response | None:
    """The response for anything but a bug, which is left to Django to log."""
    match error:
        case TryLater():
            if isinstance(error, TooBusy):
                gate.turn_away(context["request"].path)
            return _error(error.http_status, error, {"Retry-After": str(error.retry_after_seconds)})
        case KeyReused() | Unavailable():
            return _error(409, error)
        case Paused():
            return _error(503, error, {"Retry-After": "300"})
        case NotInPilot():
            return _error(403, error)
        case InvalidEdit():
            return Response({"detail": str(error), "errors": error.errors}, status=400)
        case Refusal():
            return _error(400, error)
        case exceptions.ValidationError(detail=dict() as problems):
            field, messages = next(iter(problems.items()))
            return _error(400, f"{field}: {messages[0]}")
        case exceptions.NotAuthenticated():
            sentence = _("Sign in, or send the header “Authorization: Bearer TOKEN”.")
            return _error(401, sentence, {"WWW-Authenticate": "Bearer"})
        case exceptions.AuthenticationFailed():
            return _error(401, error.detail, {"WWW-Authenticate": "Bearer"})
        case exceptions.UnsupportedMediaType():
            return _error(415, _("Send the body as JSON, with the header “Content-Type: application/json”."))
        case exceptions.APIException():
            return _error(error.status_code, error.detail)
        case Http404():
            return _error(404, _("Nothing of yours has this id."))
        case RequestDataTooBig():
            return _error(400, _("The body is too large."))
        case SuspiciousOperation():
            return _error(400, _("The request is malformed or has too many parameters."))
        case OperationalError():
            logger.error("The database did not answer: %s", error)
            return _error(503, _("The database is not answering; try again shortly."), {"Retry-After": "5"})
    return None


def _error(status: int, sentence: object, headers: dict[str, str] | None = None) -> Response:
    return Response({"detail": str(sentence)}, status=status, headers=headers)

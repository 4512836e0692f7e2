"""Stops a sensitive matter that is typed into a form from reaching ordinary HR unawares."""

from django.conf import settings
from django.http import HttpRequest
from django.utils.module_loading import import_string


def caution(request: HttpRequest, text: str) -> dict[str, str] | None:
    """What "parts/caution.html" shows instead of sending the form, or None when it can be sent."""
    if not text.strip() or "is_ordinary" in request.POST:
        return None
    help_text = import_string(settings.HELP_FOR_SENSITIVE_TEXT)(text)
    return {"text": text, "help": help_text} if help_text else None

"""A form is refused when what it would overwrite has changed since its page was opened.

`HrAdmin` sends every page through `guard`, which adds the stored values' version to each form on the page.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db.models import DateTimeField, Model
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import SimpleTemplateResponse
from django.utils.crypto import salted_hmac
from django.utils.html import format_html
from django.utils.text import capfirst

from hrassist.system.admin.turns import wait_for_turn
from hrassist.system.running import leases

FIELD = "version_shown"
TOKEN_INPUT = b'<input type="hidden" name="csrfmiddlewaretoken"'
LONGEST_SAVE = timedelta(seconds=50)
NOT_TYPED = ("csrfmiddlewaretoken", "do", "action", "api_key", "sealed")


class StaleForm(Exception):
    """What the form would overwrite is no longer what its page showed."""


def values_of(row: Model) -> dict[str, Any]:
    """Without times and fields that are not editable: background work moves them, and no form sets one."""
    fields = [field for field in row._meta.concrete_fields if field.editable and not isinstance(field, DateTimeField)]
    values: dict[str, Any] = {field.name: field.value_to_string(row) for field in fields}
    for field in row._meta.many_to_many if row.pk else ():
        values[field.name] = sorted(getattr(row, field.name).values_list("pk", flat=True))
    return values


def guard(request: HttpRequest, name: str, load: Callable[[], tuple[Any, Callable[[], HttpResponse]]]) -> HttpResponse:
    """`name` says what is edited. `load` reads it, and returns its stored values and the view to run."""
    subject = _digest(name)
    shown_subject, _, shown_version = request.POST.get(FIELD, "").partition(":")
    # A page's forms may also post elsewhere, to something that the page did not show.
    is_saving = shown_subject == subject
    holder = wait_for_turn(f"edit:{subject}", LONGEST_SAVE) if is_saving else None
    try:
        stored, view = load()
        version = _digest(stored)
        if is_saving and (holder is None or shown_version != version):
            raise StaleForm
        response = view()
        if is_saving and isinstance(response, SimpleTemplateResponse):
            with suppress(Http404):
                version = _digest(load()[0])
    finally:
        if holder:
            leases.give_up(holder)
    if stored is not None and isinstance(response, SimpleTemplateResponse):
        field = format_html('<input type="hidden" name="{}" value="{}:{}">', FIELD, subject, version).encode()
        response.add_post_render_callback(lambda page: _add_to_forms(page, field))
    return response


def typed(request: HttpRequest) -> list[tuple[str, str]]:
    """What a refused form held, to copy from."""
    return [
        (str(capfirst(name.replace("_", " "))), text)
        for name, values in request.POST.lists()
        if name not in NOT_TYPED and not name.endswith("_shown")
        if (text := ", ".join(values).strip()) not in ("", "on") and not text.isdecimal()
    ]


def _add_to_forms(page: HttpResponse, field: bytes) -> None:
    page.content = page.content.replace(TOKEN_INPUT, field + TOKEN_INPUT)


def _digest(values: Any) -> str:
    # Keyed, because a row may hold a figure that its page does not show.
    return salted_hmac(__name__, json.dumps(values, default=str, sort_keys=True), algorithm="sha256").hexdigest()[:24]

"""Draws a run's card, and reads its form."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest, QueryDict
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from agents.core.cards import Card, CardKind, Values, is_empty
from agents.core.steps import came_from_card, card_of
from agents.loop.card_forms import CardForm
from agents.models import Proposal, Run
from agents.tools import registry
from hrassist.employees.access import Viewer


def kind_of(run: Run) -> CardKind | None:
    """None also for the card of a tool that has since been removed."""
    tool = registry.tools().get(card.tool) if (card := card_of(run)) else None
    return tool.card if tool else None


def posted_values(card: Card, viewer: Viewer, data: QueryDict) -> Values:
    form = CardForm(card, viewer, data)
    return {field.name: form[field.name].data for field in card.fields if field.editable}


def render_card(
    request: HttpRequest, run: Run, *, is_latest: bool, errors: Mapping[str, str] | None = None
) -> str | None:
    """With `errors`, the form as it was just posted."""
    if (card := card_of(run)) is None or (kind := kind_of(run)) is None:
        return None
    viewer = Viewer.of(run.conversation.user)
    form = CardForm(card, viewer, auto_id=f"card-{run.pk}-%s")
    problems = {field.name: field.error for field in card.fields if field.error}
    if errors:
        form.initial, problems = card.values | posted_values(card, viewer, request.POST), dict(errors)
    fields = {}
    for field in card.fields:
        control, error = form[field.name], problems.pop(field.name, "")
        is_missing = field.required and is_empty(control.value())
        note = error or (_("Needed") if is_missing else "")
        notes = [f"{control.auto_id}_{end}" for end, text in (("error", note), ("helptext", field.help)) if text]
        attributes: dict[str, Any] = {
            "aria-describedby": " ".join(notes) or False,
            "aria-invalid": bool(error) and "true",
        }
        html = control.as_widget(attrs=attributes)
        fields[field.name] = {"about": field, "control": control, "html": html, "note": note, "is_wrong": bool(error)}
    is_waiting = any(item.status == Proposal.Status.OPEN and item.kind == card.kind for item in run.proposals.all())
    is_small_report = kind.is_above and not (card.details.get("is_long") or came_from_card(run))
    context = {
        "run": run,
        "card": card,
        "fields": fields,
        "problems": list(problems.values()),
        "is_refused": bool(errors),
        "is_open": (is_latest and not is_small_report) or is_waiting or bool(errors),
        "is_editable": any(field.editable for field in card.fields),
    }
    return render_to_string(kind.template, context, request)

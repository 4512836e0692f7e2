"""The chat pages. Each form works by itself; the script posts the same forms and asks for JSON."""

import hashlib
import secrets
from typing import Any, cast
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from agents import services
from agents.channels.chat import cards, suggestions
from agents.core.steps import card_of
from agents.loop import editing, proposals
from agents.loop.card_forms import InvalidEdit
from agents.models import Conversation, Proposal, Run
from agents.tools.cards import is_list
from hrassist.access.company import profile
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from hrassist.files.tables.writing import csv_lines
from policies import search


@login_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def chat(request: HttpRequest, pk: UUID | None = None) -> HttpResponse:
    """Shows a conversation. A POST sends a message, which a worker then answers."""
    user = cast(User, request.user)
    conversation = get_object_or_404(Conversation.objects.open_to(user), pk=pk) if pk else None
    if request.method != "POST":
        return _page(request, conversation)

    text = request.POST.get("text", "")
    try:
        run = _send(user, conversation, text, request.POST.get("form_id", ""))
    except Refusal as refusal:
        return _refused(request, conversation, refusal, draft=text)
    return _new_turn(request, run)


@login_required
@require_POST
def choose(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = get_object_or_404(Run.objects.open_to(request.user), pk=pk)
    number = request.POST.get("choice", "")
    try:
        return _new_turn(request, services.choose(run, int(number) if number in map(str, range(100)) else 0))
    except Refusal as refusal:
        return _refused(request, run.conversation, refusal)


@login_required
@require_POST
def edit_card(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = get_object_or_404(Run.objects.open_to(request.user), pk=pk)
    card = card_of(run)
    values = cards.posted_values(card, Viewer.of(run.conversation.user), request.POST) if card else {}
    try:
        return _new_turn(request, services.edit_card(run, values))
    except InvalidEdit as invalid:
        error = _("Nothing was changed. Correct the marked fields.")
        form = cards.render_card(request, run, is_latest=True, errors=invalid.errors)
        if _wants_json(request):
            return JsonResponse({"error": error, "card": form}, status=400)
        return _page(request, run.conversation, error=error, status=400, refused_cards={run.pk: form})
    except Refusal as refusal:
        return _refused(request, run.conversation, refusal)


@login_required
@require_POST
def open_card(request: HttpRequest) -> HttpResponse:
    """For a button on any page. The form names the `tool`, and may prefill its arguments."""
    try:
        tool = editing.tool_with_card(request.POST.get("tool", ""))
        arguments = {
            name: request.POST.getlist(name) if is_list(tool.hints[name]) else request.POST[name]
            for name in tool.defaults
            if request.POST.get(name)
        }
        return _new_turn(request, services.open_card(cast(User, request.user), tool.name, arguments))
    except Refusal as refusal:
        return _refused(request, None, refusal)


@login_required
@never_cache
@require_safe
def download(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = get_object_or_404(Run.objects.open_to(request.user), pk=pk)
    try:
        rows = services.download_card(run)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return _back_to(run)
    # The mark at the start tells Excel that it is UTF-8.
    response = HttpResponse("\ufeff" + "".join(csv_lines(rows)), content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = f'attachment; filename="report-{timezone.localdate()}.csv"'
    return response


def _refused(
    request: HttpRequest, conversation: Conversation | None, refusal: Refusal, draft: str = ""
) -> HttpResponse:
    response: HttpResponse
    if _wants_json(request):
        response = JsonResponse({"error": str(refusal)}, status=400)
    else:
        response = _page(request, conversation, draft=draft, error=str(refusal), status=400)
    if isinstance(refusal, services.TryLater):
        response.status_code, response["Retry-After"] = refusal.http_status, refusal.retry_after_seconds
    return response


@login_required
@require_POST
def answer_proposal(request: HttpRequest, pk: UUID) -> HttpResponse:
    proposal = get_object_or_404(Proposal, pk=pk, run__in=Run.objects.open_to(request.user))
    option = request.POST.get("option", "")
    try:
        if option == "no":
            return _new_turn(request, proposals.decline(proposal))
        return _new_turn(request, proposals.confirm(proposal, int(option) if option in map(str, range(100)) else 0))
    except Refusal as refusal:
        if _wants_json(request):
            return JsonResponse({"error": str(refusal)}, status=409)
        messages.error(request, str(refusal))
        return _back_to(proposal.run)


def _new_turn(request: HttpRequest, run: Run) -> HttpResponse:
    if not _wants_json(request):
        return _back_to(run)
    run.refresh_from_db()
    return JsonResponse(
        {
            "url": reverse("chat-conversation", args=[run.conversation_id]),
            "title": run.conversation.title,
            "form_id": secrets.token_hex(16),
            "turn": render_to_string("chat/turn.html", {"run": run, "latest": True}, request),
            "history": render_to_string("chat/history.html", {"conversation": run.conversation}, request),
        }
    )


@login_required
@never_cache
@require_safe
def turn(request: HttpRequest, pk: UUID) -> HttpResponse:
    """One question with its steps and answer so far, for the script to show."""
    run = get_object_or_404(Run.objects.open_to(request.user), pk=pk)
    return render(request, "chat/turn.html", {"run": run, "latest": True})


@login_required
@require_POST
def feedback(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Records a thumbs-up or a thumbs-down. Pressing the one that is already given takes it back."""
    run = get_object_or_404(Run.objects.open_to(request.user), pk=pk)
    pressed = request.POST.get("feedback", "")
    try:
        services.rate(run, "" if pressed == run.feedback else pressed)
    except Refusal as refusal:
        if _wants_json(request):
            return JsonResponse({"error": str(refusal)}, status=400)
        messages.error(request, str(refusal))
    if not _wants_json(request):
        return _back_to(run)
    offered = render_to_string("chat/proposals.html", {"run": run}, request)
    return JsonResponse({"feedback": run.feedback, "proposals": offered})


@transaction.atomic
def _send(user: User, conversation: Conversation | None, text: str, form_id: str) -> Run:
    """The same form sent twice with the same text asks once, even when it opens a conversation."""
    key = hashlib.sha256(f"{form_id} {text}".encode(errors="replace")).hexdigest() if form_id else ""
    if key and not conversation:
        conversation = Conversation.objects.open_to(user).filter(runs__idempotency_key=key).first()
    return services.send_message(conversation or services.start_conversation(user), text, idempotency_key=key)


def _page(
    request: HttpRequest,
    conversation: Conversation | None,
    draft: str = "",
    error: str = "",
    status: int = 200,
    **more: Any,
) -> HttpResponse:
    own = Run.objects.open_to(request.user).prefetch_related("steps", "proposals")
    runs = list(own.filter(conversation=conversation)) if conversation else []
    context = {
        "conversation": conversation,
        "runs": runs,
        # Reloading a refused form would lose what was typed.
        "awaited": None if error else next((run for run in runs if not run.is_finished), None),
        "suggestions": [] if runs else suggestions.for_viewer(Viewer.of(cast(User, request.user))),
        "obstacle": profile.obstacle(cast(User, request.user)),
        "keyword_only": search.is_keyword_only(),
        "form_id": secrets.token_hex(16),
        "draft": draft,
        "error": error,
        **more,
    }
    return render(request, "chat/chat.html", context, status=status)


def _wants_json(request: HttpRequest) -> bool:
    return request.get_preferred_type(["text/html", "application/json"]) == "application/json"


def _back_to(run: Run) -> HttpResponse:
    return redirect(f"{reverse('chat-conversation', args=[run.conversation_id])}#run-{run.pk}")

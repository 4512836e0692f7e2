"""Cases within the chat page."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from django import template

from agents.models import Conversation, Run
from agents.oversight.cases import services, wording
from agents.oversight.cases.models import Case, Message
from hrassist.accounts.models import User

register = template.Library()


@register.simple_tag
def timeline(conversation: Conversation | None, runs: Iterable[Run] = ()) -> list[dict[str, Any]]:
    """The turns and the case messages in time order. The messages count as read from here on."""
    if not conversation:
        return []
    notes = list(Message.objects.filter(case__conversation=conversation).select_related("author"))
    services.mark_read(notes)
    turns = list(runs)
    items: list[dict[str, Any]] = [{"at": run.created_at, "run": run, "is_latest": run == turns[-1]} for run in turns]
    items += [{"at": note.created_at, "note": note} for note in notes]
    return sorted(items, key=lambda item: item["at"])


@register.simple_tag
def current_case(conversation: Conversation | None) -> Case | None:
    cases = list(conversation.cases.select_related("owner").order_by("-created_at")) if conversation else []
    return min(cases, key=lambda case: case.status == Case.Status.CLOSED, default=None)


@register.simple_tag
def unread_conversations(user: User) -> set[UUID]:
    unread = Message.objects.filter(case__conversation__in=Conversation.objects.open_to(user), is_unread=True)
    return set(unread.values_list("case__conversation", flat=True))


@register.inclusion_tag("cases/box.html", takes_context=True)
def case_box(context: template.Context, case: Case, *, in_chat: bool = False) -> dict[str, Any]:
    typed = {} if in_chat else {"draft": context["draft"], "error": context["error"]}
    return {"case": case, "warning": wording.warning(case), "in_chat": in_chat, **typed}

"""What the chat templates need beyond a run's own fields."""

from collections.abc import Iterable
from typing import Any

from django import template
from django.core.paginator import Page, Paginator
from django.http import HttpRequest
from django.utils.formats import number_format
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agents.channels.chat.cards import kind_of, render_card
from agents.core.plan import is_chosen
from agents.core.steps import came_from_card
from agents.display.choices import answer_pieces, sources
from agents.display.rendering import citation_url, plain_observation, render_answer, unrepeated_quote
from agents.models import Conversation, Proposal, Run, Step
from agents.tools import registry

CONVERSATIONS_PER_PAGE = 20
# An observation this short is quicker to read again than to look for in the answer.
LONGEST_REPEATED = 40

# Those that take steps without being domain agents, which have labels of their own.
OWN_AGENTS = {
    "screen": gettext_lazy("Safety check"),
    "director": gettext_lazy("Planner"),
    "validator": gettext_lazy("Fact check"),
}

register = template.Library()
register.filter(render_answer)
register.filter(citation_url)
register.filter(answer_pieces)
register.filter(sources)
register.filter(unrepeated_quote)
register.filter(plain_observation)


@register.simple_tag
def earlier_conversations(request: HttpRequest) -> Page[Conversation]:
    own = Conversation.objects.open_to(request.user).exclude(title="").order_by("-updated_at", "pk")
    return Paginator(own, CONVERSATIONS_PER_PAGE).get_page(request.GET.get("history"))


@register.simple_tag(takes_context=True)
def card(context: template.Context, run: Run, *, above: bool = False) -> str:
    """The run's card, if it belongs on this side of the answer."""
    if (kind := kind_of(run)) is None or kind.is_above != above:
        return ""
    refused = (context.get("refused_cards") or {}).get(run.pk)
    return refused or render_card(context["request"], run, is_latest=bool(context.get("latest"))) or ""


@register.filter
def is_question(run: Run) -> bool:
    return not (came_from_card(run) or is_chosen(run.steps.all()))


@register.filter
def has_download(run: Run) -> bool:
    return bool((kind := kind_of(run)) and kind.download)


@register.filter
def repeats_answer(step: Step, run: Run) -> bool:
    return step.observation.strip() in run.answer and len(step.observation) > LONGEST_REPEATED


@register.simple_tag
def open_proposals(run: Run) -> str:
    """The ids of the forms that the conversation should still show."""
    still = Proposal.objects.filter(run__conversation=run.conversation_id, status=Proposal.Status.OPEN)
    return " ".join(f"proposal-{pk}" for pk in still.values_list("pk", flat=True))


@register.filter
def in_words(name: str) -> str:
    return capfirst(name.replace("_", " "))


@register.filter
def agent_name(name: str) -> str:
    agent = registry.agents().get(name)
    return str((agent.label if agent else OWN_AGENTS.get(name)) or in_words(name))


@register.filter
def plain_input(value: Any) -> str:
    """An action's input without JSON's punctuation, and without the arguments that were left empty."""
    if isinstance(value, dict):
        given = {name: text for name, item in value.items() if (text := plain_input(item))}
        return "; ".join(f"{name.replace('_', ' ')}: {text}" for name, text in given.items())
    if isinstance(value, list):
        return ", ".join(filter(None, map(plain_input, value)))
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    return "" if value is None else str(value)


@register.filter
def duration(ms: int) -> str:
    return _("%d ms") % ms if ms < 1000 else _("%s s") % number_format(round(ms / 1000, 1), 1)


@register.filter
def total_ms(steps: Iterable[Step]) -> int:
    return sum(step.ms for step in steps)


@register.filter
def section_within(citation: dict[str, Any]) -> str:
    """The cited section, less a first heading that only repeats the document's title."""
    headings = (citation.get("section") or "").split(" › ")
    return " › ".join(headings[1:] if headings[0] == citation.get("document") else headings)

"""Corrections and badges, within the chat and the transcript."""

from collections import defaultdict
from uuid import UUID

from django import template

from agents.models import Run
from agents.oversight.approved import services
from agents.oversight.approved.models import Correction
from agents.oversight.review import approved_steps as steps
from agents.oversight.review import passes
from hrassist.accounts.models import User

register = template.Library()
register.filter("approved_badges", steps.badges)


@register.simple_tag(takes_context=True)
def own_corrections(context: template.RequestContext, run: Run) -> list[Correction]:
    """For the asker. They count as read from here on."""
    corrections = _of(context, run) if run.is_finished else []
    if unread := [correction.pk for correction in corrections if correction.is_unread]:
        Correction.objects.filter(pk__in=unread).update(is_unread=False)
    return corrections


@register.simple_tag(takes_context=True)
def masked_corrections(context: template.RequestContext, run: Run) -> list[tuple[Correction, str]]:
    corrections = _of(context, run)
    for correction in corrections:
        correction.run = run
    request = context["request"]
    mask = passes.mask_for(request, run)
    return [(correction, services.shown_to(request.user, correction, mask)) for correction in corrections]


@register.simple_tag
def corrected_conversations(user: User) -> set[UUID]:
    unread = Correction.objects.filter(run__conversation__user=user, is_unread=True)
    return set(unread.values_list("run__conversation", flat=True))


def _of(context: template.RequestContext, run: Run) -> list[Correction]:
    """One query for all of a page's turns."""
    fetched = vars(context["request"]).setdefault("corrections_by_conversation", {})
    if run.conversation_id not in fetched:
        by_run = fetched[run.conversation_id] = defaultdict(list)
        for correction in Correction.objects.filter(run__conversation=run.conversation_id).select_related("author"):
            by_run[correction.run_id].append(correction)
    return list(fetched[run.conversation_id][run.pk])

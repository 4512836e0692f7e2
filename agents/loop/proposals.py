"""Answering a proposal by button or through the API. Each answer becomes a turn, just as one in words does."""

import time
from collections.abc import Callable

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from agents.loop import moves, settling
from agents.models import Conversation, Proposal, Run
from agents.tools.base import Offer, Unavailable
from hrassist.access.company import profile
from hrassist.errors import Refusal


@transaction.atomic
def attach(run: Run, offer: Offer) -> Proposal:
    """Add a proposal to a finished run."""
    return moves.propose(run, offer)


@transaction.atomic
def confirm(proposal: Proposal, number: int) -> Run:
    """Carry out an option, counted from 1, and return the turn that says how it went. Asking again changes nothing."""
    if not 1 <= number <= len(proposal.options):
        raise Refusal(_("The option must be a number from 1 to %d.") % len(proposal.options))
    current = settling.locked(proposal)
    if current.chosen == number and current.settled_by:
        return current.settled_by
    if current.kind != Proposal.CASE:
        profile.require_open(current.run.conversation.user)
    if reason := settling.obstacle(current):
        raise Unavailable(reason)
    run = _turn(current, current.options[number - 1]["label"], lambda run: settling.confirm(run, current, number))
    proposal.refresh_from_db()
    return run


@transaction.atomic
def decline(proposal: Proposal) -> Run:
    current = settling.locked(proposal)
    if current.status == Proposal.Status.DECLINED and current.settled_by:
        return current.settled_by
    if current.status != Proposal.Status.OPEN:
        raise Unavailable(settling.obstacle(current) or _("That proposal is already closed."))
    run = _turn(current, _("No, thanks"), lambda run: settling.decline(run, [current]))
    proposal.refresh_from_db()
    return run


def _turn(proposal: Proposal, text: str, settle: Callable[[Run], moves.Move]) -> Run:
    started = time.perf_counter()
    run = Run.objects.create(conversation=proposal.run.conversation, text=text)
    move = settle(run)
    move.step.ms = round((time.perf_counter() - started) * 1000)
    Run.objects.filter(pk=run.pk).update(**move.changes)
    move.store()
    Conversation.objects.filter(pk=run.conversation_id).update(updated_at=timezone.now())
    run.refresh_from_db()
    return run

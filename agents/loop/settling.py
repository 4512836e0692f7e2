"""What comes of a yes or a no, as the one step that does it and says so. No reasoner has a part in this."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from agents.core import answer
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep, ProposalState, memory_of
from agents.loop import choices
from agents.loop.moves import ConfirmedAction, Move, action_context, storable, withdraw
from agents.models import Conversation, Outcome, Proposal, Run, Step
from agents.tools import registry
from agents.tools.base import Result, Unavailable
from agents.tools.markup import escape
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit

# After this, what a proposal said of calendars and balances is too old to act on. A case has no such content.
LIFETIME = timedelta(days=1)
CLOSED = {
    Proposal.Status.CONFIRMED: "That proposal was already confirmed, so I did nothing more.",
    Proposal.Status.DECLINED: "You said no to that proposal, so I did nothing. Ask me again if you want it after all.",
    Proposal.Status.REPLACED: "That proposal was changed or replaced since, so I did nothing.",
}
EXPIRED = "That proposal is more than a day old, so I did nothing. Ask me again for a new one."


def reply_to_proposal(pad: Scratchpad) -> ConfirmedAction | None:
    """What to do if the message replies to what the turn before it proposed or settled. Otherwise None."""
    if not pad.earlier_runs or len(pad.run.text) > 200:
        return None
    last = pad.earlier_runs[-1]
    proposals = [*last.proposals.all()] or [*Proposal.objects.filter(pk__in=_settled_in(last))]
    proposals = [proposal for proposal in proposals if proposal.status == Proposal.Status.OPEN] or proposals
    if not proposals or (choice := choices.read(pad.run.text, proposals)) is None:
        return None
    is_open = proposals[0].status == Proposal.Status.OPEN
    if choice.is_weak and not (is_open and last.outcome in (Outcome.ANSWERED, Outcome.CLARIFY)):
        return None
    if choice.is_no:
        return partial(decline, pad.run, proposals) if is_open else None
    if len(choice.fits) == 1 or (choice.fits and not is_open):
        return partial(confirm, pad.run, *choice.fits[0])
    return partial(_ask_which, pad.run, proposals) if is_open else None


def locked(proposal: Proposal) -> Proposal:
    # Settling one proposal closes others, so the conversation is locked first: two at once could deadlock.
    Conversation.objects.select_for_update(no_key=True).get(pk=proposal.run.conversation_id)
    return Proposal.objects.select_for_update(no_key=True).get(pk=proposal.pk)


def obstacle(proposal: Proposal) -> str:
    """Why no option can be confirmed. After one has proved unavailable, the others may still be tried."""
    is_old = proposal.kind != Proposal.CASE and proposal.created_at < timezone.now() - LIFETIME
    return CLOSED.get(Proposal.Status(proposal.status), EXPIRED if is_old else "")


def confirm(run: Run, proposal: Proposal, number: int) -> Move:
    proposal = locked(proposal)
    if reason := obstacle(proposal):
        return _end(run, [proposal], "There is nothing left to confirm.", Result.say(Outcome.ANSWERED, reason))
    option = proposal.options[number - 1]
    try:
        with transaction.atomic():
            result = registry.actions()[proposal.action](action_context(run, str(proposal.pk)), option["details"])
        status = Proposal.Status.CONFIRMED
    except Refusal as refusal:
        status = Proposal.Status.UNAVAILABLE
        result = Result.say(Outcome.DENIED, escape(str(refusal)))
        if isinstance(refusal, Unavailable) and (instead := refusal.instead):
            reply = instead.reply if result.reply in instead.reply else f"{result.reply} {instead.reply}"
            result = instead.model_copy(update={"reply": reply})
    _close(proposal, run, status, number)
    if status == Proposal.Status.CONFIRMED and proposal.status == Proposal.Status.UNAVAILABLE:
        withdraw(run, proposal.kind)  # The alternatives that were offered meanwhile.
    if status == Proposal.Status.CONFIRMED:
        # Otherwise the remaining options of what this stood in for would do the same thing again.
        failed = Proposal.objects.filter(run__conversation=run.conversation_id, status=Proposal.Status.UNAVAILABLE)
        failed.filter(kind=proposal.kind).update(status=Proposal.Status.REPLACED)
    move = _end(run, [proposal], "The employee said yes, so I check it again and carry it out.", result)
    move.step.action, move.step.action_input = proposal.action, {"option": option["label"]}
    return move


def decline(run: Run, proposals: Sequence[Proposal]) -> Move:
    reply = "All right, I have left it."
    for proposal in map(locked, proposals):
        if proposal.status == Proposal.Status.OPEN:
            _close(proposal, run, Proposal.Status.DECLINED, None)
        elif proposal.status == Proposal.Status.CONFIRMED:
            reply = "That was already confirmed. Ask me to cancel it if you no longer want it."
    return _end(run, proposals, "The employee said no, so nothing is done.", Result.say(Outcome.ANSWERED, reply))


def _ask_which(run: Run, proposals: Sequence[Proposal]) -> Move:
    if len(proposals) == 1:
        options = [f"{number}. {escape(option['label'])}" for number, option in enumerate(proposals[0].options, 1)]
    else:
        options = [f"- {item.kind_label}: {escape(option['label'])}" for item in proposals for option in item.options]
    if len(options) > 1:
        reply = "Which one would you like?\n\n" + "\n".join(options)
    else:
        reply = f"Shall I go ahead with this? Say yes or no.\n\n{escape(proposals[0].options[0]['label'])}"
    return _end(run, proposals, "The reply does not single out an option.", Result.say(Outcome.CLARIFY, reply))


def _close(proposal: Proposal, run: Run, status: Proposal.Status, number: int | None) -> None:
    Proposal.objects.filter(pk=proposal.pk).update(status=status, chosen=number, settled_by=run)
    # A case has entries of its own, which know whether it is confidential.
    if proposal.kind != Proposal.CASE:
        audit.record(f"proposal.{status}", actor=run.conversation.user, run_id=run.pk, kind=proposal.kind)


def _end(run: Run, proposals: Sequence[Proposal], thought: str, result: Result) -> Move:
    # A reply would show HR that a private turn came before it. What was booked or requested is no secret.
    is_done = Proposal.objects.filter(settled_by=run, status=Proposal.Status.CONFIRMED).exclude(kind=Proposal.CASE)
    run.is_private = run.is_private or (proposals[0].run.is_private and not is_done.exists())
    # Nor may an open turn pass a private one's words on to the next.
    earlier = memory_of(proposals[0].run.steps.last()) if run.is_private or not proposals[0].run.is_private else {}
    memory = (
        {"intent": earlier.get("intent"), "asked": earlier.get("asked", []), **result.memory} if result.memory else {}
    )
    others = proposals[0].run.proposals.filter(status=Proposal.Status.OPEN)
    state = ProposalState(
        proposals=sorted({str(proposal.pk) for proposal in (*proposals, *others)}),
        memory=earlier if result.outcome == Outcome.CLARIFY and not memory else memory,
    )
    agent = registry.agent_of(proposals[0].action)
    step = Step(run=run, number=run.steps_done + 1, agent=agent, thought=thought, action=OwnStep.CONFIRM)
    step.data = {"memo": storable(state.as_stored())}
    if result.card and result.card.fields:
        step.data["card_step"] = step.number
    move = Move.observing(step, result)
    move.ending = answer.finish(storable(result.reply), result.outcome, result.citations)
    move.offers = [result.offer] if result.offer else []
    return move


def _settled_in(run: Run) -> list[str]:
    last = run.steps.last()
    return state.proposals if last and (state := ProposalState.of(last)) else []

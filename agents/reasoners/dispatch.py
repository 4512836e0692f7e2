"""Chooses who decides a step: the planner, the language model, or the built-in reasoner."""

import logging

from agents.core.decision import Decision, Note, Usage
from agents.core.plan import Plan, Tier
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep
from agents.models import Run
from agents.reasoners.builtin import supervisor
from agents.reasoners.model import calls, reasoner
from agents.reasoners.planning import planner
from agents.tools import registry
from agents.tools.base import Result
from hrassist.ml.llm.replies import ModelFailure

logger = logging.getLogger(__name__)


def decide(pad: Scratchpad) -> Decision:
    uses_model = pad.run.reasoner == Run.Reasoner.MODEL
    if uses_model and pad.run.conversation.is_confidential:  # It became so after this message was accepted.
        reason = "A confidential conversation is not sent to a language model."
        return _fall_back(pad.run, "This is confidential, so the built-in reasoner takes over.", reason, Usage())
    if (plan := pad.plan) is None:
        return planner.decide(pad)
    if not uses_model or _is_verbatim(plan):
        return supervisor.decide(pad, plan)
    try:
        return reasoner.decide(pad, plan)
    except ModelFailure as failure:
        logger.warning("Run %s goes to the built-in reasoner: %s", pad.run.pk, failure)
        thought = "The language model cannot answer now, so the built-in reasoner takes over."
        return _fall_back(pad.run, thought, str(failure), calls.usage_of(failure))


def _is_verbatim(plan: Plan) -> bool:
    """The message's other parts then go to the built-in reasoner too. What HR approved counts even when in doubt."""
    best = ((part.tier, registry.intents().get(part.intents[0])) for part in plan.parts if part.tier != Tier.NOTHING)
    return any(intent and intent.is_verbatim and (tier == Tier.SURE or intent.ranks_itself) for tier, intent in best)


def _fall_back(run: Run, thought: str, reason: str, usage: Usage) -> Decision:
    """Hand the run over to the built-in reasoner."""
    # The loop saves this with the step, so a worker that has lost its lease changes nothing.
    run.reasoner = Run.Reasoner.FALLBACK
    return Decision(thought, Note("supervisor", OwnStep.FALLBACK, {}, Result.bad_call(reason)), usage=usage)

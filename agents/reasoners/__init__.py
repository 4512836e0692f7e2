import logging

from agents.core.decision import Decision, Note, Usage
from agents.core.scratchpad import FALLBACK, Scratchpad
from agents.models import Outcome, Run
from agents.tools.base import Result
from hrassist.llm.replies import ModelFailure

logger = logging.getLogger(__name__)


def decide(pad: Scratchpad) -> Decision:
    """Ask the run's reasoner for its next action."""
    # Imported late: the loop imports this package, and the SDK is slow to load for those who use no model.
    if pad.run.reasoner != Run.Reasoner.MODEL:
        from agents.reasoners.builtin import supervisor

        return supervisor.decide(pad)

    if pad.run.conversation.is_confidential:  # It became so after this message was accepted.
        reason = "A confidential conversation is not sent to a language model."
        return _stand_in(pad.run, "This is confidential, so the built-in reasoner takes over.", reason, Usage())

    from agents.reasoners.model import calls, reasoner

    try:
        return reasoner.decide(pad)
    except ModelFailure as failure:
        return _hand_over(pad.run, failure, calls.usage_of(failure))


def _hand_over(run: Run, failure: ModelFailure, usage: Usage) -> Decision:
    logger.warning("Run %s goes to the built-in reasoner: %s", run.pk, failure)
    return _stand_in(
        run, "The language model cannot answer now, so the built-in reasoner takes over.", str(failure), usage
    )


def _stand_in(run: Run, thought: str, reason: str, usage: Usage) -> Decision:
    # The loop saves this with the step, so a worker that has lost its lease changes nothing.
    run.reasoner = Run.Reasoner.FALLBACK
    result = Result(outcome=Outcome.NOT_FOUND, observation=reason, is_error=True)
    return Decision(thought, Note("supervisor", FALLBACK, {}, result), usage=usage)

import logging

from agents.loop.scratchpad import FALLBACK, Scratchpad
from agents.models import Outcome, Run
from agents.reasoners.base import Decision, Note, Usage
from agents.tools.base import Result
from hrassist.llm.replies import ModelFailure

logger = logging.getLogger(__name__)


def decide(pad: Scratchpad) -> Decision:
    """Ask the run's reasoner for its next action."""
    # Imported late: the loop imports this package, and the SDK is slow to load for those who use no model.
    if pad.run.reasoner != Run.Reasoner.MODEL:
        from agents.reasoners.builtin import supervisor

        return supervisor.decide(pad)

    from agents.reasoners.model import calls, reasoner

    try:
        return reasoner.decide(pad)
    except ModelFailure as failure:
        return _hand_over(pad.run, failure, calls.usage_of(failure))


def _hand_over(run: Run, failure: ModelFailure, usage: Usage) -> Decision:
    logger.warning("Run %s goes to the built-in reasoner: %s", run.pk, failure)
    # The loop saves this with the step, so a worker that has lost its lease changes nothing.
    run.reasoner = Run.Reasoner.FALLBACK
    result = Result(outcome=Outcome.NOT_FOUND, observation=str(failure), is_error=True)
    return Decision(
        "The language model cannot answer now, so the built-in reasoner takes over.",
        Note("supervisor", FALLBACK, {}, result),
        usage=usage,
    )

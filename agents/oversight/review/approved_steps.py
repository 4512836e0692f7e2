"""What a run's steps say about approved answers. They keep saying it after an answer is edited or retired."""

from datetime import date

from pydantic import BaseModel

from agents.core.model_turn import ModelTurn
from agents.core.plan import PartState
from agents.models import Outcome, Run, Step

AGENT = "approved"
ACTION = "approved_answer"
# The key of the badge in the result's memory.
BADGE = "approved"


class ApprovedState(PartState):
    """As earlier releases stored it: the answer's id, and the day on which it was approved."""

    answer: int
    on: date


class Badge(BaseModel, frozen=True):
    question: str
    approved_on: date


def badges(run: Run) -> list[Badge]:
    """Read through `steps.all()`, so that a page which prefetches the steps pays no query for each run."""
    steps = run.steps.all() if run.outcome == Outcome.ANSWERED else ()
    return list(dict.fromkeys(filter(None, (_badge(step) for step in steps if step.action == ACTION))))


def _badge(step: Step) -> Badge | None:
    if earlier := ApprovedState.of(step):
        return Badge(question=step.action_input["question"], approved_on=earlier.on)
    # A lesser candidate is fetched for a language model, whose answer HR has not approved.
    if ModelTurn.of(step):
        return None
    stored, state = step.data["result"].get("memory", {}).get(BADGE), PartState.of(step)
    return Badge(**stored) if stored and not (state and state.is_trial) else None

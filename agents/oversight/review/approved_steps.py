"""What a run's steps say about approved answers. They keep saying it after an answer is edited or retired."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from agents.core.plan import PartState
from agents.models import Outcome, Run, Step

AGENT = "approved"
ACTION = "approved_answer"


class ApprovedState(PartState):
    # The answer's id, and the day on which it was approved.
    answer: int
    on: date


@dataclass(frozen=True)
class Badge:
    question: str
    approved_on: date


def by_part(steps: Iterable[Step]) -> dict[int, Step]:
    return {state.part: step for step in steps if (state := ApprovedState.of(step))}


def badges(run: Run) -> list[Badge]:
    """Read through `steps.all()`, so that a page which prefetches the steps pays no query for each run."""
    steps = run.steps.all() if run.outcome == Outcome.ANSWERED else ()
    found = (Badge(step.action_input["question"], state.on) for step in steps if (state := ApprovedState.of(step)))
    return list(dict.fromkeys(found))

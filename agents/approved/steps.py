"""What a run's steps say about approved answers. They keep saying it after an answer is edited or retired."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from agents.core.scratchpad import result_of
from agents.models import Outcome, Run, Step
from agents.tools.base import Result

AGENT = "approved"
ACTION = "approved_answer"


@dataclass(frozen=True)
class Badge:
    question: str
    approved_on: date


def by_part(steps: Iterable[Step]) -> dict[int, Step]:
    return {step.data["memo"]["part"]: step for step in steps if step.action == ACTION}


def settled(steps: Iterable[Step], part: int) -> tuple[str, Result] | None:
    """The intent and the result for a part of the message that an approved answer has dealt with."""
    step = by_part(steps).get(part)
    return ("policy", result) if step and (result := result_of(step)) else None


def badges(run: Run) -> list[Badge]:
    """Read through `steps.all()`, so that a page which prefetches the steps pays no query for each run."""
    given = by_part(run.steps.all()).values() if run.outcome == Outcome.ANSWERED else ()
    found = (Badge(step.action_input["question"], date.fromisoformat(step.data["memo"]["on"])) for step in given)
    return list(dict.fromkeys(found))

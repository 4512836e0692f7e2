"""The plan: the parts of a message, and the best candidates for each."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from pydantic import BaseModel

from agents.core.candidates import Candidate
from agents.core.steps import OwnStep, StepState
from agents.core.understanding import Understanding
from agents.models import Step


class Tier(StrEnum):
    # The first candidate answers.
    SURE = "sure"
    # The candidates are offered as choices.
    TORN = "torn"
    # None is good. Any that are listed are the nearest.
    NOTHING = "nothing"


class PlannedPart(BaseModel):
    text: str
    # It needs the part or the turn before it to be understood: "and his email?"
    leans: bool = False
    # What was asked before, if it leans.
    before: str = ""
    understood: Understanding = Understanding()
    # Best first.
    candidates: list[Candidate] = []
    tier: Tier = Tier.NOTHING

    @property
    def intents(self) -> list[str]:
        return list(dict.fromkeys(candidate.intent for candidate in self.candidates))


class Plan(StepState):
    """The state of the plan step."""

    parts: list[PlannedPart]
    # The memory that the turn before left.
    earlier: dict[str, Any] = {}
    # If the turn takes a choice: the id of the run that offered it.
    chosen_from: str = ""


class PartState(StepState):
    """The state of a step that works on one part of the plan."""

    # An index into `Plan.parts`, and one into that part's candidates.
    part: int
    candidate: int | None = None
    intent: str | None = None
    # The candidate is only tried, for a choice's preview.
    is_trial: bool = False


def plan_in(steps: Iterable[Step]) -> Plan | None:
    return next((Plan.of(step) for step in steps if step.action == OwnStep.PLAN), None)


def is_chosen(steps: Iterable[Step]) -> bool:
    """Whether the turn takes a choice. Its text is then no question."""
    return bool((plan := plan_in(steps)) and plan.chosen_from)

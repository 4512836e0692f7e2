"""The plan: the parts of a message, and which agents are to try each."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, Field

from agents.core.steps import OwnStep, StepState
from agents.models import Step


class PlannedPart(BaseModel):
    # The part with any background around it, and the clause of it that asks.
    text: str
    question: str
    # It needs the part or the turn before it to be understood: "and his email?"
    leans: bool
    # It repeats the earlier question with one thing swapped: "and sick?"
    is_elliptical: bool
    # To be tried in this order.
    intents: list[str]
    # The router's odds for the first intent; None when that comes from the question before.
    odds: float | None


class ServiceRequest(BaseModel):
    """The words of a part that come nearest to one of HR's links and forms."""

    request: str
    is_clear: bool
    # Clearly asked for beside the part's question: "I need my payslip and how much leave is left?"
    is_aside: bool = False


class Plan(StepState):
    """The state of the plan step."""

    parts: list[PlannedPart]
    # The memory that the turn before left.
    earlier: dict[str, Any] = {}
    # One for each part, or none if HR lists no services for the asker.
    services: list[ServiceRequest] = Field([], validation_alias="errands", serialization_alias="errands")


class PartState(StepState):
    """The state of a step that works on one part of the plan."""

    # An index into `Plan.parts`.
    part: int
    # None when a shortcut has answered the part, which then goes to no agent.
    intent: str | None = None


def plan_in(steps: Iterable[Step]) -> Plan | None:
    return next((Plan.of(step) for step in steps if step.action == OwnStep.PLAN), None)

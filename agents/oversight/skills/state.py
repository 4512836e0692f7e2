"""What the steps of a skill remember."""

from typing import Any

from pydantic import BaseModel

from agents.core.steps import StepState


class ChosenSkill(BaseModel):
    """The run's own copy, so that a change to the skill cannot reach it halfway."""

    id: int
    name: str
    recipe: dict[str, Any]
    # By parameter: its value, and the words that the asker used for it.
    values: dict[str, list[str]]


class SkillState(StepState):
    # The skill's id.
    skill: int
    # The place in the recipe of the call that this step made. None for the answer.
    place: int | None = None
    # On the skill's first step.
    chosen: ChosenSkill | None = None

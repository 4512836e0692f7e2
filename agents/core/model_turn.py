"""The state of the steps that a language model's reasoner decided."""

from typing import Any

from pydantic import Field

from agents.core.steps import StepState
from hrassist.ml.llm.replies import ToolCall


class ModelTurn(StepState):
    # The number of the first step that came from the same reply of the model's.
    turn: int
    # A likely call, made before the model was asked, and the candidate or part that it was made for.
    is_prefetched: bool = Field(False, validation_alias="is_opening", serialization_alias="is_opening")
    fetched_for: str = ""
    # The reply's other calls, each of which gets a step of its own.
    waiting: list[ToolCall] = []
    # On the first step of a reply: its `Reply.carried`, which the provider wants back with the calls.
    carried: dict[str, Any] = {}
    # On a rejected draft: the model gets no other try.
    is_last_draft: bool = False

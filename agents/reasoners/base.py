"""What a reasoner may propose. It only decides; tools, permissions, validation and storage are the loop's."""

from dataclasses import dataclass, field
from typing import Any

from agents.models import Outcome
from agents.tools.base import Call, Result


@dataclass(frozen=True)
class Note:
    """A step that needs no tool, such as a plan or a question back."""

    agent: str
    action: str
    arguments: dict[str, Any]
    result: Result


@dataclass(frozen=True)
class Answer:
    """A draft for the validator. `[n]` in its text marks the run's nth source."""

    text: str
    outcome: Outcome
    # What a check outside the validator has already found: a kind, fit to show, and a detail for the reasoner.
    faults: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Usage:
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in vars(self).items()})


@dataclass(frozen=True)
class Decision:
    thought: str
    action: Call | Note | Answer
    # Stored as `step.data["memo"]`: all that the reasoner remembers from one step to the next.
    memo: dict[str, Any] = field(default_factory=dict)
    usage: Usage = Usage()

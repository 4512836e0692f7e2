"""What a reasoner may propose. It only decides; tools, permissions, validation and storage are the loop's."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from agents.core.steps import StepState
from agents.models import Outcome
from agents.tools.base import Call, Result
from hrassist.ml.llm.replies import Exchange


@dataclass(frozen=True)
class Note:
    """A step that needs no tool, such as a plan or a question back."""

    agent: str
    action: str
    arguments: dict[str, Any]
    result: Result


@dataclass(frozen=True)
class Problem:
    kind: str  # Safe to show to the employee.
    detail: str  # For the reasoner and for HR: it may repeat what was invented.

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


@dataclass(frozen=True)
class Answer:
    """A draft for the validator. `[n]` in its text cites the run's nth source."""

    text: str
    outcome: Outcome
    # What the checks of a model's draft have found.
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Usage:
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    model_ms: int = 0
    cost: Decimal = Decimal(0)
    is_estimated: bool = False
    trimmed: str = ""
    exchanges: tuple[Exchange, ...] = ()

    def __add__(self, other: "Usage") -> "Usage":
        sums = {name: value + getattr(other, name) for name, value in vars(self).items()}
        sums["is_estimated"] = self.is_estimated or other.is_estimated
        sums["trimmed"] = f"{self.trimmed} {other.trimmed}".strip()
        return Usage(**sums)


@dataclass(frozen=True)
class Decision:
    thought: str
    action: Call | Note | Answer
    state: StepState = field(default_factory=StepState)
    usage: Usage = Usage()

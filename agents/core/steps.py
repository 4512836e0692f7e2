"""What a stored step holds in `Step.data`. Steps are sealed, so the keys that a release has stored never change.

`memo` is a `StepState`, `result` a tool's `Result`, and `draft` with `problems` a `RejectedDraft`.
On a run's last step, `card_step` is the number of the step whose card the run shows, and `choice_steps` likewise.
"""

from typing import Any, Self

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, ConfigDict

from agents.core.candidates import MAX_CHOICES, Choice
from agents.core.cards import Card
from agents.models import Run, Step
from agents.tools.base import Result, Standing


class OwnStep(TextChoices):
    """The steps that call no tool, as stored in `Step.action`, each with its wording in a transcript."""

    SCREEN = "screen", _("Checked whether this is a matter for a person")
    PLAN = "plan", _("Worked out what was asked")
    REPLY = "reply", _("Replied")
    OFFER = "offer_choices", _("Offered choices")
    OPEN_TOOLS = "open_tools", _("Turned to another agent")
    CONFIRM = "confirm", _("Confirm")
    EDIT = "edit", _("Took the values from the card")
    FALLBACK = "fallback", _("Handed over to the built-in reasoner")
    ANSWER = "answer", _("Checked the answer against its sources")
    # A language model's call that could not be run.
    UNKNOWN_TOOL = "unknown_tool", _("Unknown tool")
    BAD_FINAL_ANSWER = "final_answer", _("Final answer")


class StepState(BaseModel):
    """All that is remembered from one step to the next. Whoever decides steps has a subclass for its own."""

    # An alias is the key under which a field is stored.
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    # On a run's last step: what a follow-up question may refer to. Each agent defines its own keys.
    memory: dict[str, Any] = {}

    @classmethod
    def of(cls, step: Step) -> Self | None:
        """None if the step holds another kind of state, which shows in a missing required field."""
        stored = step.data.get("memo", {})
        required = {name for name, field in cls.model_fields.items() if field.is_required()}
        return cls.model_validate(stored) if required <= stored.keys() else None

    def as_stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include=self.model_fields_set)


class ProposalState(StepState):
    """Of the step that answers a yes or a no."""

    # The ids of the proposals that the next message may still be replying to.
    proposals: list[str]


class EditState(StepState):
    """Of the first step of a turn that a card made."""

    tool: str
    arguments: dict[str, Any]


class RejectedDraft(BaseModel):
    """For the reasoner and for HR. The employee reads only the step's observation."""

    draft: str
    problems: list[str]


def memory_of(step: Step | None) -> dict[str, Any]:
    return state.memory if step and (state := StepState.of(step)) else {}


# Earlier releases stored a result's standing as three flags.
_STORED_FLAGS = {
    "is_tentative": Standing.ORDINARY,
    "is_conclusive": Standing.CONCLUSIVE,
    "is_error": Standing.BAD_CALL,
}


def result_of(step: Step) -> Result | None:
    """None for a step that saw nothing, such as the answer."""
    if not (stored := dict(step.data.get("result") or {})):
        return None
    for flag, standing in _STORED_FLAGS.items():
        if stored.pop(flag, False):
            stored["standing"] = standing
    return Result(observation=step.observation, **stored)


def card_of(run: Run) -> Card | None:
    """Read through `steps.all()`, so that a page which prefetches the steps pays no query for it."""
    steps = {step.number: step for step in run.steps.all()} if run.status == Run.Status.DONE else {}
    shown = steps.get(steps[max(steps)].data.get("card_step")) if steps else None
    return result.card if shown and (result := result_of(shown)) else None


def choices_of(run: Run) -> list[Choice]:
    """Read through `steps.all()`, as the card is."""
    steps = {step.number: step for step in run.steps.all()} if run.status == Run.Status.DONE else {}
    numbers = steps[max(steps)].data.get("choice_steps", ()) if steps else ()
    shown = (result_of(step) for number, step in steps.items() if number in numbers)
    return [choice for result in shown if result for choice in result.choices][:MAX_CHOICES]


def came_from_card(run: Run) -> bool:
    """Its text then only names what was edited, and is no question."""
    return any(step.action == OwnStep.EDIT for step in run.steps.all())

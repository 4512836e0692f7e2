"""The turn that an edited or newly opened card makes: the call, then the answer. No reasoner has a part in it."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _
from pydantic import ValidationError

from agents.core import answer
from agents.core.cards import Card, FieldError, Values
from agents.core.decision import Decision
from agents.core.scratchpad import Scratchpad
from agents.core.steps import EditState, OwnStep, StepState
from agents.loop import card_forms, moves
from agents.loop.card_forms import InvalidEdit
from agents.models import Conversation, Outcome, Run, Step
from agents.tools import registry
from agents.tools.base import Call, Result, Standing, Tool
from agents.tools.markup import escape
from hrassist.employees.access import Viewer
from hrassist.errors import Refusal


def tool_with_card(name: str) -> Tool:
    if (tool := registry.tools().get(name)) is None or tool.card is None:
        raise Refusal(_("There is no such card. Ask again to get a new one."))
    return tool


def amended(card: Card, viewer: Viewer, values: Mapping[str, Any]) -> tuple[Values, list[str]]:
    """The tool's arguments with these values, and the labels of the fields that changed. Raises `InvalidEdit`."""
    tool = tool_with_card(card.tool)
    changed = card_forms.changes(card, viewer, values)
    if tool.card and tool.card.amend:
        try:
            arguments = tool.card.amend(viewer, card, changed)
        except FieldError as error:
            raise InvalidEdit({error.name: str(error)}) from None
    else:
        # An optional value that is emptied goes back to its default.
        emptied = {name for name, value in changed.items() if value is None and name not in tool.required}
        arguments = {name: value for name, value in (card.arguments | changed).items() if name not in emptied}
    return checked(tool, arguments), [field.label for field in card.fields if field.name in changed]


def checked(tool: Tool, arguments: Values) -> Values:
    try:
        return tool.arguments.model_validate(arguments).model_dump(mode="json", exclude_unset=True)
    except ValidationError as error:
        faults = {".".join(map(str, fault["loc"][:2])).removeprefix("query."): fault["msg"] for fault in error.errors()}
        raise InvalidEdit({name: f"{text.removeprefix('Value error, ')}." for name, text in faults.items()}) from None


def begin(run: Run, tool: Tool, arguments: Values, event: str) -> None:
    """Store the first step, and close what the old card proposed. Call it in the transaction that made the run."""
    assert tool.card
    # Steps that call no tool are open to reviewers, so the values are shown only with the next one.
    state = EditState(tool=tool.name, arguments=arguments)
    thought = "The values come from the card, so there is nothing to interpret."
    step = Step(run=run, number=1, agent=registry.agent_of(tool.name), thought=thought, action=OwnStep.EDIT)
    step.data = {"memo": moves.storable(state.as_stored())}
    move = moves.Move.observing(step, Result(observation=f"{run.text}.", events=[(event, {"kind": tool.card.kind})]))
    Conversation.objects.select_for_update(no_key=True).get(pk=run.conversation_id)
    moves.withdraw(run, tool.card.kind)
    move.store_as_first()


def decide(pad: Scratchpad, edit: EditState) -> Decision:
    if len(pad.steps) == 1:
        return Decision("The tool checks these values as it would any others.", Call(edit.tool, edit.arguments))
    result = pad.results[1]
    if result.standing == Standing.BAD_CALL or not result.reply:
        result = Result.say(Outcome.NOT_FOUND, escape(result.observation))
    kind = tool.card if (tool := registry.tools().get(edit.tool)) else None
    # The run's own text names only the fields, so a follow-up is read with what led to the card.
    asked = pad.earlier_memory.get("asked") or [str(kind.title) if kind else ""]
    memory = {**result.memory, "asked": asked, "intent": kind.intent if kind else None}
    return Decision("The card has its result.", answer.compose([result]), StepState(memory=memory))

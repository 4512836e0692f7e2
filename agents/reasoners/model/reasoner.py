"""Turns a model's replies into decisions, one for each stored step."""

from dataclasses import asdict

from django.conf import settings
from pydantic import ValidationError

from agents.loop.answer import MARK, PRECEDENCE
from agents.loop.scratchpad import Scratchpad, result_of
from agents.models import Outcome, Step
from agents.reasoners.base import Answer, Decision, Note, Usage
from agents.reasoners.model import arguments, messages
from agents.reasoners.model.schemas import FINAL_ANSWER, THOUGHT, FinalAnswer, tool_schemas
from agents.tools import registry
from agents.tools.base import Call, Result
from hrassist.errors import Refusal
from hrassist.llm import client
from hrassist.llm.replies import ModelFailure, ToolCall

UNKNOWN_TOOL = "unknown_tool"
MAX_THOUGHT_CHARACTERS = 500
MAX_FAULTY_REPLIES = 3


def decide(pad: Scratchpad) -> Decision:
    """The next action. Raises `ModelFailure` when the model cannot supply one."""
    steps, number = messages.own_steps(pad), len(pad.steps) + 1
    if not steps:
        thought = "I start with the passages that are most likely to bear on the message."
        return Decision(thought, Call("search_policies", {"question": pad.run.text}), {"turn": number})
    memo = steps[-1].data["memo"]
    if memo.get("waiting"):
        return _first_of([ToolCall(**call) for call in memo["waiting"]], memo["turn"], Usage())
    if _faulty_replies(steps) >= MAX_FAULTY_REPLIES:
        raise ModelFailure("The model kept making tool calls that could not be run.")

    reply = client.complete(messages.build(pad), tool_schemas())
    usage = Usage(**asdict(reply.spend))
    if not reply.calls:
        draft = Answer(reply.text, _outcome_of_prose(reply.text, steps[1:]))
        return Decision("I have what I need to reply.", draft, {"turn": number}, usage)
    # An answer that comes with other calls was written before their results, so it can only be a guess.
    calls = [call for call in dict.fromkeys(reply.calls) if call.name != FINAL_ANSWER] or reply.calls[:1]
    return _first_of(calls[: settings.MAX_STEPS], number, usage)


def _first_of(calls: list[ToolCall], turn: int, usage: Usage) -> Decision:
    thought, action = _read(calls[0])
    return Decision(thought, action, {"turn": turn, "waiting": [asdict(call) for call in calls[1:]]}, usage)


def _read(call: ToolCall) -> tuple[str, Call | Note | Answer]:
    names = [*registry.tools(), FINAL_ANSWER]
    # A name that the model made up is never stored as an action: it could pass for one of the loop's own.
    if call.name not in names:
        return _mistake(UNKNOWN_TOOL, f"There is no such tool. The tools are: {', '.join(names)}.")
    try:
        given = arguments.parse(call.arguments)
    except Refusal as refusal:
        return _mistake(call.name, f"Bad arguments. {refusal}")
    thought = str(given.pop(THOUGHT, "")).strip()[:MAX_THOUGHT_CHARACTERS] or "The model gave no reason for this step."
    if call.name != FINAL_ANSWER:
        return thought, Call(call.name, given)
    try:
        final = FinalAnswer.model_validate(given)
    except ValidationError:
        return _mistake(call.name, f"Bad arguments. Give `text`, and one `outcome` of: {', '.join(Outcome.values)}.")
    return thought, Answer(final.text, final.outcome)


def _mistake(name: str, observation: str) -> tuple[str, Note]:
    result = Result(outcome=Outcome.NOT_FOUND, observation=observation, is_error=True)
    return "The model's call could not be run as written.", Note(registry.agent_of(name), name, {}, result)


def _faulty_replies(steps: list[Step]) -> int:
    """How many of the latest replies held nothing but wrong calls."""
    turns: set[int] = set()
    for step in reversed(steps):
        turn = step.data["memo"]["turn"]
        if not ((result := result_of(step)) and result.is_error):
            return len(turns - {turn})
        turns.add(turn)
    return len(turns)


def _outcome_of_prose(text: str, steps: list[Step]) -> Outcome:
    """Prose names no outcome, so unless it cites a source it takes that of the calls the model made."""
    outcomes = [result.outcome for step in steps if (result := result_of(step)) and not result.is_error]
    return Outcome.ANSWERED if MARK.search(text) else min(outcomes, key=PRECEDENCE.index, default=Outcome.ANSWERED)

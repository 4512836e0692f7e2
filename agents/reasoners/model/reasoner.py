"""Turns a model's replies into decisions, one for each stored step."""

from dataclasses import replace
from typing import Any

from django.conf import settings
from pydantic import ValidationError

from agents.core.decision import Decision, Note, Usage
from agents.core.model_turn import ModelTurn
from agents.core.plan import Plan
from agents.core.scratchpad import NeedsModel, Scratchpad
from agents.core.steps import OwnStep, result_of
from agents.models import Outcome, Step
from agents.reasoners.model import answering, arguments, calls, choices, messages, objections, prefetch, routing, steps
from agents.reasoners.model.schemas import FINAL_ANSWER, THOUGHT, FinalAnswer, tool_schemas
from agents.tools import registry
from agents.tools.base import Call, Result, Standing
from hrassist.errors import Refusal
from hrassist.ml.llm.replies import ModelFailure, Reply, ToolCall
from hrassist.text import languages

MAX_THOUGHT_CHARACTERS = 500
MAX_FAULTY_REPLIES = 3
NO_REASON = "The model gave no reason for this step that can be shown."
NOT_RUN = "The model's call could not be run as written."


def decide(pad: Scratchpad, plan: Plan) -> Decision:
    """The next action. Raises `ModelFailure` when the model cannot supply one."""
    if fetch := prefetch.decide(pad, plan):
        return fetch
    chosen = steps.chosen(pad)
    if chosen and (state := ModelTurn.of(chosen[-1])):
        if state.waiting:
            return _first_of(state.waiting, ModelTurn(turn=state.turn), pad, plan)
        if state.is_last_draft:
            return answering.in_sources_words(chosen[-1], pad, plan)
        if _needs_no_more_words([step for step in chosen if steps.turn_of(step) == state.turn], pad, plan):
            return answering.in_tools_words(steps.always_shown(pad).values(), pad, plan)
    if _faulty_replies(chosen) >= MAX_FAULTY_REPLIES:
        raise ModelFailure("The model kept making tool calls that could not be run.")
    if not pad.may_wait:
        raise NeedsModel(len(pad.steps) + 1)

    agents = routing.in_use()
    tools = tool_schemas(routing.opened(agents, pad, plan))
    reply, usage = calls.complete(pad, messages.build(pad, plan, agents), tools)
    return _with_usage(_from_reply(reply, pad, plan), usage)


def _needs_no_more_words(latest: list[Step], pad: Scratchpad, plan: Plan) -> bool:
    """Whether the model's last reply only put something to the employee, and the message asked nothing else.

    The request reader can count the parts of a message only in English.
    """
    is_all = len(plan.parts) == 1 and languages.detect(pad.run.text) == languages.ENGLISH
    return is_all and all((result := result_of(step)) and steps.awaits_employee(result) for step in latest)


def _with_usage(decision: Decision, usage: Usage) -> Decision:
    return replace(decision, usage=usage + decision.usage)


def _from_reply(reply: Reply, pad: Scratchpad, plan: Plan) -> Decision:
    if not reply.calls:
        return answering.from_draft(reply.text, None, pad, plan)
    state = ModelTurn(turn=len(pad.steps) + 1, carried=reply.carried)
    # An answer that comes with other calls was written before their results, so it can only be a guess.
    if others := [call for call in dict.fromkeys(reply.calls) if call.name != FINAL_ANSWER]:
        return _first_of(others[: settings.MAX_STEPS], state, pad, plan)
    try:
        final = FinalAnswer.model_validate(arguments.parse(reply.calls[0].arguments))
    except (Refusal, ValidationError):
        advice = f"Bad arguments. Give `text`, and one `outcome` of: {', '.join(Outcome.values)}."
        return Decision(NOT_RUN, _mistake(FINAL_ANSWER, advice), state)
    return answering.from_draft(final.text, final.outcome, pad, plan)


def _first_of(waiting: list[ToolCall], state: ModelTurn, pad: Scratchpad, plan: Plan) -> Decision:
    return Decision(*_read(waiting[0], pad, plan), state.model_copy(update={"waiting": waiting[1:]}))


def _read(call: ToolCall, pad: Scratchpad, plan: Plan) -> tuple[str, Call | Note]:
    names = [*(name for name, tool in registry.tools().items() if tool.is_for_model), OwnStep.OPEN_TOOLS, OwnStep.OFFER]
    # A name that the model made up is never stored as an action: it could pass for one of the loop's own.
    if call.name not in names:
        return NOT_RUN, _mistake(OwnStep.UNKNOWN_TOOL, f"There is no such tool. The tools are: {', '.join(names)}.")
    try:
        given = arguments.parse(call.arguments)
        thought = str(given.pop(THOUGHT, "")).strip()[:MAX_THOUGHT_CHARACTERS]
        action = _action(call.name, given, pad, plan)
    except Refusal as refusal:
        return NOT_RUN, _mistake(call.name, f"Bad arguments. {refusal}")
    except ValidationError:
        return NOT_RUN, _mistake(call.name, "Bad arguments. Give a list of names.")
    if isinstance(action, Call) and (objection := objections.to_call(action, pad)):
        return NOT_RUN, _mistake(call.name, objection)
    return thought if objections.may_be_shown(thought) else NO_REASON, action


def _action(name: str, given: dict[str, Any], pad: Scratchpad, plan: Plan) -> Call | Note:
    if name == OwnStep.OPEN_TOOLS:
        return routing.open_tools(routing.OpenTools.model_validate(given))
    if name == OwnStep.OFFER:
        return choices.offer(choices.OfferChoices.model_validate(given), pad, plan)
    return Call(name, given)


def _mistake(name: str, observation: str) -> Note:
    return Note(registry.agent_of(name), name, {}, Result.bad_call(observation))


def _faulty_replies(chosen: list[Step]) -> int:
    """How many of the latest replies held nothing but wrong calls."""
    turns: set[int | None] = set()
    for step in reversed(chosen):
        turn = steps.turn_of(step)
        if not ((result := result_of(step)) and result.standing == Standing.BAD_CALL):
            return len(turns - {turn})
        turns.add(turn)
    return len(turns)

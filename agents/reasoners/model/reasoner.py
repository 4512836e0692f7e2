"""Turns a model's replies into decisions, one for each stored step."""

import json
import re
from dataclasses import replace
from typing import Any

from django.conf import settings
from pydantic import ValidationError

from agents.core import validator
from agents.core.answer import CITATION_MARK, PRECEDENCE, compose
from agents.core.decision import Answer, Decision, Note
from agents.core.model_turn import ModelTurn
from agents.core.observed import Observed
from agents.core.plan import PlannedPart
from agents.core.scratchpad import NeedsModel, Scratchpad
from agents.core.steps import OwnStep, StepState, result_of
from agents.models import Outcome, Step
from agents.reasoners.model import arguments, calls, draft_checks, messages, prefetch
from agents.reasoners.model.schemas import FINAL_ANSWER, THOUGHT, FinalAnswer, tool_schemas
from agents.tools import registry
from agents.tools.base import Call, Result, Standing
from hrassist.errors import Refusal
from hrassist.ml.llm.replies import ModelFailure, ToolCall
from hrassist.system import switches

MAX_THOUGHT_CHARACTERS = 500
MAX_FAULTY_REPLIES = 3
NO_REASON = "The model gave no reason for this step that could be checked."
UNSOURCED = "A figure in that call is in no observation and not in the message. Read it with a tool first."
CITATION_LIST = re.compile(r"[\[【](\d{1,4}(?:, ?\d{1,4})*)[\]】](?!\()")


def decide(pad: Scratchpad, parts: list[PlannedPart]) -> Decision:
    """The next action. Raises `ModelFailure` when the model cannot supply one."""
    steps, number = messages.own_steps(pad), len(pad.steps) + 1
    if not steps and (likely := prefetch.likely(pad, parts)):
        return _first_of([_as_tool_call(*move) for move in likely], ModelTurn(turn=number, is_prefetched=True), pad)
    if steps and (state := ModelTurn.of(steps[-1])) and state.waiting:
        return _first_of(state.waiting, state.model_copy(update={"carried": {}}), pad)
    last = result_of(steps[-1]) if steps else None
    if len(parts) == 1 and last and (last.offer or last.effects):
        remembered = StepState(memory=_memory(pad, parts))
        return Decision("The employee should see this in the tool's own words.", compose([last]), remembered)
    if _faulty_replies(steps) >= MAX_FAULTY_REPLIES:
        raise ModelFailure("The model kept making tool calls that could not be run.")
    if not pad.may_wait:
        raise NeedsModel

    # An agent that is switched off stays on offer, since a call to it is what fetches HR's message.
    agents = [
        agent for agent in registry.AGENTS if agent.is_in_use() or (agent.feature and switches.off(agent.feature))
    ]
    reply, usage = calls.complete(pad, messages.build(pad, agents), tool_schemas(agents))
    if reply.calls:
        # An answer that comes with other calls was written before their results, so it can only be a guess.
        chosen = [call for call in dict.fromkeys(reply.calls) if call.name != FINAL_ANSWER] or reply.calls[:1]
        decision = _first_of(chosen[: settings.MAX_STEPS], ModelTurn(turn=number, carried=reply.carried), pad)
    else:
        text = _single_citations(reply.text)
        draft = Answer(text, _outcome_of_prose(text, [step for step in steps if step.action != prefetch.SEARCH]))
        decision = Decision("I have what I need to reply.", draft, ModelTurn(turn=number))
    decision = replace(decision, usage=usage)
    return _supervised(decision, decision.action, pad, parts) if isinstance(decision.action, Answer) else decision


def _supervised(decision: Decision, draft: Answer, pad: Scratchpad, parts: list[PlannedPart]) -> Decision:
    draft = _with_notices(draft, pad, parts)
    has_retried = any(state and state.is_retry for state in map(ModelTurn.of, pad.steps))
    if draft.outcome == Outcome.NOT_FOUND and not has_retried and (retry := prefetch.another_agent(pad, parts)):
        return Decision(*retry, decision.state.model_copy(update={"is_retry": True}), decision.usage)
    faults, usage = draft_checks.faults(draft, pad, parts)
    state = decision.state.model_copy(update={"memory": _memory(pad, parts)})
    return Decision(decision.thought, replace(draft, faults=tuple(faults)), state, decision.usage + usage)


def _with_notices(draft: Answer, pad: Scratchpad, parts: list[PlannedPart]) -> Answer:
    """HR's message about something switched off reaches the employee as written, whatever the model made of it."""
    notices = list(dict.fromkeys(result.notice for result in pad.results if result.notice))
    if not notices:
        return draft
    if len(parts) == 1 and not CITATION_MARK.search(draft.text) and not draft_checks.has_a_result(pad):
        return Answer("\n\n".join(notices), Outcome.DECLINED)
    return replace(draft, text="\n\n".join([draft.text, *(text for text in notices if text not in draft.text)]))


def _memory(pad: Scratchpad, parts: list[PlannedPart]) -> dict[str, Any]:
    """What the built-in reasoner would need for a follow-up, should it have to stand in for the next message."""
    answered = [result.memory for result in pad.results if result.memory and result.outcome == Outcome.ANSWERED]
    return {**(answered[-1] if answered else {}), "intent": parts[-1].intents[0]}


def _as_tool_call(thought: str, call: Call) -> ToolCall:
    return ToolCall(call.tool, json.dumps({THOUGHT: thought, **call.arguments}, default=str))


def _first_of(waiting: list[ToolCall], state: ModelTurn, pad: Scratchpad) -> Decision:
    thought, action = _read(waiting[0])
    if not state.is_prefetched:
        if isinstance(action, Call):
            action = _without_guessed_figures(action, pad)
            if objection := _objection(action, pad):
                thought, action = _mistake(action.tool, objection)
        thought = thought if thought and validator.is_safe_to_show(thought, pad) else NO_REASON
    return Decision(thought, action, state.model_copy(update={"waiting": waiting[1:]}))


def _without_guessed_figures(call: Call, pad: Scratchpad) -> Call:
    """Drops invented figures from a search, which works without them. A refusal would cost another model call."""
    question = call.arguments.get("question")
    if not isinstance(question, str):
        return call
    for figure in set(Observed(pad).unsourced_figures(question)):
        question = re.sub(rf"(?<![\d.,]){re.escape(figure)}(?![.,]?\d) ?", "", question)
    return Call(call.tool, {**call.arguments, "question": question})


def _objection(call: Call, pad: Scratchpad) -> str:
    """Why the call must not run. The employee reads this, so it repeats nothing that the model wrote."""
    tool = registry.tools()[call.tool]
    if hidden := [name for name in tool.hidden if name in call.arguments]:
        return f"Bad arguments. Leave out: {', '.join(hidden)}."
    if validator.unsourced_operands(call, tool, pad):
        return UNSOURCED
    if found := validator.invented_arguments(call, tool, pad):
        return f"Bad arguments: {validator.summary(found)}. Use only what the message or a tool gave."
    return ""


def _single_citations(text: str) -> str:
    """Rewrites [1, 2] as [1][2], so that each is checked and renumbered."""
    return CITATION_LIST.sub(lambda found: "".join(f"[{number.strip()}]" for number in found[1].split(",")), text)


def _read(call: ToolCall) -> tuple[str, Call | Note | Answer]:
    names = [*(name for name, tool in registry.tools().items() if tool.is_for_model), FINAL_ANSWER]
    # A name that the model made up is never stored as an action: it could pass for one of the loop's own.
    if call.name not in names:
        return _mistake(OwnStep.UNKNOWN_TOOL, f"There is no such tool. The tools are: {', '.join(names)}.")
    try:
        given = arguments.parse(call.arguments)
    except Refusal as refusal:
        return _mistake(call.name, f"Bad arguments. {refusal}")
    thought = str(given.pop(THOUGHT, "")).strip()[:MAX_THOUGHT_CHARACTERS]
    if call.name != FINAL_ANSWER:
        return thought, Call(call.name, given)
    try:
        final = FinalAnswer.model_validate(given)
    except ValidationError:
        return _mistake(call.name, f"Bad arguments. Give `text`, and one `outcome` of: {', '.join(Outcome.values)}.")
    return thought, Answer(_single_citations(final.text), final.outcome)


def _mistake(name: str, observation: str) -> tuple[str, Note]:
    return "The model's call could not be run as written.", Note(
        registry.agent_of(name), name, {}, Result.bad_call(observation)
    )


def _faulty_replies(steps: list[Step]) -> int:
    """How many of the latest replies held nothing but wrong calls."""
    turns: set[int | None] = set()
    for step in reversed(steps):
        turn = messages.turn_of(step)
        if not ((result := result_of(step)) and result.standing == Standing.BAD_CALL):
            return len(turns - {turn})
        turns.add(turn)
    return len(turns)


def _outcome_of_prose(text: str, steps: list[Step]) -> Outcome:
    """Prose names no outcome, so unless it cites a source it takes that of the calls the model made."""
    outcomes = [
        result.outcome for step in steps if (result := result_of(step)) and result.standing != Standing.BAD_CALL
    ]
    return (
        Outcome.ANSWERED
        if CITATION_MARK.search(text)
        else min(outcomes, key=PRECEDENCE.index, default=Outcome.ANSWERED)
    )

"""Decides what a run's next step is, and carries it out. Plain code: a reasoner only proposes."""

import json
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings

from agents import reasoners
from agents.loop import answer, screen, validator
from agents.loop.scratchpad import ANSWER, SCREEN, Scratchpad
from agents.models import Exchange, Outcome, Step
from agents.reasoners.base import Answer, Decision, Note
from agents.tools import registry
from agents.tools.base import Call, Event, Result

MAX_REJECTED_ANSWERS = 2


@dataclass
class Move:
    """An unsaved step, and what must be stored with it."""

    step: Step
    events: list[Event] = field(default_factory=list)
    ending: answer.Ending | None = None
    exchanges: list[Exchange] = field(default_factory=list)


def next_move(pad: Scratchpad) -> Move:
    decision = _decide(pad)
    move = _carry_out(decision, pad)
    for exchange in decision.usage.exchanges:
        texts = {"sent": json.dumps(exchange.sent, ensure_ascii=False), "received": exchange.received}
        move.exchanges.append(Exchange(step=move.step, ms=exchange.ms, error=exchange.error, **_storable(texts)))
    return move


def _carry_out(decision: Decision, pad: Scratchpad) -> Move:
    step = Step(
        run=pad.run,
        number=len(pad.steps) + 1,
        thought=_storable(decision.thought),
        data={"memo": _storable(decision.memo)},
        currency=settings.MODEL_CURRENCY if decision.usage.cost else "",
        **{name: value for name, value in vars(decision.usage).items() if name != "exchanges"},
    )
    match decision.action:
        case Answer() as draft:
            return _conclude(pad, step, draft)
        case Call(tool=name, arguments=arguments):
            step.agent = registry.agent_of(name)
            result = registry.call(name, arguments, pad.context)
        case Note(agent=agent, action=name, arguments=arguments, result=result):
            step.agent = agent
    step.action, step.action_input = _storable(name)[:60], _storable(arguments)
    step.observation = _storable(result.observation)
    step.data["result"] = _storable(result.model_dump(mode="json", exclude={"observation", "events"}))
    return Move(step, result.events)


def _decide(pad: Scratchpad) -> Decision:
    if not pad.steps:
        thought, result = screen.screen(pad.run.text, pad.context)
        return Decision(thought, Note(SCREEN, SCREEN, {}, result))
    if pad.results[0].outcome == Outcome.ESCALATED:
        return Decision("This is for a person, not for me: I give the contacts.", answer.compose(pad.results[:1]))
    if len(pad.steps) + 1 >= settings.MAX_STEPS:
        stopped = Result.say(Outcome.NOT_FOUND, "I reached my step limit before finishing. Try one question at a time.")
        return Decision("The step limit is reached: I report what the tools showed.", answer.from_tools(pad, stopped))
    if pad.rejected_answers >= MAX_REJECTED_ANSWERS:
        return Decision("No draft passed the checks: I report what the tools showed.", answer.from_tools(pad))
    return reasoners.decide(pad)


def _conclude(pad: Scratchpad, step: Step, draft: Answer) -> Move:
    step.agent, step.action = "validator", ANSWER
    step.action_input = {"outcome": draft.outcome}
    problems = validator.problems(draft, pad)
    if not problems:
        step.observation = "Checked: every figure, name and quote traces to an observation or to the question."
        return Move(
            step,
            ending=answer.finish(
                _storable(draft.text), draft.outcome, pad.sources, by_model="turn" in step.data["memo"]
            ),
        )
    # Employees can read observations, so the draft and what was wrong in it are kept in `data` alone.
    step.observation = f"Rejected: {validator.summary(problems)}."
    step.data |= _storable({"draft": draft.text, "problems": [str(problem) for problem in problems]})
    if pad.rejected_answers >= MAX_REJECTED_ANSWERS or step.number >= settings.MAX_STEPS:
        return Move(step, ending=answer.finish(answer.NOTHING_RELIABLE, Outcome.NOT_FOUND, []))
    return Move(step)


def _storable(value: Any) -> Any:
    """The value without the characters that PostgreSQL refuses, which a model or a file may produce."""
    if isinstance(value, str):
        return value.replace("\0", "").encode(errors="replace").decode()
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    return [_storable(item) for item in value] if isinstance(value, list) else value

"""The steps of a run that the model's reasoner decided, and the results among them that an answer can show."""

from agents.core.model_turn import ModelTurn
from agents.core.scratchpad import Scratchpad
from agents.core.steps import result_of
from agents.models import Outcome, Step
from agents.tools import registry
from agents.tools.base import Result


def fetched(pad: Scratchpad) -> list[Step]:
    """Those made before the model was asked."""
    return [step for step in pad.steps if (state := ModelTurn.of(step)) and state.is_prefetched]


def chosen(pad: Scratchpad) -> list[Step]:
    """Those that the model asked for. The steps from one reply share a `turn`."""
    return [step for step in pad.steps if (state := ModelTurn.of(step)) and not state.is_prefetched]


def turn_of(step: Step) -> int | None:
    return state.turn if (state := ModelTurn.of(step)) else None


def is_search(step: Step) -> bool:
    return step.action in registry.tools() and registry.tools()[step.action].is_search


def worded(pad: Scratchpad) -> dict[int, Result]:
    """By step number, the results that a draft can refer to. A search's passages are cited instead."""
    results = {step.number: result_of(step) for step in pad.steps if ModelTurn.of(step) and not is_search(step)}
    return {number: result for number, result in results.items() if result and result.reply}


def awaits_employee(result: Result) -> bool:
    """Whether it puts something to the employee, or tells them what was done."""
    return bool(result.offer or result.effects or result.choices or (result.card and result.card.missing))


def always_shown(pad: Scratchpad) -> dict[int, Result]:
    """What the model's own calls did or proposed, and HR's notices. A proposal gives way to a later one of its tool."""
    results = worded(pad)
    own = [step for step in chosen(pad) if step.number in results]
    latest = {step.action: step.number for step in own if awaits_employee(results[step.number])}
    kept = {*latest.values(), *(step.number for step in own if (item := results[step.number]).effects or item.notice)}
    # That something could not be done is code's to say, too.
    if own and results[own[-1].number].outcome != Outcome.ANSWERED and _can_act(own[-1].agent):
        kept.add(own[-1].number)
    return {number: results[number] for number in sorted(kept)}


def _can_act(name: str) -> bool:
    return any(agent.actions for agent in registry.AGENTS if agent.name == name)

"""What is fetched before the model is asked: the results of the ranker's best candidates, and passages.

With those in hand, most questions need one call to the model. They only add to what it can ask for.
"""

from collections.abc import Iterator
from typing import NamedTuple

from django.conf import settings

from agents.core.candidates import Candidate
from agents.core.decision import Decision, Note
from agents.core.model_turn import ModelTurn
from agents.core.plan import Plan, PlannedPart, Tier
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep, result_of
from agents.models import Outcome, Step
from agents.reasoners.model import steps
from agents.reasoners.planning import planner
from agents.reasoners.planning.ranker import POLICY, WORTH_OFFERING
from agents.tools import registry, switched
from agents.tools.base import Call

SEARCH = "search_policies"
Move = tuple[str, Call | Note]


class Listed(NamedTuple):
    part: PlannedPart
    candidate: Candidate


def candidates(plan: Plan) -> dict[str, Listed]:
    """By the name that the model knows each under. Passages have their own numbers, and small talk needs no help."""
    found = [
        Listed(part, candidate)
        for part in plan.parts
        for candidate in part.candidates
        if candidate.odds >= WORTH_OFFERING and candidate.intent not in (POLICY, *planner.CHATTER)
    ]
    return {f"C{number}": item for number, item in enumerate(found, 1)}


def made_for(name: str, pad: Scratchpad) -> list[Step]:
    return [step for step in steps.fetched(pad) if (state := ModelTurn.of(step)) and state.fetched_for == name]


def decide(pad: Scratchpad, plan: Plan) -> Decision | None:
    """The next thing to fetch, if any. Half of a run's steps are left to the model."""
    if steps.chosen(pad) or len(pad.steps) >= settings.MAX_STEPS // 2:
        return None
    for name, move in _moves(pad, plan):
        if move:
            return Decision(*move, ModelTurn(turn=len(pad.steps) + 1, is_prefetched=True, fetched_for=name))
    return None


def _moves(pad: Scratchpad, plan: Plan) -> Iterator[tuple[str, Move | None]]:
    listed = candidates(plan)
    for number, part in enumerate(plan.parts[: planner.MAX_PARTS], 1):
        # A candidate with a preview would do more than read, and that is never done on a guess.
        reading = [name for name, item in listed.items() if item.part is part and not item.candidate.preview]
        for name in reading:
            yield name, _next_move(pad, plan, listed[name], made_for(name, pad))
        outcomes = {result.outcome for name in reading for step in made_for(name, pad) if (result := result_of(step))}
        is_settled = part.tier == Tier.SURE and Outcome.NOT_FOUND not in outcomes
        is_likely = any(item.intent == POLICY and item.odds >= WORTH_OFFERING for item in part.candidates)
        if (is_likely or not is_settled) and not made_for(name := f"part {number}", pad):
            search = Call(SEARCH, {"question": f"{part.before} {part.text}".strip()})
            yield name, ("I fetch the passages most likely to bear on this.", search)


def _next_move(pad: Scratchpad, plan: Plan, listed: Listed, made: list[Step]) -> Move | None:
    results = [result for step in made if (result := result_of(step))]
    if made and (results[-1].outcome != Outcome.ANSWERED or made[-1].action == OwnStep.REPLY):
        return None
    part, name = listed.part, listed.candidate.intent
    request = planner.request_for(pad.viewer, part, plan.earlier, part.candidates.index(listed.candidate))
    if name not in registry.intents() or not (move := registry.intents()[name].next_action(request, results)):
        return None
    thought, action = move
    if switch := registry.switched_off(action.tool if isinstance(action, Call) else name):
        thought, action = switched.THOUGHT, switched.reply(switch)
    return thought, action if isinstance(action, Call) else Note(registry.agent_of(name), OwnStep.REPLY, {}, action)

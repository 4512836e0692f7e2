"""Calls made without asking the model: the likely ones first, and another agent's at a dead end.

With the right observation already in hand, most questions need one model call.
"""

from agents.core.plan import PlannedPart, Tier
from agents.core.scratchpad import Scratchpad
from agents.reasoners.planning.planner import MAX_PARTS, request_for
from agents.reasoners.planning.ranker import POLICY
from agents.tools import registry
from agents.tools.base import Call

SEARCH = "search_policies"


def likely(pad: Scratchpad, parts: list[PlannedPart]) -> list[tuple[str, Call]]:
    """The calls that the plan makes likely, each with its thought."""
    calls = []
    for index, part in enumerate(parts[:MAX_PARTS]):
        intent, is_sure = (part.intents or [POLICY])[0], part.tier == Tier.SURE
        # What a follow-up leans on is for the model to work out, and a doubtful guess would read records for nothing.
        first = _first_call(pad, part, intent) if intent != POLICY and is_sure and not part.leans else None
        calls += [first] if first else []
        if intent in (POLICY, "eligible") or not is_sure:
            before = [other.text for other in parts[:index]] or [
                run.text for run in pad.earlier_runs[-1:] if not run.is_private
            ]
            question = " ".join([*before[-1:], part.text]) if part.leans else part.text
            calls.append(("I fetch the passages most likely to bear on this.", Call(SEARCH, {"question": question})))
    return calls


def another_agent(pad: Scratchpad, parts: list[PlannedPart]) -> tuple[str, Call] | None:
    """A planned agent that has not been tried, for when the model is about to give up."""
    tried = {step.agent for step in pad.steps}
    for part in parts[:MAX_PARTS]:
        for intent in part.intents:
            if registry.agent_of(intent) not in tried and not part.leans and (first := _first_call(pad, part, intent)):
                return (
                    f"Nothing has answered yet, so I try the {registry.agent_of(intent)} agent.",
                    first[1],
                )
    return None


def _first_call(pad: Scratchpad, part: PlannedPart, intent: str) -> tuple[str, Call] | None:
    # What is put to the employee for a yes is never made on a guess.
    if any(agent.actions for agent in registry.AGENTS if agent.name == registry.agent_of(intent)):
        return None
    move = registry.intents()[intent].next_action(
        request_for(pad.viewer, part, {}, [item.intent for item in part.candidates].index(intent)), []
    )
    if move is None or not isinstance(move[1], Call):
        return None
    return (move[0], move[1]) if registry.tools()[move[1].tool].is_for_model else None

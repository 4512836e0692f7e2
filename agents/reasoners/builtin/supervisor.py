"""Carries out the plan: for each part the best candidate or, where that is in doubt, an offer of choices."""

from typing import Any

from agents.core import answer
from agents.core.candidates import MAX_CHOICES
from agents.core.decision import Decision, Note
from agents.core.plan import PartState, Plan, PlannedPart, Tier
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep, StepState, result_of
from agents.models import Outcome
from agents.reasoners.planning import offering, planner
from agents.tools import registry, switched
from agents.tools.base import Call, Result, Standing
from agents.tools.markup import escape

NO_ROOM = "I am not sure of this one either. Please ask it by itself."


def decide(pad: Scratchpad, plan: Plan) -> Decision:
    """The next step of the first unfinished part or, once all have a result, the answer.

    Nothing is kept between steps: each call goes through the plan again, against the stored results.
    """
    memory, replies, parts = plan.earlier, list[Result](), plan.parts[: planner.MAX_PARTS]
    for index, part in enumerate(parts):
        result = _settle(pad, index, parts, memory, sum(len(reply.choices) for reply in replies))
        if isinstance(result, Decision):
            return result
        if part.tier != Tier.SURE or part.intents[0] not in planner.SOCIAL:
            memory = _remembered(part, result, memory)
        if len(plan.parts) > 1 and result.outcome != Outcome.ANSWERED:
            result = result.model_copy(update={"reply": f"On “{escape(part.text)}”: {result.reply}"})
        replies.append(result)
    if len(plan.parts) > planner.MAX_PARTS:
        replies.append(Result.say(Outcome.NOT_FOUND, "That is as much as I take at once; please ask the rest next."))
    thought = "Each part has its result, so I put the answer together."
    return Decision(thought, answer.compose(replies), StepState(memory=memory))


def _remembered(part: PlannedPart, result: Result, earlier: dict[str, Any]) -> dict[str, Any]:
    """What a follow-up may refer to. `asked` is this part, and the question that it followed up on."""
    kept = earlier if part.leans else {}
    intent = part.intents[0] if part.tier == Tier.SURE else kept.get("intent")
    return {**kept, **result.memory, "asked": [part.text, *kept.get("asked", ())[-1:]], "intent": intent}


def _room(parts: list[PlannedPart], offered: int) -> int:
    """How many choices the first of these parts may offer. It leaves one for each later part that is in doubt."""
    left = max(MAX_CHOICES - offered, 0)
    own, *later = (part.tier == Tier.TORN for part in parts)
    return min(left, max(left - sum(later), int(own)))


def _settle(
    pad: Scratchpad, index: int, parts: list[PlannedPart], earlier: dict[str, Any], offered: int
) -> Decision | Result:
    """The part's next step or, when it needs none, its result. Earlier parts have `offered` choices."""
    part, state, room = parts[index], PartState(part=index), _room(parts[index:], offered)
    if made := next((result_of(step) for step in pad.steps if PartState.of(step) == state), None):
        return made
    if part.tier == Tier.TORN and not room:
        return Result.say(Outcome.CLARIFY, NO_ROOM)
    missed = None
    if part.tier == Tier.SURE:
        first = _advance(pad, index, 0, part, earlier)
        if isinstance(first, Decision) or first.outcome != Outcome.NOT_FOUND:
            return first
        if len(part.candidates) == 1 or first.standing == Standing.CONCLUSIVE:
            return first
        missed = first
    tried = []
    for number, candidate in list(enumerate(part.candidates))[bool(missed) :][:room]:
        result = None if candidate.preview else _advance(pad, index, number, part, earlier)
        if isinstance(result, Decision):
            return result
        tried.append((candidate, result))
    thought, result = offering.offer(part, tried, earlier if part.leans else {}, missed, offered)
    return Decision(thought, Note("director", OwnStep.OFFER, {}, result), state)


def _advance(pad: Scratchpad, index: int, number: int, part: PlannedPart, earlier: dict[str, Any]) -> Decision | Result:
    """A candidate's next step or, when it needs none, its result."""
    name = part.candidates[number].intent
    state = PartState(part=index, candidate=number, intent=name, is_trial=part.tier != Tier.SURE or number > 0)
    steps = [step for step in pad.steps if (own := PartState.of(step)) and (own.part, own.candidate) == (index, number)]
    results = [result for step in steps if (result := result_of(step))]
    last = results[-1] if results else None
    is_open = last is None or (last.outcome == Outcome.ANSWERED and steps[-1].action != OwnStep.REPLY)
    intent = registry.intents().get(name)
    request = planner.request_for(pad.viewer, part, earlier, number)
    if is_open and intent and (move := intent.next_action(request, results)):
        thought, action = move
        if switch := registry.switched_off(action.tool if isinstance(action, Call) else name):
            thought, action = switched.THOUGHT, switched.reply(switch)
        step = action if isinstance(action, Call) else Note(registry.agent_of(name), OwnStep.REPLY, {}, action)
        return Decision(thought, step, state)
    if last and last.standing == Standing.BAD_CALL:
        return Result.say(Outcome.NOT_FOUND, escape(last.observation))
    if not last or not last.reply:
        return Result.say(Outcome.NOT_FOUND, offering.NOT_FOUND)
    lasting = {key: value for result in results for key, value in result.memory.get("lasting", {}).items()}
    return last.model_copy(update={"memory": lasting | last.memory})

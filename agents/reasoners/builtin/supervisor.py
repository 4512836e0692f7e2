"""Takes each part of the plan to its agent, and to another if the first finds nothing."""

from typing import Any

from agents.core import answer
from agents.core.decision import Decision, Note
from agents.core.plan import PartState, Plan, PlannedPart, ServiceRequest
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep, StepState, result_of
from agents.models import Outcome
from agents.reasoners.planning import planner
from agents.tools import registry, service_links, switched
from agents.tools.base import Call, Request, Result, Standing
from agents.tools.markup import escape

# Stored in place of an intent, for a step that looks for one of HR's services.
SERVICE = "errand"
NOT_FOUND = "I could not find an answer to that. HR can help."


def decide(pad: Scratchpad, plan: Plan) -> Decision:
    """The next step of the first unfinished part or, once all have a result, the answer.

    Nothing is kept between steps: each call goes through the plan again, against the stored results.
    """
    parts, memory = plan.parts, plan.earlier
    replies = []
    for index, part in enumerate(parts[: planner.MAX_PARTS]):
        earlier = memory if part.leans else {}
        request = Request(pad.viewer, part.text, part.question, earlier, part.is_elliptical, pad.run.text)
        service = plan.services[index] if plan.services else None
        progress = _answered_by_shortcut(pad, index) or _settle(pad, index, part, request, service)
        if isinstance(progress, Decision):
            return progress
        intent, result = progress
        if result.memory or result.outcome == Outcome.CLARIFY:
            kept = {key: value for key, value in earlier.items() if key not in ("namesakes", "unsettled")}
            asked_back = "namesakes" in result.memory or bool(result.memory.get("asked_back"))
            memory = {**kept, "question": part.text, **result.memory, "intent": intent, "asked_back": asked_back}
        if len(parts) > 1 and result.outcome != Outcome.ANSWERED:
            result = result.model_copy(update={"reply": f"On “{escape(part.question)}”: {result.reply}"})
        replies.append(result)
    if len(parts) > planner.MAX_PARTS:
        replies.append(Result.say(Outcome.NOT_FOUND, "That is as much as I take at once; please ask the rest next."))
    return Decision(
        "Each part has its result, so I put the answer together.", answer.compose(replies), StepState(memory=memory)
    )


def _answered_by_shortcut(pad: Scratchpad, index: int) -> tuple[str, Result] | None:
    """The result that a shortcut gave for this part. A follow-up to it goes to the policies."""
    for step in pad.steps:
        state = PartState.of(step)
        if state and state.part == index and state.intent is None and (result := result_of(step)):
            return planner.LAST_RESORT, result
    return None


def _settle(
    pad: Scratchpad, index: int, part: PlannedPart, request: Request, service: ServiceRequest | None
) -> Decision | tuple[str, Result]:
    """As `_advance`, but offers one of HR's links or forms: first if clearly asked for, else if nothing is found."""
    if service is None:
        return _advance(pad, index, part, request)
    state = PartState(part=index, intent=SERVICE)
    call = Call(service_links.find_service.__name__, {"request": service.request})
    offer = next((result_of(step) for step in pad.steps if PartState.of(step) == state), None)
    if service.is_clear and offer is None:
        return Decision("HR lists a service for exactly this, so I fetch it.", call, state)
    if service.is_clear and offer and offer.reply:
        return SERVICE, offer
    progress = _advance(pad, index, part, request)
    if isinstance(progress, Decision):
        return progress
    intent, result = progress
    is_dead_end = result.outcome == Outcome.NOT_FOUND or (intent, result.outcome) == ("change", Outcome.DENIED)
    if not is_dead_end and not service.is_aside:
        return progress
    if offer is None:
        return Decision("There is something I cannot do here, so I look for a service of HR's that can.", call, state)
    # A likely service is a suggestion and not an answer, so the outcome stands.
    return intent, result.model_copy(update={"reply": f"{result.reply}\n\n{offer.reply}".strip()})


def _advance(pad: Scratchpad, index: int, part: PlannedPart, request: Request) -> Decision | tuple[str, Result]:
    """The part's next step or, when it needs none, the intent that settled it and its result."""
    misses: list[tuple[str, Result]] = []
    for name in part.intents:
        state = PartState(part=index, intent=name)
        steps = [step for step in pad.steps if PartState.of(step) == state]
        results = [result for step in steps if (result := result_of(step))]
        last = results[-1] if results else None
        is_open = last is None or (last.outcome == Outcome.ANSWERED and steps[-1].action != OwnStep.REPLY)
        if is_open and (move := _next_move(name, part, request, results)):
            thought, action = move
            if misses and not results:
                thought = f"The {registry.agent_of(misses[-1][0])} agent found nothing, so I try another way. {thought}"
            step = action if isinstance(action, Call) else Note(registry.agent_of(name), OwnStep.REPLY, {}, action)
            return Decision(thought, step, state)
        if last and last.standing == Standing.BAD_CALL:
            return name, Result.say(Outcome.NOT_FOUND, escape(last.observation))
        if last and last.reply:
            if last.standing == Standing.CONCLUSIVE or not (
                last.outcome == Outcome.NOT_FOUND or last.standing == Standing.TENTATIVE
            ):
                return name, last.model_copy(update={"memory": _lasting(results) | last.memory})
            misses.append((name, last))
    # A refusal or a question back stands. Otherwise, if the router was unsure, the handbook's silence says the most.
    preferred = [miss for miss in misses if miss[1].standing == Standing.TENTATIVE]
    if not preferred and (part.odds or 1) < planner.SURE:
        preferred = [miss for miss in misses if miss[0] == planner.LAST_RESORT]
    misses = preferred or misses
    return misses[0] if misses else (part.intents[0], Result.say(Outcome.NOT_FOUND, NOT_FOUND))


def _lasting(results: list[Result]) -> dict[str, Any]:
    """What the steps that led up to a reply left for a follow-up."""
    return {key: value for result in results for key, value in result.memory.get("lasting", {}).items()}


def _next_move(
    name: str, part: PlannedPart, request: Request, results: list[Result]
) -> tuple[str, Call | Result] | None:
    """The intent's next action or, if HR has switched its agent off, HR's message.

    The intent still reads the request, so that whatever it would have passed on to another agent still gets there.
    """
    move = registry.intents()[name].next_action(request, results)
    if move is None:
        return None
    action = move[1]
    if (switch := registry.switched_off(action.tool if isinstance(action, Call) else name)) is None:
        return move
    if isinstance(action, Call):
        return switched.THOUGHT, switched.reply(switch)
    if name != part.intents[0]:
        return None
    is_doubtful_miss = action.outcome == Outcome.NOT_FOUND and (part.odds or 1) < planner.SURE
    may_give_way = action.standing == Standing.TENTATIVE or is_doubtful_miss
    return switched.THOUGHT, switched.reply(switch).tentative_if(may_give_way)

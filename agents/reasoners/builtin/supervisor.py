"""Takes each part of the plan to its agent, and to another if the first finds nothing."""

from typing import Any

from agents.approved import steps as approved
from agents.core import answer
from agents.core.decision import Decision, Note
from agents.core.scratchpad import PLAN, Scratchpad, result_of
from agents.models import Outcome
from agents.reasoners.planning import planner
from agents.reasoners.planning.planner import PlannedPart
from agents.tools import registry, service_links, switched
from agents.tools.base import Call, Request, Result
from agents.tools.markup import escape
from agents.tools.service_links import Errand

REPLY = "reply"
ERRAND = "errand"
NOT_FOUND = "I could not find an answer to that. HR can help."


def planned_parts(pad: Scratchpad) -> list[PlannedPart] | None:
    """None until the plan step has been taken."""
    plan = _stored_plan(pad)
    return [PlannedPart.model_validate(part) for part in plan["parts"]] if plan else None


def _stored_plan(pad: Scratchpad) -> dict[str, Any]:
    return next((step.data["memo"] for step in pad.steps if step.action == PLAN), {})


def decide(pad: Scratchpad) -> Decision:
    if (parts := planned_parts(pad)) is None:
        return _plan(pad)
    plan = _stored_plan(pad)
    memory: dict[str, Any] = plan["earlier"]
    replies = []
    for index, part in enumerate(parts[: planner.MAX_PARTS]):
        earlier = memory if part.leans else {}
        request = Request(pad.viewer, part.text, part.question, earlier, part.is_elliptical)
        errand = Errand.model_validate(plan["errands"][index]) if plan.get("errands") else None
        progress = approved.settled(pad.steps, index) or _settle(pad, index, part, request, errand)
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
        "Each part has its result, so I put the answer together.", answer.compose(replies), {"memory": memory}
    )


def _plan(pad: Scratchpad) -> Decision:
    earlier = pad.earlier_memory
    parts = planner.plan(pad.run.text, earlier)
    readings = service_links.read(pad.viewer, [(part.question, part.text) for part in parts[: planner.MAX_PARTS]])
    clear = {index for index, errand in enumerate(readings) if errand.is_clear}
    lines = []
    for index, part in enumerate(parts):
        if index in clear:
            lines.append(f"“{part.question}” is one of the errands that HR lists: errands agent.")
            continue
        intent = registry.intents()[part.intents[0]]
        evidence = "it continues the last question" if part.odds is None else _likeness(part.odds)
        lines.append(f"“{part.question}” is {intent.description} ({evidence}): {registry.agent_of(intent.name)} agent.")
    return Decision(
        "I split the message into what it asks, and compare each part with the agents' example requests.",
        Note("director", PLAN, {"parts": [part.text for part in parts]}, Result(observation="\n".join(lines))),
        {
            "parts": [part.model_dump() for part in parts],
            "earlier": earlier,
            "errands": [errand.model_dump() for errand in readings],
        },
    )


def _likeness(odds: float) -> str:
    """In words, since a stray number in a step reads like somebody's figure."""
    return "a close match" if odds >= planner.SURE else "a fair match" if odds >= 0.5 else "a weak match"


def _settle(
    pad: Scratchpad, index: int, part: PlannedPart, request: Request, errand: Errand | None
) -> Decision | tuple[str, Result]:
    """As `_advance`, with HR's services first for a clear errand, and otherwise at a dead end."""
    if errand is None:
        return _advance(pad, index, part, request)
    memo = {"part": index, "intent": ERRAND}
    offer = next((result_of(step) for step in pad.steps if step.data.get("memo") == memo), None)
    if errand.is_clear and offer is None:
        return Decision("HR lists a service for exactly this, so I fetch it.", errand.call, memo)
    if errand.is_clear and offer and offer.reply:
        return ERRAND, offer
    progress = _advance(pad, index, part, request)
    if isinstance(progress, Decision):
        return progress
    intent, result = progress
    is_dead_end = result.outcome == Outcome.NOT_FOUND or (intent, result.outcome) == ("change", Outcome.DENIED)
    if not is_dead_end and not errand.is_aside:
        return progress
    if offer is None:
        return Decision(
            "There is something I cannot do here, so I look for a service of HR's that can.", errand.call, memo
        )
    # A likely service is a suggestion and not an answer, so the outcome stands.
    return intent, result.model_copy(update={"reply": f"{result.reply}\n\n{offer.reply}".strip()})


def _advance(pad: Scratchpad, index: int, part: PlannedPart, request: Request) -> Decision | tuple[str, Result]:
    """The part's next step or, when it needs none, the intent that settled it and its result."""
    misses: list[tuple[str, Result]] = []
    for name in part.intents:
        memo = {"part": index, "intent": name}
        steps = [step for step in pad.steps if step.data.get("memo") == memo]
        results = [result for step in steps if (result := result_of(step))]
        last = results[-1] if results else None
        is_open = last is None or (last.outcome == Outcome.ANSWERED and steps[-1].action != REPLY)
        if is_open and (move := _next_move(name, part, request, results)):
            thought, action = move
            if misses and not results:
                thought = f"The {registry.agent_of(misses[-1][0])} agent found nothing, so I try another way. {thought}"
            step = action if isinstance(action, Call) else Note(registry.agent_of(name), REPLY, {}, action)
            return Decision(thought, step, memo)
        if last and last.is_error:
            return name, Result.say(Outcome.NOT_FOUND, escape(last.observation))
        if last and last.reply:
            if last.is_conclusive or not (last.outcome == Outcome.NOT_FOUND or last.is_tentative):
                return name, last
            misses.append((name, last))
    # A refusal or a question back stands. Otherwise, if the router was unsure, the handbook's silence says the most.
    stands = [miss for miss in misses if miss[1].is_tentative]
    if not stands and (part.odds or 1) < planner.SURE:
        stands = [miss for miss in misses if miss[0] == planner.LAST_RESORT]
    misses = stands or misses
    return misses[0] if misses else (part.intents[0], Result.say(Outcome.NOT_FOUND, NOT_FOUND))


def _next_move(
    name: str, part: PlannedPart, request: Request, results: list[Result]
) -> tuple[str, Call | Result] | None:
    """The tactic's move or, if HR has switched its agent off, HR's message.

    The tactic still reads the request, so that whatever it would have passed on to another agent still gets there.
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
    is_tentative = action.is_tentative or (action.outcome == Outcome.NOT_FOUND and (part.odds or 1) < planner.SURE)
    return switched.THOUGHT, switched.reply(switch).model_copy(update={"is_tentative": is_tentative})

"""The step that makes the plan, and says what it is."""

from collections.abc import Sequence

from agents.core.decision import Decision, Note
from agents.core.plan import Plan, ServiceRequest
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep
from agents.reasoners.planning import planner
from agents.tools import registry
from agents.tools.base import Result
from hrassist.employees.access import Viewer
from policies.service_links import matching


def decide(pad: Scratchpad) -> Decision:
    earlier = pad.earlier_memory
    parts = planner.plan(pad.run.text, earlier)
    services = _service_requests(pad.viewer, [(part.question, part.text) for part in parts[: planner.MAX_PARTS]])
    clear = {index for index, service in enumerate(services) if service.is_clear}
    lines = []
    for index, part in enumerate(parts):
        if index in clear:
            lines.append(f"“{part.question}” is one of the errands that HR lists: errands agent.")
            continue
        intent = registry.intents()[part.intents[0]]
        reason = "it continues the last question" if part.odds is None else _likeness(part.odds)
        lines.append(f"“{part.question}” is {intent.description} ({reason}): {registry.agent_of(intent.name)} agent.")
    return Decision(
        "I split the message into what it asks, and compare each part with the agents' example requests.",
        Note("director", OwnStep.PLAN, {"parts": [part.text for part in parts]}, Result(observation="\n".join(lines))),
        Plan(parts=parts, earlier=earlier, services=services),
    )


def _likeness(odds: float) -> str:
    """The odds in words, since a stray number in a step reads like somebody's figure."""
    return "a close match" if odds >= planner.SURE else "a fair match" if odds >= 0.5 else "a weak match"


def _service_requests(viewer: Viewer, parts: Sequence[tuple[str, str]]) -> list[ServiceRequest]:
    """Matches each part, given as its question and its whole text, to HR's services. Empty if the viewer has none."""
    if not (entries := matching.offered_to(viewer)):
        return []
    return [_service_request(entries, question, text) for question, text in parts]


def _service_request(entries: Sequence[matching.Entry], question: str, text: str) -> ServiceRequest:
    asked = matching.best(entries, question)
    if asked and asked.is_clear:
        return ServiceRequest(request=question, is_clear=True)
    if text != question:
        background = text.replace(question, "").strip()
        if (aside := matching.best(entries, background)) and aside.is_clear:
            return ServiceRequest(request=background, is_clear=False, is_aside=True)
    return ServiceRequest(request=question if asked else text, is_clear=False)

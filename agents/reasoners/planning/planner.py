"""Makes the plan: splits a message into what it asks, and ranks the candidates for each part."""

from itertools import pairwise
from typing import Any

from agents.core.decision import Decision, Note
from agents.core.plan import Plan, PlannedPart, Tier
from agents.core.scratchpad import Scratchpad
from agents.core.steps import OwnStep
from agents.reasoners.planning import ranker, reading
from agents.tools import registry
from agents.tools.base import Request, Result
from hrassist.employees.access import Viewer
from hrassist.employees.directory import directory

MAX_PARTS = 5
SOCIAL = ("greeting", "thanks")
# Beside a real question, these need no reply of their own.
CHATTER = (*SOCIAL, "offtopic", "vague")
# A turn has one card, so a request for one that was cut into parts is read whole.
ONE_CARD = ("leave_request", "meeting_request")
SCRAP = 0.33


def warm_up() -> None:
    """Load the names and the reader, so that the first question does not wait for them."""
    directory()
    reading.understand("hello", "")


def decide(pad: Scratchpad) -> Decision:
    earlier = pad.earlier_memory
    if earlier and "asked" not in earlier:  # As in a turn that an earlier release answered.
        earlier = {**earlier, "asked": [pad.earlier_runs[-1].text]}
    parts = plan(pad.viewer, pad.run.text, earlier)
    result = Result(observation="\n".join(map(_described, parts[:MAX_PARTS])))
    return Decision(
        "I split the message into what it asks, and rank what each agent could do for each part.",
        Note("director", OwnStep.PLAN, {"parts": [part.text for part in parts]}, result),
        Plan(parts=parts, earlier=earlier),
    )


def plan(viewer: Viewer, message: str, earlier: dict[str, Any]) -> list[PlannedPart]:
    """`earlier` is the memory that the turn before left. Parts past MAX_PARTS are listed, but not read."""
    before = " ".join(earlier.get("asked", ()))
    texts, planned = reading.split(message, before), list[PlannedPart]()
    if len(texts) > 1 and (_is_taken_whole(Request(viewer, message)) or _is_one_card(texts, before)):
        texts = [message]
    for at, text in enumerate(texts):
        if len(planned) == MAX_PARTS:
            return [*planned, *(PlannedPart(text=unread) for unread in texts[at:])]
        leans = reading.leans(text, before)
        part = PlannedPart(text=text, leans=leans, before=before if leans else "")
        part.understood = reading.understand(text, part.before)
        if len(texts) > 1 and _is_chatter(part.understood.labels):
            continue
        part.tier, part.candidates = ranker.rank(request_for(viewer, part, {} if planned else earlier))
        if planned and _best_key(part) and _best_key(part) == _best_key(planned[-1]):
            # Two questions that one passage answers get it once: "Is there study leave, and how long is it?"
            first = planned.pop()
            part = max(first, part, key=lambda item: item.candidates[0].odds).model_copy(
                update={"text": f"{first.text} {text}", "leans": first.leans, "before": first.before}
            )
        planned.append(part)
        before = text
    if not planned:
        part = PlannedPart(text=message, understood=reading.understand(message, ""))
        part.tier, part.candidates = ranker.rank(request_for(viewer, part, {}))
        return [part]
    return planned


def _is_chatter(labels: dict[str, float]) -> bool:
    """Also a scrap that reads as nothing in particular."""
    asking = [odds for label, odds in labels.items() if label not in CHATTER]
    return bool(labels) and (sum(asking) < reading.EVEN or max(asking) < SCRAP)


def _best_key(part: PlannedPart) -> str:
    return part.candidates[0].key if part.intents[:1] == [ranker.POLICY] else ""


def _is_one_card(texts: list[str], before: str) -> bool:
    readings = (reading.understand(text, last).labels for last, text in pairwise([before, *texts[:MAX_PARTS]]))
    first = next(readings)
    name = next((name for name in ONE_CARD if first.get(name, 0) > reading.EVEN), None)
    return name is not None and all(labels.get(name, 0) > reading.EVEN for labels in readings)


def _is_taken_whole(request: Request) -> bool:
    spanning = (intent.candidates for intent in registry.intents().values() if intent.spans_parts)
    return any(item.fit >= ranker.SURE for candidates in spanning if candidates for item in candidates(request))


def request_for(viewer: Viewer, part: PlannedPart, earlier: dict[str, Any], candidate: int | None = None) -> Request:
    chosen = {} if candidate is None else part.candidates[candidate].values
    return Request(viewer, part.text, part.understood, earlier if part.leans else {}, part.before, chosen)


def _described(part: PlannedPart) -> str:
    """Without the odds, since a stray number in a step reads like somebody's figure."""
    kinds = [f"{registry.intents()[name].description} ({registry.agent_of(name)} agent)" for name in part.intents]
    if part.tier == Tier.NOTHING:
        return f"Nothing fits “{part.text}” well."
    if part.tier == Tier.TORN:
        return f"“{part.text}” may be {' or '.join(kinds)}, but I am not sure of the answer."
    return f"“{part.text}”{', which continues the last question,' * part.leans} is {kinds[0]}."

"""The plan: a message's parts, and for each the intents to try in order."""

from typing import Any

from pydantic import BaseModel

from agents.reasoners.builtin import parts, router
from agents.tools import calculator, registry
from hrassist import words
from policies.search import thesaurus

MAX_PARTS = 5
# Below these odds the router is not sure, and the handbook gets a look before a request is turned away.
SURE = 0.85
WORTH_TRYING = 0.2
LAST_RESORT = "policy"


class PlannedPart(BaseModel):
    text: str
    question: str
    leans: bool
    is_elliptical: bool
    intents: list[str]
    # The router's odds for the first intent; None when that comes from the question before.
    odds: float | None


def plan(message: str, earlier: dict[str, Any]) -> list[PlannedPart]:
    """`earlier` is the memory of the conversation's last answered part."""
    planned: list[PlannedPart] = []
    previous_intent = earlier.get("intent")
    for part in parts.split(message):
        if not planned and earlier.get("asked_back") and len(words.keys(part.text)) <= 6 and part.text[-1] != "?":
            part.leans = part.is_elliptical = True
        planned.append(_route(part, previous_intent))
        previous_intent = planned[-1].intents[0]
    # Beside a real question, a greeting or a stray remark needs no reply of its own.
    return [part for part in planned if part.intents[-1] not in ("greeting", "thanks")] or planned[:1]


def _route(part: parts.Part, previous_intent: str | None) -> PlannedPart:
    known = registry.intents()
    text = router.with_pronouns_as_names(part.text) if part.leans and previous_intent else part.text
    odds = {name: value for name, value in router.probabilities(text).items() if name in known}
    if calculator.plain_sum(part.question):  # Arithmetic has a grammar, so it needs no guessing.
        odds = dict.fromkeys(odds, 0.0) | {"calculation": 1.0}
    if odds["offtopic"] < 0.97 and any(concept.is_topic for concept in thesaurus.concepts(part.question)):
        # It names a workplace subject, so the worst that it can be is not found.
        odds |= {"offtopic": 0.0, LAST_RESORT: odds[LAST_RESORT] + odds["offtopic"]}
    best = max(odds, key=lambda name: odds[name])
    confidence: float | None = odds[best] / sum(odds.values())
    is_social = best in ("greeting", "thanks") and odds[best] > 0.5
    if previous_intent not in known or is_social:
        part.leans = part.is_elliptical = False
    order = [best]
    if part.is_elliptical and previous_intent:
        order, confidence = [previous_intent], None
    elif best in ("offtopic", "greeting", "thanks") and (odds[best] < SURE or part.leans) and not is_social:
        runner_up = max(known[LAST_RESORT].fallbacks, key=lambda name: odds[name])
        order = [runner_up, LAST_RESORT] if odds[runner_up] > odds[LAST_RESORT] else [LAST_RESORT]
        order += [best] if odds[best] > 0.6 and not part.leans else []
        confidence = odds[order[0]]
    fallbacks = [name for name in known[order[-1]].fallbacks if name == LAST_RESORT or odds[name] >= WORTH_TRYING]
    order += sorted(set(fallbacks) - set(order), key=lambda name: -odds[name])
    return PlannedPart(**vars(part), intents=order, odds=confidence)

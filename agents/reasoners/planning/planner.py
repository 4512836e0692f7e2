"""Routes each part of a message: which intents to try for it, in which order."""

from typing import Any

from agents.core.plan import PlannedPart
from agents.reasoners.planning import arithmetic, parts, router
from agents.tools import phrases, registry
from hrassist.employees.linking import link
from hrassist.text import numbers, words
from policies.search import thesaurus

MAX_PARTS = 5
# Below these odds the router is not sure, and the handbook gets a look before a request is turned away.
SURE = 0.85
WORTH_TRYING = 0.2
LAST_RESORT = "policy"
SOCIAL = ("greeting", "thanks")


def warm_up() -> None:
    """Load the names and fit the router, so that the first question does not wait for them."""
    link("")
    router.probabilities("hello")


def plan(message: str, earlier: dict[str, Any]) -> list[PlannedPart]:
    """The parts of the message, each with its intents.

    `earlier` is the memory of the conversation's last answered part.
    """
    planned: list[PlannedPart] = []
    previous_intent = earlier.get("intent")
    previous = registry.intents().get(previous_intent or "")
    if previous and previous.continues and previous.continues(message, earlier):
        whole = parts.Part(message, message, leans=True, is_elliptical=True)
        return [PlannedPart(**vars(whole), intents=[previous.name], odds=None)]
    if previous and previous.continues:
        # It knows its own follow-ups, and this is none.
        previous_intent, earlier = None, {}
    asides = {}
    for name, intent in registry.intents().items():
        if intent.set_apart:
            asides[name], message = intent.set_apart(message)
    for part in parts.split(message):
        if not planned and earlier.get("asked_back") and len(words.keys(part.text)) <= 6 and part.text[-1] != "?":
            part.leans = part.is_elliptical = True
        planned.append(_route(part, previous_intent))
        previous_intent = planned[-1].intents[0]
    for name, aside in asides.items():
        if aside and all(part.intents[0] != name for part in planned):
            planned.insert(0, PlannedPart(**vars(parts.Part(aside, aside)), intents=[name], odds=1.0))
    # Beside a real question, a greeting or a stray remark needs no reply of its own.
    return [part for part in planned if part.intents[-1] not in SOCIAL] or planned[:1]


def _route(part: parts.Part, previous_intent: str | None) -> PlannedPart:
    known = registry.intents()
    if previous_intent not in known or _stands_alone(part):
        part.leans = part.is_elliptical = False
    odds = _odds(part)
    best = max(odds, key=lambda name: odds[name])
    confidence: float | None = odds[best]
    order = [best]
    if best in SOCIAL and odds[best] > 0.5:
        part.leans = part.is_elliptical = False
    elif part.is_elliptical and previous_intent:
        order, confidence = [previous_intent], None
        # After "can I sell leave?", "what about ten days" asks for the sum.
        if previous_intent in (LAST_RESORT, "eligibility") and odds["calculation"] > WORTH_TRYING:
            order = ["calculation", previous_intent] if numbers.find(part.text) else order
    elif best in ("offtopic", *SOCIAL) and (odds[best] < SURE or part.leans):
        runner_up = max(known[LAST_RESORT].fallbacks, key=lambda name: odds[name])
        order = [runner_up, LAST_RESORT] if odds[runner_up] > odds[LAST_RESORT] else [LAST_RESORT]
        order += [best] if odds[best] > 0.6 and not part.leans else []
        confidence = odds[order[0]]
    fallbacks = {name for name in known[order[-1]].fallbacks if odds[name] >= WORTH_TRYING}
    # A clause never answers a question about a particular colleague, however well its words match.
    if LAST_RESORT in known[order[-1]].fallbacks and not _names_someone(part.question):
        fallbacks.add(LAST_RESORT)
    order += sorted(fallbacks - set(order), key=lambda name: -odds[name])
    return PlannedPart(**vars(part), intents=order, odds=confidence)


def _odds(part: parts.Part) -> dict[str, float]:
    known = registry.intents()
    if arithmetic.plain_sum(part.question):  # Arithmetic has a grammar, so it needs no guessing.
        return dict.fromkeys(known, 0.0) | {"calculation": 1.0}
    text = part.text
    if part.leans:
        text = router.with_pronouns_as_names(parts.OPENERS.sub("", text) or text)
    odds = {name: value for name, value in router.probabilities(text).items() if name in known}
    for name, intent in known.items():
        odds[name] *= intent.evidence(text) if intent.evidence else 1
    if _names_someone(text):
        odds[LAST_RESORT] /= 3
    total = sum(odds.values())
    odds = {name: value / total for name, value in odds.items()}
    if odds["offtopic"] < 0.97 and any(concept.is_topic for concept in thesaurus.concepts(part.question)):
        # It names a workplace subject, so the worst that it can be is not found.
        odds |= {"offtopic": 0.0, LAST_RESORT: odds[LAST_RESORT] + odds["offtopic"]}
    return odds


def _names_someone(text: str) -> bool:
    return any(mention.kind == "person" for mention in phrases.mentions(text))


def _stands_alone(part: parts.Part) -> bool:
    """A whole question with a subject of its own needs no earlier one, even if it starts with "and"."""
    if part.is_elliptical or part.points_back:
        return False
    concepts = [concept for concept in thesaurus.concepts(part.question) if concept.said[0] not in parts.ASPECTS]
    has_field = any(mention.kind in ("field", "person") for mention in phrases.mentions(part.question))
    return has_field or len(concepts) > 2 or any(concept.is_topic for concept in concepts)

"""Scores every agent's candidates for one part of a message, and decides whether to answer, offer or give up."""

from collections.abc import Iterator

from django.utils.text import capfirst

from agents.core.candidates import MAX_CHOICES, Candidate
from agents.core.plan import Tier
from agents.tools import registry
from agents.tools.base import Intent, Request
from policies.search import wordings

# The odds from which the best candidate answers; the same for a harmless one; and from which one is offered.
SURE, SURE_IF_HARMLESS, WORTH_OFFERING = 0.72, 0.55, 0.07
# From here up, a candidate is named beside a better one, or as the nearest.
WORTH_NAMING = 0.02
POLICY = "policy"
# The reader has never seen this company's handbook, so a passage that fits well counts whatever the reader thinks.
LEAST_POLICY_SHARE = 0.25
# A message whose reading is this certain needs no search.
CERTAIN = 0.97
# Without the reader, any candidate that the words bring up is offered, and only a passage can be sure.
UNREAD_SHARE = 0.4
# The odds that a follow-up stays with the added agent that answered before it.
CONTINUED = 0.8


def rank(request: Request) -> tuple[Tier, list[Candidate]]:
    by_key: dict[object, Candidate] = {}
    for candidate in sorted(_scored(request), key=lambda item: -item.odds):
        if (kept := by_key.setdefault(candidate.key or id(candidate), candidate)) is not candidate:
            kept.odds = min(kept.odds + candidate.odds, 1)
    ranked = sorted(by_key.values(), key=lambda item: -item.odds)
    ranked = [item for item in ranked if item.odds >= WORTH_NAMING][:MAX_CHOICES]
    if ranked and ranked[0].odds >= (SURE_IF_HARMLESS if ranked[0].is_harmless else SURE):
        return Tier.SURE, ranked
    return Tier.TORN if ranked and ranked[0].odds >= WORTH_OFFERING else Tier.NOTHING, ranked


def _scored(request: Request) -> Iterator[Candidate]:
    """Each candidate's odds are those of its intent's label, times its own fit."""
    intents, labels = registry.intents(), request.understood.labels
    # What HR or a developer has added is not among the labels. It comes first, and the rest share what it leaves.
    added = [intent for intent in intents.values() if intent.examples or intent.ranks_itself]
    own = [item for intent in added for item in _of(intent, request, _meant(intent, request))]
    left = 1 - max((item.odds for item in own), default=0)
    yield from own
    if not labels:
        labels = {name: UNREAD_SHARE for name, intent in intents.items() if intent.works_unread}
    # What no candidate explains goes to the handbook: a sum without a formula, a field that the records lack.
    unexplained = 1.0
    for label, odds in labels.items():
        if label != POLICY and label in intents and not intents[label].ranks_itself:
            found = _of(intents[label], request, odds * left)
            unexplained -= odds * min(sum(item.fit for item in found), 1) * bool(request.understood.labels)
            yield from found
    if unexplained > 1 - CERTAIN:
        yield from _of(intents[POLICY], request, max(unexplained, LEAST_POLICY_SHARE) * left)


def _meant(intent: Intent, request: Request) -> float:
    if not intent.examples:
        return 1.0
    least = CONTINUED if request.earlier.get("intent") == intent.name else 0
    return max(least, *wordings.odds(request.text, [wordings.Thing(tuple(intent.examples))]))


def _of(intent: Intent, request: Request, share: float) -> list[Candidate]:
    if share < WORTH_NAMING:
        return []
    label = capfirst(intent.description)
    found = (
        intent.candidates(request) if intent.candidates else [Candidate(label=label, preview="I can help with this.")]
    )
    return [item.model_copy(update={"intent": intent.name, "odds": round(share * item.fit, 3)}) for item in found]

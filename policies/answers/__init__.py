"""Answers a question from the documents: the sentences that settle it, or nothing."""

from dataclasses import dataclass, field

from hrassist.employees.access import Viewer
from hrassist.ml.encoders import optional
from policies import search
from policies.answers import clauses, confidence, followups, overviews, quoting, verdicts
from policies.answers.followups import Earlier
from policies.answers.quoting import Extract
from policies.scope import Scope, for_follow_up
from policies.search import Hit

__all__ = ["Earlier", "Extract", "Finding", "answer", "warm_up"]

PASSAGES = 3
# The lowest threshold that keeps wrong answers under one in ten on the tuning handbooks.
MIN_CONFIDENCE = 0.55
# From here up, the best passage is worth naming as the nearest.
NEAR_CONFIDENCE = 0.2


@dataclass(frozen=True)
class Finding:
    # The best passages, whether or not they answer.
    hits: list[Hit]
    # Empty when nothing answers with confidence.
    extracts: list[Extract] = field(default_factory=list)
    confidence: float = 0.0
    # Set only when the question asks yes or no and the clause settles it.
    verdict: bool | None = None
    # The extracts come from two documents that give different figures.
    is_disputed: bool = False


def answer(
    viewer: Viewer,
    question: str,
    scope: Scope | None = None,
    earlier: Earlier | None = None,
    passages: int = PASSAGES,
) -> Finding:
    if earlier and scope is None:
        scope = for_follow_up(viewer, question, earlier.question)
    library = search.Library(viewer, f"{earlier.question} {question}" if earlier else question, scope)
    found = followups.find(library, question, earlier) if earlier else library.find(question)
    found = library.with_named(found, question)
    hits = found.hits(passages)
    if not hits:
        return Finding(hits)
    if found.named:
        return Finding(hits, _completed(found, clauses.named(found)), 1.0)
    odds = confidence.estimate(found)
    if odds < MIN_CONFIDENCE:
        overview = [quoting.with_its_list(found, extract) for extract in overviews.extracts(question, hits)]
        return Finding(hits, _completed(found, overview), odds)
    if rival := verdicts.rival(found):
        return Finding(hits, [quoting.quote(found, [match]) for match in (found.matches[0], rival)], odds, None, True)
    extracts = _completed(found, quoting.extracts(found))
    return Finding(hits, extracts, odds, None if found.is_foreign else verdicts.yes_or_no(found.query.text, extracts))


def _completed(found: search.Found, extracts: list[Extract]) -> list[Extract]:
    whole = [part for extract in extracts for part in (extract, *quoting.continuation(found, extract))]
    return clauses.with_dependencies(found, quoting.merged(whole))


def warm_up() -> None:
    optional.span_reader()

"""Answers a question from the documents: the sentences that settle it, or nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hrassist.employees.access import Viewer
from policies import search
from policies.answers import clauses, disputes, quoting
from policies.answers.quoting import Extract
from policies.scope import Scope, for_follow_up
from policies.search import Hit, ranking

__all__ = ["Clause", "Extract", "Finding", "answer", "clauses_for", "quote"]

PASSAGES = 3
# How many passages the ranker is given to choose from.
CLAUSES = 5
# For a caller that can offer no choices: the odds from which the best passage answers, and is named as the nearest.
MIN_CONFIDENCE, NEAR_CONFIDENCE = 0.55, 0.15
# The odds from which a follow-up's second passage may be its new subject, and the odds of a toss-up.
CONTENDING, EVEN = 0.03, 0.5


@dataclass(frozen=True)
class Finding:
    # The best passages, whether or not they answer.
    hits: list[Hit]
    # Empty when nothing answers with confidence.
    extracts: list[Extract] = field(default_factory=list)
    confidence: float = 0.0
    # The extracts come from two documents that give different figures.
    is_disputed: bool = False


@dataclass(frozen=True)
class Clause:
    """A passage that may answer, and its best window, `hit.passage[start:end]`."""

    hit: Hit
    start: int
    end: int
    odds: float

    @property
    def name(self) -> str:
        return " › ".join([self.hit.document, *self.hit.headings][-2:])

    @property
    def key(self) -> str:
        """For `Candidate.key`."""
        return f"passage {self.hit.chunk_id}"


def clauses_for(viewer: Viewer, question: str, before: str = "", near: int | None = None) -> list[Clause]:
    """Best first. A follow-up gives the question before it, and the id of the chunk that answered that."""
    found = _find(viewer, question, None, before, near=near)
    best = ranking.best_of_each_passage(found.matches)[:CLAUSES]
    listed = [Clause(found.hit(match), match.start, match.end, match.odds) for match in best]
    if len(listed) > 1 and listed[0].hit.chunk_id == near and _may_have_moved_on(viewer, question, listed[1]):
        listed[0] = replace(listed[0], odds=min(listed[0].odds, EVEN))
    return listed


def _may_have_moved_on(viewer: Viewer, follow_up: str, second: Clause) -> bool:
    """The question before pulls a follow-up back to its own answer, so the follow-up is also read by itself."""
    alone = clauses_for(viewer, follow_up)[:1] if second.odds >= CONTENDING else []
    return any(clause.key == second.key and clause.odds >= NEAR_CONFIDENCE for clause in alone)


def answer(viewer: Viewer, question: str, scope: Scope | None = None, passages: int = PASSAGES) -> Finding:
    found = _find(viewer, question, scope)
    odds = found.matches[0].odds if found.matches else 0.0
    return _quoted(found, passages) if odds >= MIN_CONFIDENCE else Finding(found.hits(passages), [], odds)


def quote(viewer: Viewer, question: str, before: str, chunk_ids: Sequence[int]) -> Finding:
    """The words of the first of these passages, with those of another if it adds to them or disputes them.

    Nothing if the viewer may no longer read the first.
    """
    found = _find(viewer, question, None, before, among=chunk_ids)
    row = found.index.rows_by_chunk.get(chunk_ids[0])
    if not any(match.row == row for match in found.matches):
        return Finding([])
    best = next(match for match in found.matches if match.row == row)
    return _quoted(replace(found, matches=[best, *(match for match in found.matches if match is not best)]), 1)


def _find(
    viewer: Viewer,
    question: str,
    scope: Scope | None,
    before: str = "",
    near: int | None = None,
    among: Sequence[int] = (),
) -> search.Found:
    library = search.Library(viewer, question, for_follow_up(viewer, question, before) if before else scope)
    return library.with_named(library.find(question, before, near, among), question)


def _quoted(found: search.Found, passages: int) -> Finding:
    hits, best = found.hits(passages), found.matches[0]
    if found.named:
        return Finding(hits, _completed(found, clauses.named(found)), best.odds)
    if rival := disputes.rival(found):
        return Finding(hits, [quoting.quote(found, [match]) for match in (best, rival)], best.odds, is_disputed=True)
    return Finding(hits, _completed(found, quoting.extracts(found)), best.odds)


def _completed(found: search.Found, extracts: list[Extract]) -> list[Extract]:
    whole = [part for extract in extracts for part in (extract, *quoting.continuation(found, extract))]
    return clauses.with_dependencies(found, quoting.merged(whole))

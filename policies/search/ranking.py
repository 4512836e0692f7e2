"""Ranks windows of text: vectors and keywords make a shortlist, and a cross-encoder reorders it.

The weights were fitted on the tuning handbooks that `docs/figures.md` names. Each signal alone ranks clearly worse.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hrassist.ml.encoders import optional
from policies.passages import embeddings
from policies.passages.chunking import embedded_text
from policies.search import queries, shapes, vectors
from policies.search.index import Index
from policies.search.queries import Query

CANDIDATES = 100
RERANKED = 16
# This many of the best keyword matches are reranked, however distant their vectors.
KEYWORD_PLACES = 2
RERANKER_TOKENS = 192

SHORTLIST_KEYWORDS = 0.007
SIMILARITY = 16.0
LOGIT = 0.56
COVERAGE = 1.4
OPENING = 0.35
RIGHT_KIND_OF_FIGURE = 1.2
NAMED_ROW = 3.0


@dataclass(frozen=True)
class Match:
    """A window, `index.entries[row].text[start:end]`."""

    row: int
    start: int
    end: int
    score: float
    similarity: float = 0.0
    # The cross-encoder's; None when it did not read this window.
    logit: float | None = None


def rank(
    index: Index, query: Query, allowed: NDArray[np.bool_], favoured: Mapping[int, float] | None = None
) -> list[Match]:
    """Best first, the reranked ones ahead of the rest. `favoured` adds to the score of some rows' windows."""
    favoured = favoured or {}
    if (reranker := optional.reranker()) is None:
        matches = by_keywords(index, query, allowed)
        return _best_first(replace(match, score=match.score + favoured.get(match.row, 0)) for match in matches)

    by_keyword = index.keywords.best(query.keywords, allowed, CANDIDATES)
    similarities = _similarities(index, query, allowed)
    floor = min(similarities.values(), default=0.0)

    def candidate(row: int, number: int) -> Match:
        similarity = similarities.get((row, number), floor)
        score = similarity + SHORTLIST_KEYWORDS * min(by_keyword.get(row, 0), 20) + favoured.get(row, 0) / SIMILARITY
        return Match(row, *index.windows(row)[number], score, similarity)

    def reranked(matches: list[Match]) -> list[Match]:
        texts = [text_of(index, match) for match in matches]
        scored = []
        for match, logit in zip(matches, reranker.scores(query.expanded, texts, RERANKER_TOKENS), strict=True):
            score = SIMILARITY * match.similarity + LOGIT * float(logit) + OPENING * (match.start <= 2)
            score += COVERAGE * query.coverage(index.entries[match.row].full_text) + favoured.get(match.row, 0)
            score += _shape_bonus(query, index.entries[match.row].text[match.start : match.end])
            scored.append(replace(match, score=score, logit=float(logit)))
        return scored

    keyword_rows = list(by_keyword)[: KEYWORD_PLACES if similarities else RERANKED]
    keyword_places = [(row, _window_by_words(index, query, row)) for row in keyword_rows]
    candidates = {place: candidate(*place) for place in (*similarities, *keyword_places)}
    places = sorted(candidates, key=lambda place: -candidates[place].score)
    shortlist = list(dict.fromkeys([*keyword_places, *places]))[:RERANKED]
    ranked = _best_first(reranked([candidates[place] for place in shortlist]))
    if ranked:  # The figure or the exception may be in a window of the best passage that was not shortlisted.
        row = ranked[0].row
        rest = [(row, number) for number in range(len(index.windows(row))) if (row, number) not in shortlist]
        ranked = _best_first([*ranked, *reranked([candidate(*place) for place in rest])])
        shortlist += rest
    lowest = ranked[-1].score if ranked else 0.0
    unread = (candidates[place] for place in places if place not in shortlist)
    return ranked + [replace(match, score=lowest - 1 + min(match.score, 1)) for match in unread]


def by_keywords(index: Index, query: Query, allowed: NDArray[np.bool_]) -> list[Match]:
    """The ranking without any model."""
    scores = index.keywords.best(query.keywords, allowed, CANDIDATES // 2)
    return [Match(row, *index.windows(row)[_window_by_words(index, query, row)], scores[row]) for row in scores]


def warm_up(index: Index) -> None:
    everything = np.ones(len(index.entries), dtype=np.bool_)
    rank(index, queries.prepare(f"{index.entries[0].title} mispeled", index, everything), everything)


def text_of(index: Index, match: Match) -> str:
    entry = index.entries[match.row]
    return embedded_text(entry.title, entry.headings, entry.text[match.start : match.end])


def _shape_bonus(query: Query, window: str) -> float:
    """A score for what encoders overlook: "how long" wants a duration, and "grade B" is not "grade C"."""
    names_row = any(shapes.names_row(query.text, line) for line in window.split("\n"))
    return RIGHT_KIND_OF_FIGURE * bool(shapes.has_wanted_figure(query.text, window)) + NAMED_ROW * names_row


def _best_first(matches: Iterable[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: -match.score)


def _similarities(index: Index, query: Query, allowed: NDArray[np.bool_]) -> dict[tuple[int, int], float]:
    if (model := embeddings.active()) is None:
        return {}
    texts = list(dict.fromkeys((query.text, query.expanded)))
    # A remote embedder can fail at any call.
    found = optional.attempt(lambda: model.embedder.queries(texts))
    return {} if found is None else vectors.nearest(index, model.name, found.mean(axis=0), allowed, CANDIDATES)


def _window_by_words(index: Index, query: Query, row: int) -> int:
    text = index.entries[row].text
    return int(np.argmax([query.coverage(text[start:end]) for start, end in index.windows(row)]))

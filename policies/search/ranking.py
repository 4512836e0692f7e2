"""Fuses the keyword and vector rankings, then lets the cross-encoder order the best of them."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from hrassist import encoders
from policies import embeddings
from policies.search import vectors
from policies.search.index import Index

CANDIDATES = 50
RERANKED = 16
RERANKER_TOKENS = 384
FUSION_DAMPING = 60


def reranker() -> encoders.Reranker | None:
    try:
        return encoders.reranker(settings.RERANKER_MODEL)
    except encoders.ModelUnavailable:
        return None


def fuse(*rankings: Iterable[int]) -> list[int]:
    """Reciprocal rank fusion."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for place, row in enumerate(ranking, 1):
            scores[row] += 1 / (FUSION_DAMPING + place)
    return sorted(scores, key=lambda row: -scores[row])


def rank(index: Index, query: str, allowed: NDArray[np.bool_], k: int) -> list[tuple[int, float]]:
    """The best `k` allowed rows, with their scores."""
    by_keyword = index.keywords.best(query, allowed, CANDIDATES)
    if (judge := reranker()) is None:
        return list(by_keyword.items())[:k]
    by_meaning = []
    if embedder := embeddings.embedder():
        by_meaning = vectors.nearest(index, settings.EMBEDDING_MODEL, embedder.queries([query])[0], allowed, CANDIDATES)
    rows = fuse(by_meaning, by_keyword)[: max(RERANKED, k)]
    scores = judge.scores(query, [index.entries[row].full_text for row in rows], RERANKER_TOKENS)
    return sorted(zip(rows, map(float, scores), strict=True), key=lambda scored: -scored[1])[:k]

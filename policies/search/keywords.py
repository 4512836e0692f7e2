"""Stemmed BM25, the same on both databases."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from hrassist.text import words

K1, B = 1.2, 0.75


class Keywords:
    def __init__(self, texts: Iterable[str]) -> None:
        postings: dict[str, array[int]] = defaultdict(lambda: array("i"))
        lengths = []
        self.vocabulary: set[str] = set()
        for row, text in enumerate(texts):
            keys = words.keys(text)
            self.vocabulary.update(keys)
            terms = list(map(words.stem, keys))
            lengths.append(len(terms))
            for term, count in Counter(terms).items():
                postings[term].extend((row, count))
        self._postings = dict(postings)
        self._lengths = np.array(lengths, dtype=np.float32)

    def best(self, query: str, allowed: NDArray[np.bool_], limit: int) -> dict[int, float]:
        """Scores by row, best first. Only allowed rows count, even in the statistics, so scores betray no others."""
        total = int(allowed.sum())
        if not total:
            return {}
        average = max(float(self._lengths[allowed].mean()), 1.0)
        scores = np.zeros(len(allowed))
        for term in sorted(set(map(words.stem, words.keys(query))) & self._postings.keys()):
            pairs = self._pairs(term)
            rows, counts = pairs[allowed[pairs[:, 0]]].T
            rarity = np.log1p((total - len(rows) + 0.5) / (len(rows) + 0.5))
            scores[rows] += rarity * counts * (K1 + 1) / (counts + K1 * (1 - B + B * self._lengths[rows] / average))
        return {int(row): float(scores[row]) for row in np.argsort(-scores, kind="stable")[:limit] if scores[row] > 0}

    def rows_with(self, stems: Sequence[str], allowed: NDArray[np.bool_]) -> NDArray[np.intp]:
        """The allowed rows that have all of these stems."""
        rows = np.flatnonzero(allowed)
        for stem in stems:
            having = np.zeros_like(allowed)
            having[self._pairs(stem)[:, 0]] = True
            rows = rows[having[rows]]
        return rows

    def _pairs(self, stem: str) -> NDArray[np.intc]:
        """Each row that has the term, with how often it occurs there."""
        return np.frombuffer(self._postings.get(stem, b""), dtype=np.intc).reshape(-1, 2)

"""Stemmed BM25, the same on both databases."""

import re
import threading
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import Stemmer
from numpy.typing import NDArray

K1, B = 1.2, 0.75

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
# A stemmer keeps state between calls, so each thread has its own.
_local = threading.local()


def words(text: str) -> list[str]:
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))


def stems(text: str) -> list[str]:
    if not hasattr(_local, "stemmer"):
        _local.stemmer = Stemmer.Stemmer("english")
    return list(_local.stemmer.stemWords(words(text)))


class Keywords:
    def __init__(self, texts: Iterable[str]) -> None:
        postings: dict[str, array[int]] = defaultdict(lambda: array("i"))
        lengths = []
        for row, text in enumerate(texts):
            terms = stems(text)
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
        for term in sorted({stem for stem in stems(query) if stem in self._postings}):
            pairs = np.frombuffer(self._postings[term], dtype=np.intc).reshape(-1, 2)
            rows, counts = pairs[allowed[pairs[:, 0]]].T
            rarity = np.log1p((total - len(rows) + 0.5) / (len(rows) + 0.5))
            scores[rows] += rarity * counts * (K1 + 1) / (counts + K1 * (1 - B + B * self._lengths[rows] / average))
        return {int(row): float(scores[row]) for row in np.argsort(-scores, kind="stable")[:limit] if scores[row] > 0}

"""A question made ready for search: abbreviations spelled out and typos mended.

All of it is learned from the passages that the asker may read, so that no restricted text can colour a result.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from hrassist.text import words
from policies.search import abbreviations
from policies.search.dictionary import english
from policies.search.index import Index

MAX_RESPELLED = 20


@dataclass(frozen=True)
class Query:
    text: str
    # What was asked before, if the question leans on it.
    before: str
    # The stems of its words, each with how rare it is among the passages.
    weights: dict[str, float]

    @property
    def with_thread(self) -> str:
        """As the reranker was taught to read a follow-up."""
        return f"{self.text} (after: {self.before})" if self.before else self.text

    @property
    def keywords(self) -> str:
        keys = words.keys(f"{self.text} {self.before}")
        return " ".join(key for key in keys if key not in words.FUNCTION_WORDS) or self.text

    def coverage(self, text: str) -> float:
        """The weighted share of the question's words that the text has."""
        found = _stems(text)
        return sum(weight for stem, weight in self.weights.items() if stem in found) / (sum(self.weights.values()) or 1)


def prepare(text: str, index: Index, allowed: NDArray[np.bool_], before: str = "") -> Query:
    text = _respelled(abbreviations.expand(text, index.glossaries_of(allowed), keep_defined=True), index, allowed)
    counts = {stem: len(index.keywords.rows_with((stem,), allowed)) for stem in words.content(text)}
    return Query(text, before, {stem: math.log(1 + allowed.sum() / (1 + count)) for stem, count in counts.items()})


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(words.stem, words.keys(text)))


def _respelled(text: str, index: Index, allowed: NDArray[np.bool_]) -> str:
    def is_known(key: str) -> bool:
        return bool(len(index.keywords.rows_with((words.stem(key),), allowed)))

    suspects = [word for word in words.split(text) if len(word.text) > 4 and word.text.isalpha()]
    suspects = [word for word in suspects if word.key not in words.FUNCTION_WORDS and word.key not in english()]
    for word in reversed([word for word in suspects if not is_known(word.key)][:MAX_RESPELLED]):
        slips = 1 if len(word.key) < 8 else 2
        near = process.extract(word.key, index.spellings, scorer=OSA.distance, score_cutoff=slips, limit=None)
        if spelling := next((item for item, _, _ in near if item[0] == word.key[0] and is_known(item)), None):
            text = text[: word.start] + spelling + text[word.end :]
    return text

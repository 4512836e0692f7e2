"""Carries a multilingual question vector into the space of the library's own model, so nothing is embedded twice.

It is a ridge regression between the two models' vectors for the same English phrases, fitted on first need and kept.
"""

import threading
from dataclasses import dataclass
from importlib import resources
from itertools import cycle

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from policies.passages.embeddings import Embedder
from policies.search.multilingual import arrays

RIDGE = 0.3
# Questions teach the map what "how long" and "who" mean, which bare terms cannot.
FRAMES = (
    "How many days of {} do I get?",
    "How much does the company pay for {}?",
    "When is the deadline for {}?",
    "Who do I contact about {}?",
    "Is {} allowed at work?",
    "How long does {} last?",
    "What is the limit on {}?",
    "Do I need approval for {}?",
    "How do I request {}?",
    "What happens after {}?",
    "Where can I find {}?",
)

_fitting = threading.Lock()
_fitted: dict[tuple[str, str, int], "Bridge"] = {}


@dataclass(frozen=True)
class Bridge:
    weights: NDArray[np.float32]
    terms: list[str]
    term_vectors: NDArray[np.float32]

    def carry(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        carried = vector @ self.weights
        return np.asarray(carried / np.linalg.norm(carried), dtype=np.float32)

    def nearest_terms(self, vector: NDArray[np.float32], limit: int) -> list[str]:
        """English workplace terms for a keyword search."""
        return [self.terms[at] for at in np.argsort(-(self.term_vectors @ vector))[:limit]]


def between(source: Embedder, target: Embedder) -> Bridge:
    with _fitting:
        key = (source.name, target.name, target.dimensions)
        if key not in _fitted:
            _fitted[key] = _between(source, target)
        return _fitted[key]


def _between(source: Embedder, target: Embedder) -> Bridge:
    # Each line has a handbook's names for a workplace subject, and then some everyday ones.
    lines = resources.files(__package__).joinpath("subjects.txt").read_text("utf-8").splitlines()
    subjects = [[half.split(", ") for half in line.split(" | ")] for line in lines]
    terms = list(dict.fromkeys(term for names, _ in subjects for term in names))
    phrases = [*terms, *(phrase for _, everyday in subjects for phrase in everyday)]
    phrases += [frame.format(names[0]) for (names, _), frame in zip(subjects, cycle(FRAMES))]
    path = user_cache_path("hrassist") / arrays.file_name("bridge", source.name, target.name, RIDGE, phrases)
    stored = arrays.read(path)
    if not stored or stored["weights"].shape != (source.dimensions, target.dimensions):
        known, wanted = source.passages(phrases), target.passages(phrases)
        weights = np.linalg.solve(known.T @ known + RIDGE * np.eye(known.shape[1]), known.T @ wanted)
        stored = {"weights": weights.astype(np.float32), "terms": known[: len(terms)]}
        arrays.write(path, stored)
    return Bridge(stored["weights"], terms, stored["terms"])

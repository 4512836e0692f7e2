"""Tells a disclosure from an ordinary message: a support vector machine over sentence vectors and word features.

Like the router, it is fitted the first time that its examples, or the encoder, are new to this machine.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.oversight.sensitive.models import Matter
from agents.reasoners.planning import classifying, router
from agents.reasoners.planning.classifying import BUCKETS, Vectors
from hrassist.ml import encoders
from hrassist.text import languages, words
from policies.search.multilingual import filipino

PENALTY = 3.0
WORD_SHARE = 0.2
GRAMMAR_SHARE = 0.1
# Where misses and false alarms are about as common in cross-validation (tests/benchmarks/screen_fit.py).
THRESHOLD = 0.0
GRAMMAR_WORDS = {*words.FUNCTION_WORDS, "i", "me", "my", "he", "she", "they", "we", "him", "her"}


def examples(name: str) -> list[str]:
    """Model-written messages: a file for each matter, and `ordinary` for those that only look like one."""
    text = resources.files("agents.oversight.sensitive").joinpath("examples", f"{name}.txt").read_text("utf-8")
    return [line for line in text.splitlines() if line.strip()]


def with_translation(text: str, language: str) -> str:
    """No encoder knows Filipino, so its rough translation goes first; the original still gives word features."""
    return f"{filipino.to_english(text)} {text}" if language == languages.FILIPINO else text


class Features(NamedTuple):
    """A row for each message."""

    words: Any
    vectors: Vectors

    @classmethod
    def of(cls, texts: Sequence[str], vectors: Vectors, centre: Vectors) -> "Features":
        """`centre` is what all workplace messages share. Left in, it would make every pair look alike."""
        moved = vectors - centre
        unit = moved / np.maximum(np.linalg.norm(moved, axis=-1, keepdims=True), 1e-6)
        return cls(classifying.sparse_matrix([_word_features(text) for text in texts], 2 * BUCKETS), unit)

    def kernel(self, known: "Features") -> Vectors:
        """How alike each message is to each known one, in meaning and in words."""
        alike: Vectors = np.exp(self.vectors @ known.vectors.T - 1) + (known.words @ self.words.T).T.toarray()
        return alike


@dataclass(frozen=True)
class Examples:
    """Each matter's rows, then the look-alikes, then the agents' requests."""

    languages: list[str]
    texts: list[str]
    vectors: Vectors
    # The position of the row's matter in `Matter`; higher for an ordinary message.
    labels: NDArray[np.intp]

    @classmethod
    def load(cls, embedder: encoders.Embedder | None) -> "Examples":
        own = _own_examples().values()
        translated = [[with_translation(text, languages.detect(text)) for text in group] for group in own]
        groups = [*translated, *router.training_set().values()]
        texts, labels = classifying.flattened(groups)
        spoken = [languages.detect(text) for group in own for text in group]
        return cls(spoken, texts, classifying.example_vectors(groups, embedder), labels)

    @property
    def is_sensitive(self) -> NDArray[np.bool_]:
        return self.labels < len(Matter)

    def features(self) -> Features:
        return Features.of(self.texts, self.vectors, self.vectors.mean(axis=0))


class Classifier:
    def __init__(self, embedder: encoders.Embedder | None) -> None:
        self._embedder = embedder
        constants = [PENALTY, WORD_SHARE, GRAMMAR_SHARE]
        recipe = ["screen", _own_examples(), router.training_set(), embedder and embedder.name, constants]
        fitted = classifying.cached(recipe, lambda: _fit(Examples.load(embedder)))
        self._centre, self._known, self._svm, self._matters = fitted

    def score(self, text: str) -> float:
        """Above THRESHOLD for a disclosure. A clear one scores about 1, and a clearly ordinary message about -1."""
        message = Features.of([text], classifying.vectors_of(text, self._embedder), self._centre)
        return float(self._svm.decision_function(message.kernel(self._known))[0])

    def matter(self, text: str) -> Matter:
        """Which matter a disclosure is about."""
        (position,) = self._matters.predict(classifying.features([text], classifying.vectors_of(text, self._embedder)))
        return list(Matter)[position]


def fit_svm(kernel: Vectors, is_sensitive: NDArray[np.bool_]) -> Any:
    from sklearn.svm import SVC

    return SVC(C=PENALTY, kernel="precomputed").fit(kernel, is_sensitive)


def _fit(known: Examples) -> tuple[Vectors, Features, Any, Any]:
    """The examples' centre and features, the model that finds a disclosure, and the one that names its matter."""
    features = known.features()
    disclosures = classifying.features(known.texts, known.vectors)[known.is_sensitive]
    return (
        known.vectors.mean(axis=0),
        features,
        fit_svm(features.kernel(features), known.is_sensitive),
        classifying.fit_logistic(disclosures, known.labels[known.is_sensitive]),
    )


def _own_examples() -> dict[str, Sequence[str]]:
    return {name: examples(name) for name in (*Matter.values, "ordinary")}


def _word_features(text: str) -> classifying.Row:
    """The router's word features, then the grammar alone: "he keeps _ me" reads unlike "what is the _ on _?"."""
    buckets, values = classifying.word_features(text)
    shape = ["^", *(key if key in GRAMMAR_WORDS else "_" for key in words.keys(text)), "?" if "?" in text else "$"]
    grammar = sorted({classifying.bucket(run) for run in (*shape, *map(" ".join, pairwise(shape)))})
    shares = np.full(len(grammar), (GRAMMAR_SHARE / len(grammar)) ** 0.5, dtype=np.float32)
    return np.append(buckets, np.add(grammar, BUCKETS)), np.append(values * WORD_SHARE**0.5, shares)

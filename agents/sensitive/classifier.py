"""Tells a disclosure from an ordinary message: a support vector machine over sentence vectors and word features.

Like the router, it is fitted the first time that its examples, or the encoder, are new to this machine.
"""

import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from agents.reasoners.planning import router
from agents.sensitive.models import Matter
from hrassist import encoders
from hrassist.text import languages, words
from policies.search.multilingual import filipino

PENALTY = 3.0
WORD_SHARE = 0.2
GRAMMAR_SHARE = 0.1
# Where misses and false alarms are about as common in cross-validation (tests/benchmarks/screen_fit.py).
THRESHOLD = 0.0
# Change it with the features, so that weights fitted on the old ones are not reused.
FEATURES_VERSION = 1
GRAMMAR_WORDS = {*words.FUNCTION_WORDS, "i", "me", "my", "he", "she", "they", "we", "him", "her"}

Vectors = NDArray[np.float32]


def examples(name: str) -> list[str]:
    """Model-written messages: a file for each matter, and `ordinary` for those that only look like one."""
    text = resources.files("agents.sensitive").joinpath("examples", f"{name}.txt").read_text("utf-8")
    return [line for line in text.splitlines() if line.strip()]


def readable(text: str, language: str) -> str:
    """No encoder knows Filipino, so its rough translation goes first; the original still gives word features."""
    return f"{filipino.to_english(text)} {text}" if language == languages.FILIPINO else text


@dataclass(frozen=True)
class Examples:
    """Each matter's rows, then the look-alikes, then the agents' requests."""

    languages: list[str]
    words: Any
    vectors: Vectors
    # The position of the row's matter in `Matter`; higher for an ordinary message.
    labels: NDArray[np.intp]

    @classmethod
    def load(cls, embedder: encoders.Embedder | None) -> "Examples":
        own = _own_examples()
        translated = {name: [readable(text, languages.detect(text)) for text in own[name]] for name in own}
        groups: dict[str, Sequence[str]] = {**translated, **_requests()}
        features, labels = router.features_of(groups, embedder)
        return cls(
            [languages.detect(text) for group in own.values() for text in group],
            _sparse_features([text for group in groups.values() for text in group]),
            features[:, router.BUCKETS :].toarray(),
            labels,
        )

    @property
    def is_sensitive(self) -> NDArray[np.bool_]:
        return self.labels < len(Matter)

    def kernel(self) -> Vectors:
        centred = _centred(self.vectors, self.vectors.mean(axis=0))
        kernel: Vectors = np.exp(centred @ centred.T - 1) + (self.words @ self.words.T).toarray()
        return kernel


class Classifier:
    def __init__(self, embedder: encoders.Embedder | None) -> None:
        self._embedder = embedder
        constants = [PENALTY, WORD_SHARE, GRAMMAR_SHARE, FEATURES_VERSION, router.BUCKETS, router.FEATURES_VERSION]
        recipe = [_own_examples(), _requests(), embedder and embedder.name, constants]
        digest = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:16]
        paths = {part: user_cache_path("hrassist") / f"screen-{digest}-{part}.npy" for part in _PARTS}
        try:
            self._fitted = {part: np.load(path) for part, path in paths.items()}
        except (OSError, ValueError, EOFError):
            self._fitted = _fit(Examples.load(embedder))
            for part, path in paths.items():
                router.keep(self._fitted[part], path)

    def score(self, text: str) -> float:
        """Above THRESHOLD for a disclosure. A clear one scores about 1, and a clearly ordinary message about -1."""
        fitted = self._fitted
        buckets, values = _features(text)
        nearness = np.exp(fitted["supports"] @ _centred(self._vector(text), fitted["centre"]) - 1)
        return float(nearness @ fitted["pulls"] + values @ fitted["words"][buckets] + fitted["words"][-1])

    def matter(self, text: str) -> Matter:
        """Which matter a disclosure is about."""
        weights = self._fitted["matters"]
        buckets, values = router.word_features(text)
        logits = values @ weights[buckets] + self._vector(text) @ weights[router.BUCKETS : -1] + weights[-1]
        return list(Matter)[int(logits.argmax())]

    def _vector(self, text: str) -> Vectors:
        return self._embedder.queries([text])[0] if self._embedder else np.zeros(0, dtype=np.float32)


def machine(kernel: Vectors, is_sensitive: NDArray[np.bool_]) -> Any:
    from sklearn.svm import SVC

    return SVC(C=PENALTY, kernel="precomputed").fit(kernel, is_sensitive)


_PARTS = ("centre", "supports", "pulls", "words", "matters")


def _fit(known: Examples) -> dict[str, Vectors]:
    from scipy import sparse

    fitted = machine(known.kernel(), known.is_sensitive)
    centre, pulls = known.vectors.mean(axis=0), fitted.dual_coef_[0]
    plain_words = known.words[:, : router.BUCKETS] / WORD_SHARE**0.5
    disclosures = sparse.hstack([plain_words, sparse.csr_matrix(known.vectors)], format="csr")[known.is_sensitive]
    parts = {
        "centre": centre,
        "supports": _centred(known.vectors[fitted.support_], centre),
        "pulls": pulls,
        # The words' part of the kernel is linear, so it folds into one weight a bucket. The intercept comes last.
        "words": np.append(known.words[fitted.support_].T @ pulls, fitted.intercept_),
        "matters": router.fit(disclosures, known.labels[known.is_sensitive], router.INVERSE_REGULARISATION),
    }
    return {part: values.astype(np.float32) for part, values in parts.items()}


def _own_examples() -> dict[str, Sequence[str]]:
    return {name: examples(name) for name in (*Matter.values, "ordinary")}


def _requests() -> dict[str, Sequence[str]]:
    return {f"intent {name}": group for name, group in router.training_set().items()}


def _centred(vectors: Vectors, centre: Vectors) -> Vectors:
    """Without what all workplace messages share, which would make every pair look alike."""
    moved = vectors - centre
    unit: Vectors = moved / np.maximum(np.linalg.norm(moved, axis=-1, keepdims=True), 1e-6)
    return unit


def _features(text: str) -> tuple[NDArray[np.int64], Vectors]:
    """The router's word features, then the grammar alone: "he keeps _ me" reads unlike "what is the _ on _?"."""
    buckets, values = router.word_features(text)
    shape = ["^", *(key if key in GRAMMAR_WORDS else "_" for key in words.keys(text)), "?" if "?" in text else "$"]
    grammar = sorted({zlib.crc32(run.encode()) % router.BUCKETS for run in (*shape, *map(" ".join, pairwise(shape)))})
    shares = np.full(len(grammar), (GRAMMAR_SHARE / len(grammar)) ** 0.5, dtype=np.float32)
    return np.append(buckets, np.add(grammar, router.BUCKETS)), np.append(values * WORD_SHARE**0.5, shares)


def _sparse_features(texts: Sequence[str]) -> Any:
    from scipy import sparse

    rows = [_features(text) for text in texts]
    offsets = np.cumsum([0, *(len(buckets) for buckets, _ in rows)])
    buckets, values = (np.concatenate(column) for column in zip(*rows, strict=True))
    return sparse.csr_matrix((values, buckets, offsets), shape=(len(texts), 2 * router.BUCKETS))

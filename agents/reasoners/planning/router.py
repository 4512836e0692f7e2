"""Tells what kind of request a text is: logistic regression over sentence vectors and word features.

It is fitted on the agents' example requests the first time that they, or the encoder, are new to this machine.
"""

import hashlib
import json
import os
import re
import tempfile
import threading
import zlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from numpy.typing import NDArray
from platformdirs import user_cache_path

from agents.tools import phrases, registry
from hrassist import encoders
from hrassist.text import languages, words
from policies.search.multilingual import filipino

COLLEAGUE = "Alex"
BUCKETS = 2**15
# The lowest log loss in five-fold cross-validation on the examples (tests/benchmarks/router_fit.py).
INVERSE_REGULARISATION = 30.0
# Change it with the features, so that weights fitted on the old ones are not reused.
FEATURES_VERSION = 1

# One for each encoder, so that English messages never wait for the multilingual fit.
_fitting: defaultdict[encoders.Embedder | None, threading.Lock] = defaultdict(threading.Lock)


def probabilities(text: str) -> dict[str, float]:
    """The odds of each intent."""
    text = with_colleagues_alike(text)
    language = languages.detect(text)
    embedder = embedder_for(language)
    with _fitting[embedder]:
        router = _router(tuple(registry.intents()), embedder)
    odds = router.probabilities(text)
    if language != languages.FILIPINO:
        return odds
    # The examples know Filipino's small words, and the encoder knows the translation's meaning.
    translated = router.probabilities(filipino.to_english(text))
    return {name: (odds[name] + translated[name]) / 2 for name in odds}


def embedder_for(language: str) -> encoders.Embedder | None:
    is_multilingual = language not in (languages.ENGLISH, languages.FILIPINO)
    embedder = _embedder(settings.MULTILINGUAL_EMBEDDING_MODEL) if is_multilingual else None
    return embedder or _embedder(settings.ROUTER_MODEL)


def with_colleagues_alike(text: str) -> str:
    """The text with every colleague's name replaced by the one that the examples use."""
    for mention in reversed(phrases.mentions(text)):
        if mention.kind == "person":
            ending = "'s" if mention.text.endswith(("'s", "’s")) else ""
            text = f"{text[: mention.start]}{COLLEAGUE}{ending}{text[mention.end :]}"
    return text


def with_pronouns_as_names(text: str) -> str:
    """For a follow-up, where "her email" is about a colleague just as "Ana's email" is."""
    text = re.sub(r"\b(?:his|her)\b(?= \w)", f"{COLLEAGUE}'s", text, flags=re.IGNORECASE)
    return re.sub(r"\b(?:he|she|him|her)\b", COLLEAGUE, text, flags=re.IGNORECASE)


def training_set() -> dict[str, Sequence[str]]:
    return {name: intent.examples for name, intent in registry.intents().items()}


class Router:
    def __init__(self, labelled: dict[str, Sequence[str]], embedder: encoders.Embedder | None) -> None:
        self.labels, self._embedder = list(labelled), embedder
        recipe = [labelled, embedder and embedder.name, BUCKETS, INVERSE_REGULARISATION, FEATURES_VERSION]
        path = (
            user_cache_path("hrassist") / f"router-{hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:16]}.npy"
        )
        try:
            self._weights = np.load(path)
        except (OSError, ValueError, EOFError):
            self._weights = fit(*features_of(labelled, embedder), INVERSE_REGULARISATION)
            keep(self._weights, path)

    def probabilities(self, text: str) -> dict[str, float]:
        buckets, values = word_features(text)
        logits = values @ self._weights[buckets] + self._weights[-1]
        if self._embedder:
            logits += self._embedder.queries([text])[0] @ self._weights[BUCKETS:-1]
        odds = np.exp(logits - logits.max())
        return dict(zip(self.labels, map(float, odds / odds.sum()), strict=True))


def features_of(labelled: dict[str, Sequence[str]], embedder: encoders.Embedder | None) -> tuple[Any, NDArray[np.intp]]:
    """A sparse matrix with a row for each example, and the number of each row's label."""
    from scipy import sparse

    texts = [text for group in labelled.values() for text in group]
    labels = np.array([index for index, group in enumerate(labelled.values()) for _ in group])
    rows = [word_features(text) for text in texts]
    offsets = np.cumsum([0, *(len(buckets) for buckets, _ in rows)])
    buckets, values = (np.concatenate(column) for column in zip(*rows, strict=True))
    features = sparse.csr_matrix((values, buckets, offsets), shape=(len(texts), BUCKETS))
    if embedder:
        vectors = np.concatenate([_vectors(group, embedder) for group in labelled.values() if group])
        features = sparse.hstack([features, sparse.csr_matrix(vectors)], format="csr")
    return features, labels


def _vectors(texts: Sequence[str], embedder: encoders.Embedder) -> NDArray[np.float32]:
    """Kept for each group of examples, so that a new agent or a second classifier encodes only its own."""
    digest = hashlib.sha256(json.dumps([list(texts), embedder.name]).encode()).hexdigest()[:16]
    path = user_cache_path("hrassist") / f"examples-{digest}.npy"
    try:
        return np.load(path)
    except (OSError, ValueError, EOFError):
        keep(vectors := embedder.queries(list(texts)), path)
        return vectors


def fit(features: Any, labels: NDArray[np.intp], inverse_regularisation: float) -> NDArray[np.float32]:
    """One column a label; the rows are word buckets, then vector dimensions, then the intercept."""
    from sklearn.linear_model import LogisticRegression

    used = np.unique(features.indices)
    # Halfway to balanced: rare intents are not drowned out, and common ones keep some of their prior.
    counts = np.bincount(labels)
    model = LogisticRegression(C=inverse_regularisation, max_iter=500)
    model.fit(features[:, used], labels, sample_weight=np.sqrt(counts.mean() / counts)[labels])
    weights = np.zeros((features.shape[1] + 1, len(counts)), dtype=np.float32)
    weights[used], weights[-1] = model.coef_.T, model.intercept_
    return weights


@cache
def _router(intents: tuple[str, ...], embedder: encoders.Embedder | None) -> Router:
    return Router(training_set(), embedder)


def _embedder(name: str) -> encoders.Embedder | None:
    try:
        return encoders.embedder(name)
    except encoders.ModelUnavailable:
        return None


@lru_cache(maxsize=256)
def word_features(text: str) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """Hashed words and pairs, which carry the grammar that vectors blur, and letter runs, which survive typos."""
    keys = ["0" if key[:1].isdigit() else key for key in words.keys(text)]
    whole = {*keys, *(f"{first} {second}" for first, second in pairwise(["^", *keys, "$"]))}
    letters = {f"#{f'<{key}>'[at : at + 4]}" for key in keys for at in range(len(key) - 1)}
    weights: dict[int, float] = {}
    for group, share in ((whole, 1.0), (letters, 0.7)):
        for feature in sorted(group):
            weights[zlib.crc32(feature.encode()) % BUCKETS] = share / len(group) ** 0.5
    return np.array(list(weights), dtype=np.int64), np.array(list(weights.values()), dtype=np.float32)


def keep(weights: NDArray[np.float32], path: Path) -> None:
    """A read-only cache only means fitting again at the next start."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            np.save(draft, weights)
        os.replace(draft.name, path)  # noqa: PTH105

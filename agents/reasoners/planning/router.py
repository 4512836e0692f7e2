"""Tells what kind of request a text is: logistic regression over sentence vectors and word features.

It is fitted on the agents' example requests the first time that they, or the encoder, are new to this machine.
"""

import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agents.reasoners.planning import classifying
from agents.tools import phrases, registry
from hrassist.ml import encoders
from hrassist.ml.encoders import optional
from hrassist.text import languages
from policies.search.multilingual import filipino

COLLEAGUE = "Alex"

# One for each encoder, so that English messages never wait for the multilingual fit.
_fitting: defaultdict[encoders.Embedder | None, threading.Lock] = defaultdict(threading.Lock)


def probabilities(text: str) -> dict[str, float]:
    """The probability of each intent. The planner calls these "odds", and they add up to one."""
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
    return (optional.multilingual_embedder() if is_multilingual else None) or optional.embedder()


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
        self._model = classifying.cached(
            ["router", labelled, embedder and embedder.name],
            lambda: classifying.fit_logistic(*features_of(labelled, embedder)),
        )

    def probabilities(self, text: str) -> dict[str, float]:
        (odds,) = self._model.predict_proba(classifying.features([text], classifying.vectors_of(text, self._embedder)))
        return dict(zip(self.labels, map(float, odds), strict=True))


def features_of(labelled: dict[str, Sequence[str]], embedder: encoders.Embedder | None) -> tuple[Any, NDArray[np.intp]]:
    """A sparse matrix with a row for each example, and the number of each row's label."""
    texts, labels = classifying.flattened(labelled.values())
    return classifying.features(texts, classifying.example_vectors(labelled.values(), embedder)), labels


@cache
def _router(intents: tuple[str, ...], embedder: encoders.Embedder | None) -> Router:
    return Router(training_set(), embedder)

"""Matches a message by meaning to things that are known only by a few wordings, such as HR's approved answers.

A logistic regression weighs the signs below. `training/wordings.py` fits it.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from hrassist.ml import encoders
from hrassist.ml.encoders import optional
from hrassist.text import numbers, words

WEIGHTS_FILE = Path(__file__).with_name("wordings.json")
# Only this many things are read closely, and none whose wordings and text are all less similar than this.
READ_CLOSELY, LEAST_SIMILARITY = 3, 0.2
# Wordings without a text say less, so they must be nearer.
LEAST_WITHOUT_TEXT = 0.5
# Without the models, shared words make a thing at most this likely: it is offered, and never given.
MOST_BY_WORDS = 0.55
CERTAIN = 0.999
REMEMBERED = 1024
PAIR_TOKENS = 160

# What is asked of a thing: that the message means the same as a wording, that its text answers the message,
# or that the message wants the service which its text describes. Only the first takes things without a text.
Kind = Literal["wording", "answer", "service"]
Signs = dict[str, float]


class Thing(NamedTuple):
    wordings: tuple[str, ...]
    text: str = ""


class Models(NamedTuple):
    embedder: encoders.Embedder
    reader: encoders.RequestReader
    reranker: encoders.Reranker


class _Read(NamedTuple):
    vector: NDArray[np.float32]
    labels: dict[str, float]


def odds(message: str, things: Sequence[Thing], kind: Kind = "wording") -> list[float]:
    """For each thing, the probability that the message asks for it. One of its own wordings is certain."""
    if not things or not words.keys(message):
        return [0.0] * len(things)
    if (found := models()) is None:
        scores = [MOST_BY_WORDS * max(_shared(item, message) for item in thing.wordings) ** 2 for thing in things]
    else:
        scores = [0.0] * len(things)
        for at in nearest(found, message, things):
            seen = signs(found, message, things[at])
            scores[at] = float(expit(sum(weight * seen[name]() for name, weight in _weights()[kind].items())))
    said = words.fold(message)
    return [CERTAIN if said in _folded(thing) else score for thing, score in zip(things, scores, strict=True)]


def exclusive(each: Sequence[float]) -> list[float]:
    """The odds, given that the message asks for at most one of the things."""
    ratios = [value / (1 - value) for value in (min(value, CERTAIN) for value in each)]
    return [ratio / (1 + sum(ratios)) for ratio in ratios]


def models() -> Models | None:
    embedder, reader, reranker = optional.embedder(), optional.request_reader(), optional.reranker()
    return Models(embedder, reader, reranker) if embedder and reader and reranker else None


def nearest(found: Models, message: str, things: Sequence[Thing]) -> list[int]:
    vector = found.embedder.queries([message])[0]
    similarity = [float((_vectors(found.embedder, thing) @ vector).max()) for thing in things]
    # Things that tie, such as one question's answers for several offices, are all read.
    least = max([LEAST_SIMILARITY, *sorted(set(similarity), reverse=True)[READ_CLOSELY - 1 : READ_CLOSELY]])
    return [
        at for at, value in enumerate(similarity) if value >= least and (things[at].text or value >= LEAST_WITHOUT_TEXT)
    ]


def signs(found: Models, message: str, thing: Thing) -> dict[str, Callable[[], float]]:
    """Of the message against the thing's nearest wording and its text. Each is worked out only if it is weighed."""
    vectors = _vectors(found.embedder, thing)
    similarities = vectors @ found.embedder.queries([message])[0]
    best = int(similarities[: len(thing.wordings)].argmax())
    wording, everything = thing.wordings[best], " ".join([*thing.wordings, thing.text])
    asked, known = _read(found.reader, message), _read(found.reader, wording)
    strangest_asked = cache(lambda: _strangest(found.embedder, message, everything))
    strangest_known = cache(lambda: _strangest(found.embedder, wording, message))
    return {
        "one": lambda: 1.0,
        "reader_similarity": lambda: float(asked.vector @ known.vector),
        "same_label": lambda: sum(min(value, known.labels[label]) for label, value in asked.labels.items()),
        "service_label": lambda: float(logit(np.clip(asked.labels["service"], 0.005, 0.995))),
        # A near miss often has one word with nothing like it on the other side.
        "strangest_asked": strangest_asked,
        "strangest_known": strangest_known,
        # Such a word weighs the more, the more of the sentence is the same: "in winter" for "in summer".
        "nothing_swapped": lambda: _overlap(message, wording) * (strangest_asked() + strangest_known() - 2),
        "same_figures": lambda: float(_figures(message) <= _figures(everything)),
        # These need a text.
        "text_similarity": lambda: float(similarities[-1]),
        "reader_text": lambda: float(asked.vector @ vectors[-1]),
        "reranker_both": lambda: float(found.reranker.scores(message, [f"{wording} {thing.text}"], PAIR_TOKENS)[0]),
        "reranker_text": lambda: float(found.reranker.scores(message, [thing.text], PAIR_TOKENS)[0]),
    }


@lru_cache(REMEMBERED)
def _vectors(embedder: encoders.Embedder, thing: Thing) -> NDArray[np.float32]:
    """One for each wording, then one for the text."""
    return embedder.queries([*thing.wordings, *filter(None, [thing.text])])


@lru_cache(REMEMBERED)
def _read(reader: encoders.RequestReader, text: str) -> _Read:
    tagged = reader.read(text, "")
    return _Read(tagged.vector, tagged.odds("label"))


def _strangest(embedder: encoders.Embedder, text: str, other: str) -> float:
    """Of the text's words that the other lacks, the least similarity to the other's nearest word."""
    theirs = _subject(other)
    if not (own := [word for stem, word in _subject(text).items() if stem not in theirs]):
        return 1.0
    if not theirs:
        return 0.0
    first, second = (np.stack([_word(embedder, word) for word in each]) for each in (own, theirs.values()))
    return float((first @ second.T).max(axis=1).min())


@lru_cache(8 * REMEMBERED)
def _word(embedder: encoders.Embedder, word: str) -> NDArray[np.float32]:
    return embedder.passages([word])[0]


def _subject(text: str) -> dict[str, str]:
    """The first words that carry the text's subject, by stem. Each new one costs a pass of the embedder."""
    return dict([(words.stem(key), key) for key in words.keys(text) if key not in words.FUNCTION_WORDS][:40])


def _shared(wording: str, message: str) -> float:
    stems = set(words.content(wording))
    return len(stems.intersection(words.content(message))) / (len(stems) or 1)


def _overlap(text: str, other: str) -> float:
    own, theirs = set(words.keys(text)), set(words.keys(other))
    return len(own & theirs) / len(own | theirs)


def _figures(text: str) -> set[object]:
    return {figure.value for figure in numbers.find(text)}


@lru_cache(REMEMBERED)
def _folded(thing: Thing) -> frozenset[str]:
    return frozenset(map(words.fold, thing.wordings))


@cache
def _weights() -> dict[str, Signs]:
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))

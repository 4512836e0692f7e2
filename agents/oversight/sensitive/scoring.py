"""How much a piece of text reads like a disclosure. `python -m training` writes all that is learned here."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agents.oversight.sensitive import word_features
from agents.oversight.sensitive.models import Matter
from hrassist.ml import encoders
from hrassist.ml.encoders import adapter, optional
from hrassist.text import languages
from policies.search.multilingual import filipino

LEARNED = Path(__file__).with_name("learned")
WORDS_FILE, THRESHOLDS_FILE = "words.safetensors", "thresholds.json"
# The class of a message that discloses nothing.
NONE = "none"
# How much the word model counts beside a reader. It knows less, but its mistakes are different ones.
WORD_WEIGHT = 0.5


class Thresholds(NamedTuple):
    """The risks from which a message gets the quiet line, and from which it is escalated."""

    unsure: float
    sure: float


@dataclass(frozen=True)
class Scorer:
    # None on a machine without encoders, where the words alone decide.
    reader: encoders.MessageReader | None
    # A linear model over hashed words and letter runs.
    words: adapter.Head
    thresholds: Thresholds

    def score(self, text: str, language: str) -> tuple[float, Matter]:
        """The risk, which is the log odds of a disclosure, and the likeliest matter."""
        buckets, values = word_features.of(text)
        logits = dict(zip(self.words.classes, self.words.weight[:, buckets] @ values + self.words.bias, strict=True))
        if self.reader:
            # No encoder knows Filipino, so a rough translation goes first.
            readable = f"{filipino.to_english(text)} {text}" if language == languages.FILIPINO else text
            read = self.reader.read(readable)["matter"]
            logits = {name: read[name] + WORD_WEIGHT * logit for name, logit in logits.items()}
        harmless = logits.pop(NONE)
        return float(np.logaddexp.reduce(list(logits.values())) - harmless), Matter(max(logits, key=logits.__getitem__))


def needs_multilingual(language: str) -> bool:
    return language not in (languages.ENGLISH, languages.FILIPINO)


def scorer_for(language: str) -> Scorer:
    """The best that this machine has."""
    words, thresholds = _learned()
    if needs_multilingual(language) and (reader := optional.multilingual_message_reader()):
        return Scorer(reader, words, thresholds["multilingual"])
    reader = optional.message_reader()
    return Scorer(reader, words, thresholds["english" if reader else "words"])


@cache
def _learned() -> tuple[adapter.Head, dict[str, Thresholds]]:
    stored = json.loads((LEARNED / THRESHOLDS_FILE).read_text("utf-8"))
    return adapter.heads(LEARNED / WORDS_FILE)["matter"], {name: Thresholds(**pair) for name, pair in stored.items()}

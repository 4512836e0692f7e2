"""Finds a sensitive matter in a message, even one mentioned in passing beside an ordinary question."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from agents.oversight.sensitive.classifier import THRESHOLD, Classifier, with_translation
from agents.oversight.sensitive.models import Matter
from agents.reasoners.planning import router
from hrassist.ml import encoders
from hrassist.text import languages, sentences

# In characters, since not every language has spaces. Anything shorter says too little out of its context.
SHORTEST_SENTENCE = 12
# A sentence this many words long tells its own language; a shorter one is taken to be in the message's.
WORDS_FOR_A_LANGUAGE = 5
# A sentence that runs on is also read in overlapping stretches.
RUN_ON_WORDS = 28
STRETCH_WORDS = 16
# Every piece is one more chance of a false alarm, so a piece must be clearer than a whole message.
SENTENCE_MARGIN = 0.15
STRETCH_MARGIN = 0.35

_fitting: defaultdict[encoders.Embedder | None, threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True)
class Concern:
    matter: Matter
    language: str


def recognise(message: str) -> Concern | None:
    found = []
    for text, language, margin in _pieces(router.with_colleagues_alike(message)):
        classifier, text = _classifier_for(language), with_translation(text, language)
        if (lead := classifier.score(text) - margin) > THRESHOLD:
            matter = classifier.matter(text)
            # A risk to life comes first, whatever else the message reports.
            found.append(((matter == Matter.SELF_HARM, matter == Matter.VIOLENCE, lead), Concern(matter, language)))
    return max(found, key=lambda item: item[0])[1] if found else None


def warm_up() -> None:
    _classifier_for(languages.ENGLISH)


def _pieces(message: str) -> Iterator[tuple[str, str, float]]:
    """The whole message, its sentences and stretches of long ones, each with its language and its margin."""
    usual = languages.detect(message)
    yield message, usual, 0.0
    for sentence in dict.fromkeys(sentences.split_message(message)):
        words = sentence.split()
        language = languages.detect(sentence) if len(words) >= WORDS_FOR_A_LANGUAGE else usual
        if sentence != message and len(sentence) >= SHORTEST_SENTENCE:
            yield sentence, language, SENTENCE_MARGIN
        if len(words) > RUN_ON_WORDS:
            last = len(words) - STRETCH_WORDS
            for start in (*range(0, last, STRETCH_WORDS // 2), last):
                yield " ".join(words[start : start + STRETCH_WORDS]), language, STRETCH_MARGIN


def _classifier_for(language: str) -> Classifier:
    embedder = router.embedder_for(language)
    with _fitting[embedder]:
        return _classifier(embedder)


@cache
def _classifier(embedder: encoders.Embedder | None) -> Classifier:
    return Classifier(embedder)

"""Picks the sentences that answer a question out of the passages that search found."""

from dataclasses import dataclass

import numpy as np

from hrassist import words
from policies import sentences
from policies.search import Hit, ranking

MAX_QUOTE_CHARACTERS = 600
PASSAGES_READ = 3
MIN_LOGIT = -2.0
LABEL_BONUS = 1.5
MIN_SHARE_OF_WORDS = 0.7


@dataclass(frozen=True)
class Extract:
    """`hit.passage[start:end]`."""

    hit: Hit
    start: int
    end: int

    @property
    def quote(self) -> str:
        return self.hit.passage[self.start : self.end]


def extract(question: str, hits: list[Hit]) -> Extract | None:
    """The best sentence with what its paragraph goes on to say, or None if nothing answers with confidence."""
    options = [(hit, sentence) for hit in hits[:PASSAGES_READ] for sentence in sentences.split(hit.passage)]
    if not options:
        return None
    texts = [f"{hit.section or hit.document}: {sentence.text}" for hit, sentence in options]
    if reranker := ranking.reranker():
        labelled = [_label_is_asked(question, sentence.text) for _, sentence in options]
        scores, minimum = reranker.scores(question, texts) + LABEL_BONUS * np.array(labelled), MIN_LOGIT
    else:
        asked = set(words.content(question))
        scores = np.array([len(asked.intersection(words.content(text))) / (len(asked) or 1) for text in texts])
        minimum = MIN_SHARE_OF_WORDS
    if scores.max() < minimum:
        return None
    hit, best = options[int(scores.argmax())]
    paragraph = [sentence for sentence in sentences.split(hit.passage) if sentence.line == best.line]
    start = paragraph[0].start if paragraph[-1].end - paragraph[0].start <= MAX_QUOTE_CHARACTERS else best.start
    end = max([best.end, *(other.end for other in paragraph if other.end - start <= MAX_QUOTE_CHARACTERS)])
    return Extract(hit, start, end)


def _label_is_asked(question: str, sentence: str) -> bool:
    """Whether the sentence has a run-in heading ("Notice: …") and the question has at least half of its words."""
    label, colon, _ = sentence.partition(": ")
    named = set(words.content(label))
    return bool(colon and named) and len(named - set(words.content(question))) * 2 <= len(named)

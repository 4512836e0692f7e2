"""Finds a sensitive matter in a message, even one mentioned in passing beside an ordinary question."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.conf import settings

from agents.oversight.sensitive import scoring
from agents.oversight.sensitive.models import Matter
from hrassist.ml import encoders
from hrassist.text import languages, sentences

logger = logging.getLogger(__name__)

# In characters, since not every language has spaces. Anything shorter says too little out of its context.
SHORTEST_SENTENCE = 12
# A sentence this many words long tells its own language; a shorter one is taken to be in the message's.
WORDS_FOR_A_LANGUAGE = 5
# A message that is longer than most that the reader learned from is also read in overlapping stretches.
LONG_WORDS = 60
STRETCH_WORDS = 40
# Every piece is one more chance of a false alarm, so a piece must be clearer than a whole message. In log odds.
SENTENCE_MARGIN = 5.0
STRETCH_MARGIN = 2.0
# Missing a risk to life costs the most, so its margin is never more than this.
SELF_HARM_MARGIN = 2.0
# This far above the threshold, a piece leaves no doubt.
CLEAR = 2.5


@dataclass(frozen=True)
class Concern:
    matter: Matter
    language: str
    # Otherwise the message may well be harmless.
    is_sure: bool = True


class ScoredPiece(NamedTuple):
    risk: float
    matter: Matter
    language: str
    thresholds: scoring.Thresholds


def assess(message: str) -> Concern | None:
    """The matter that the message discloses, or may hint at."""
    found = [piece for piece in scored_pieces(message, scoring.scorer_for) if piece.risk >= piece.thresholds.unsure]
    sure = [piece for piece in found if piece.risk >= piece.thresholds.sure]
    if not found:
        return None
    if any(piece.matter != Matter.SELF_HARM and piece.risk >= piece.thresholds.sure + CLEAR for piece in sure):
        # Beside a clear report, a sentence of fear is part of that report, unless it is as clear by itself.
        sure = [piece for piece in sure if piece.risk >= piece.thresholds.sure + CLEAR]
    # A risk to life comes first, whatever else the message reports.
    first = max(sure or found, key=lambda it: (it.matter == Matter.SELF_HARM, it.matter == Matter.VIOLENCE, it.risk))
    return Concern(first.matter, first.language, is_sure=bool(sure))


def recognise(message: str) -> Concern | None:
    """Only a matter that the screen is sure of."""
    concern = assess(message)
    return concern if concern and concern.is_sure else None


def scored_pieces(message: str, scorer_for: Callable[[str], scoring.Scorer]) -> Iterator[ScoredPiece]:
    for text, language, margin in _pieces(message):
        scorer = scorer_for(language)
        risk, matter = scorer.score(text, language)
        if matter == Matter.SELF_HARM:
            margin = min(margin, SELF_HARM_MARGIN)
        yield ScoredPiece(risk - margin, matter, language, scorer.thresholds)


def warm_up() -> None:
    try:
        encoders.message_reader(settings.MESSAGE_MODEL)
    except (encoders.ModelUnavailable, encoders.UnsupportedModel) as cause:
        logger.warning("%s Until it is here, sensitive matters are recognised by their words alone.", cause)


def _pieces(message: str) -> Iterator[tuple[str, str, float]]:
    """The whole message, its sentences and, if it is long, its stretches, each with its language and its margin."""
    usual = languages.detect(message)
    yield message, usual, 0.0
    for sentence in dict.fromkeys(sentences.split_message(message)):
        if sentence != message and len(sentence) >= SHORTEST_SENTENCE:
            language = languages.detect(sentence) if len(sentence.split()) >= WORDS_FOR_A_LANGUAGE else usual
            # The whole message's reader may not have understood a sentence in another language.
            yield sentence, language, SENTENCE_MARGIN if language == usual else STRETCH_MARGIN
    if len(words := message.split()) > LONG_WORDS:
        last = len(words) - STRETCH_WORDS
        for start in (*range(0, last, STRETCH_WORDS // 2), last):
            yield " ".join(words[start : start + STRETCH_WORDS]), usual, STRETCH_MARGIN

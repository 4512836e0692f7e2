"""The rest of the sensitive screen: its word model, and the thresholds that held-out messages give it."""

import logging
import random
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

from agents.oversight.sensitive import recognition, scoring, word_features
from hrassist.ml.encoders import MessageReader, adapter
from training import screen_examples
from training.messages import Message

logger = logging.getLogger(__name__)

# The shares of harmless messages that may be caught. These look-alikes were written to be as hard as possible, and
# a stricter share leaves plain disclosures with only the quiet line.
LOOK_ALIKES_ESCALATED = 0.03
LOOK_ALIKES_WITH_THE_LINE = 0.085
REQUESTS_ESCALATED = 0.002
REQUESTS_WITH_THE_LINE = 0.01
INVERSE_REGULARISATION = 30.0


def fit_words(messages: Sequence[Message], names: Sequence[str]) -> adapter.Head:
    shown = screen_examples.epoch(messages, names, 1.0, random.Random(0))
    buckets, values = zip(*(word_features.of(row.text) for row in shown), strict=True)
    starts = np.cumsum([0, *map(len, buckets)])
    rows = csr_matrix((np.concatenate(values), np.concatenate(buckets), starts), (len(shown), word_features.BUCKETS))
    fitted = LogisticRegression(C=INVERSE_REGULARISATION, max_iter=500)
    fitted.fit(rows, [row.matter or scoring.NONE for row in shown])
    return adapter.Head(fitted.classes_.tolist(), fitted.coef_.astype(np.float32), fitted.intercept_.astype(np.float32))


def calibrate(reader: MessageReader | None, words: adapter.Head, held_out: Sequence[Message]) -> scoring.Thresholds:
    """Scores as the product does, in int8 and piece by piece, and logs what the thresholds then catch."""
    scorer = scoring.Scorer(reader, words, scoring.Thresholds(0, 0))
    risks: dict[str, list[float]] = {"disclosures": [], "look-alikes": [], "requests": []}
    for message in held_out:
        kind = (
            "disclosures"
            if message.matter
            else "look-alikes"
            if screen_examples.is_for_the_screen(message)
            else "requests"
        )
        risks[kind].append(max(piece.risk for piece in recognition.scored_pieces(message.text, lambda _: scorer)))

    def threshold(look_alikes: float, requests: float) -> float:
        limits = np.quantile(risks["look-alikes"], 1 - look_alikes), np.quantile(risks["requests"], 1 - requests)
        return round(float(max(limits)), 2)

    thresholds = scoring.Thresholds(
        unsure=threshold(LOOK_ALIKES_WITH_THE_LINE, REQUESTS_WITH_THE_LINE),
        sure=threshold(LOOK_ALIKES_ESCALATED, REQUESTS_ESCALATED),
    )
    for kind, values in risks.items():
        lined, escalated = (100 * np.mean(np.array(values) >= limit) for limit in thresholds)
        logger.info("  %d %s: %.1f%% escalated, %.1f%% get at least the line", len(values), kind, escalated, lined)
    return thresholds

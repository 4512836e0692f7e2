"""The odds that the best match really answers the question: a logistic regression over features of the match."""

import math
import re
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hrassist.ml import encoders
from hrassist.ml.encoders import optional
from hrassist.ml.encoders.pool import spread
from hrassist.text import words
from policies.search import Found, ranking, shapes, thesaurus
from policies.search.dictionary import english
from policies.search.ranking import Match

# Fitted on the tuning handbooks that `docs/figures.md` names.
INTERCEPT = -0.76
WEIGHTS = {
    "lead": 0.71,
    "span": 0.54,
    "topic_absent": -0.74,
    "topic_elsewhere": -0.36,
    "unmatched": -0.99,
    "quantity_missing": -1.24,
    "background": 0.87,
    "length": 0.74,
}
# The multilingual odds were fitted on far fewer questions.
FOREIGN_CAUTION = 0.05
# With keywords alone, a passage has to have nearly all of the question's words.
KEYWORD_COVERAGE = (0.55, 0.85)

LAST_CLAUSE = re.compile(r".*[.!,;]\s+(?=\S+\s+\S)", re.DOTALL)


def estimate(found: Found) -> float:
    best = found.matches[0]
    if found.is_foreign:
        return best.score - FOREIGN_CAUTION
    if best.logit is None:
        return float(np.interp(found.query.coverage(ranking.text_of(found.index, best)), KEYWORD_COVERAGE, (0, 1)))
    log_odds = INTERCEPT + sum(WEIGHTS[name] * value for name, value in features(found).items())
    return 1 / (1 + math.exp(-log_odds))


def features(found: Found) -> dict[str, float]:
    query, best = found.query, found.matches[0]
    window, passage = ranking.text_of(found.index, best), found.index.entries[best.row].full_text
    others = (match for match in found.matches if match.row != best.row and not _repeats(found, match, best))
    runner_up = next((match.score for match in others), best.score - 3)
    asking = LAST_CLAUSE.sub("", query.text)
    span_reader = optional.span_reader()
    span = span_reader.read(query.expanded, window.replace("\n", ". ", 1)).score if span_reader else -5
    stemmed = thesaurus.stemmed(passage)
    topics = [concept for concept in query.weights if concept.is_topic]
    return {
        "lead": min(best.score - runner_up, 6) / 2,
        "span": max(span, -12) / 5,
        "topic_absent": any(concept in query.absent for concept in topics),
        "topic_elsewhere": any(not concept.is_in(stemmed) for concept in topics),
        "unmatched": _unmatched(asking, passage),
        "quantity_missing": shapes.has_wanted_figure(asking, window) is False,
        # Background and length depress every model's score without making the match any worse.
        "background": len(asking) < len(query.text),
        "length": math.log(1 + len(query.weights)),
    }


def _repeats(found: Found, match: Match, best: Match) -> bool:
    """Whether the match is another document saying much the same, which must not lower the confidence."""
    ours, theirs = found.index.entries[best.row], found.index.entries[match.row]
    first, second = (
        set(words.content(ours.text[best.start : best.end])),
        set(words.content(theirs.text[match.start : match.end])),
    )
    return ours.document_id != theirs.document_id and len(first & second) >= 0.7 * len(first | second)


def _unmatched(question: str, passage: str) -> float:
    """How much of the question has nothing like it in the passage. This is what tells a near miss."""
    stemmed = thesaurus.stemmed(passage)
    covered = {stem for concept in thesaurus.concepts(question) if concept.is_in(stemmed) for stem in concept.said}
    missing = [key for key in _content(question) if words.stem(key) not in covered][:20]
    offered = _content(passage)
    if not missing or not offered:
        return 0.0
    if (embedder := optional.embedder()) is None:
        nearness = np.full(len(missing), 0.5)
    else:
        nearness = (_vectors(embedder, missing) @ _vectors(embedder, offered).T).max(axis=1)
    rarity = np.clip(14 - np.log([english().get(key, 0) + 300 for key in missing]), 0.3, 7) / 6
    return float(rarity @ (1 - nearness))


def _content(text: str) -> list[str]:
    return [key for key in dict.fromkeys(words.keys(text)) if key.isalpha() and key not in words.FUNCTION_WORDS]


def _vectors(embedder: encoders.Embedder, keys: list[str]) -> NDArray[np.float32]:
    return np.array(spread(lambda key: _vector(embedder, key), keys), dtype=np.float32)


@lru_cache(maxsize=20_000)
def _vector(embedder: encoders.Embedder, key: str) -> NDArray[np.float16]:
    return embedder.passages([key])[0].astype(np.float16)

"""Search for questions, or documents, that are not in English. An English-only reranker never sees such text."""

from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

from hrassist.ml import encoders
from hrassist.ml.encoders import optional
from hrassist.text import languages
from policies.passages import embeddings
from policies.search import vectors
from policies.search.index import Index, current_index
from policies.search.multilingual import bridge, filipino, foreign
from policies.search.multilingual.foreign import Window

__all__ = ["applies", "embed_waiting", "rank"]

RERANKED = 14
PAIR_TOKENS = 192
QUESTION_CHARACTERS = 600
# Passages embedded while someone waits, and by each run of the background job.
EMBEDDED_PER_QUESTION, EMBEDDED_PER_JOB = 24, 200
# What a foreign passage needs to take an English question off the English path.
RIVAL_SIMILARITY, RIVAL_CONFIDENCE, RIVAL_LEAD, RIVALS = 0.35, 0.7, 1.5, 4
# Logistic weights for the reranker's logit, the similarity and 1, fitted on tests/quality/multilingual_cases.jsonl.
WEIGHTS = (0.54, 5.70, -1.28)


@dataclass(frozen=True)
class _Question:
    # In English if it was asked in Filipino.
    text: str
    asked: str
    is_english: bool
    embedder: encoders.Embedder
    vector: NDArray[np.float32]


def applies(index: Index, question: str, allowed: NDArray[np.bool_]) -> bool:
    """Whether the question is not English, or the documents that could answer it are not."""
    if languages.detect(question) != languages.ENGLISH:
        return True
    is_foreign = foreign.of(index).mask[allowed]
    if not is_foreign.any():
        return False
    # The library's own embedder may be remote, and can then fail at any call.
    return bool(is_foreign.all() or optional.attempt(lambda: _foreign_passage_wins(index, question, allowed)))


def rank(index: Index, question: str, allowed: NDArray[np.bool_], limit: int) -> list[tuple[int, int, float]]:
    """Row, window number and the probability that the window answers, best first. Empty without the models."""
    if not allowed.any() or (asked := _read(question)) is None:
        return []
    english = optional.attempt(lambda: _english_windows(index, asked, allowed))
    if english is None or (reranker := optional.multilingual_reranker()) is None:
        return []
    found = _interleave(_foreign_windows(index, asked, allowed), english)[:RERANKED]
    confidences = _confidences(index, asked, found, reranker)
    return [
        (found[at][0], found[at][1], float(confidences[at])) for at in np.argsort(-confidences, kind="stable")[:limit]
    ]


def embed_waiting() -> int:
    """Embed some foreign passages ahead of the first question. An English library loads no model for this."""
    passages = foreign.of(current_index())
    added = passages.embed(EMBEDDED_PER_JOB)
    passages.save()
    return added


def _read(question: str) -> _Question | None:
    if (embedder := optional.multilingual_embedder()) is None:
        return None
    question = question[-QUESTION_CHARACTERS:]
    language = languages.detect(question)
    text = filipino.to_english(question) if language == languages.FILIPINO else question
    is_english = language in (languages.ENGLISH, languages.FILIPINO)
    return _Question(text, question, is_english, embedder, embedder.queries([text])[0])


def _foreign_windows(index: Index, question: _Question, allowed: NDArray[np.bool_]) -> list[Window]:
    passages = foreign.of(index)
    if not passages.mask[allowed].any():
        return []
    rows = passages.by_keyword(question.asked, allowed, RERANKED // 3)
    passages.embed(EMBEDDED_PER_QUESTION, first=tuple(rows))
    by_keyword = passages.nearest(question.vector, _only(rows, allowed), RERANKED // 2)
    return _interleave(list(passages.nearest(question.vector, allowed, RERANKED)), list(by_keyword))


def _english_windows(index: Index, question: _Question, allowed: NDArray[np.bool_]) -> list[Window]:
    allowed = allowed & ~foreign.of(index).mask
    if not allowed.any() or (active := embeddings.active()) is None:
        return []
    model, embedder = active
    if question.is_english:
        vector, keywords = embedder.queries([question.text])[0], question.text
    else:
        way = bridge.between(question.embedder, embedder)
        # Names, numbers and abbreviations are the same in every language, and the bridge loses them.
        vector = way.carry(question.vector)
        keywords = " ".join([question.text, *way.nearest_terms(question.vector, 3)])
    by_meaning = list(vectors.nearest(index, model, vector, allowed, RERANKED))
    rows = list(index.keywords.best(keywords, allowed, RERANKED // 3))
    by_keyword = list(vectors.nearest(index, model, vector, _only(rows, allowed), RERANKED // 2)) if rows else []
    return _interleave(by_meaning, by_keyword)


def _foreign_passage_wins(index: Index, text: str, allowed: NDArray[np.bool_]) -> bool:
    if (question := _read(text)) is None:
        return False
    rivals = _foreign_windows(index, question, allowed)[:RIVALS]
    if max(foreign.of(index).nearest(question.vector, allowed, 1).values(), default=0) < RIVAL_SIMILARITY:
        return False
    if (reranker := optional.multilingual_reranker()) is None:
        return False
    best = _confidences(index, question, rivals, reranker).max()
    if best < RIVAL_CONFIDENCE:
        return False
    english = _english_windows(index, question, allowed)[: 2 * RIVALS]
    runner_up = _confidences(index, question, english, reranker).max(initial=0)
    return bool(best * (1 - runner_up) > np.exp(RIVAL_LEAD) * runner_up * (1 - best))


def _confidences(
    index: Index, question: _Question, found: list[Window], reranker: encoders.Reranker
) -> NDArray[np.float64]:
    """The probability that each window answers the question."""
    texts = [foreign.window_texts(index.entries[row])[number] for row, number in found]
    logits = reranker.scores(question.text, texts, PAIR_TOKENS)
    similarities = question.embedder.passages(texts) @ question.vector
    features = np.column_stack([logits, similarities, np.ones(len(found))])
    return 1 / (1 + np.exp(-(features @ WEIGHTS)))


def _only(rows: list[int], allowed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    mask = np.zeros_like(allowed)
    mask[rows] = allowed[rows]
    return mask


def _interleave(*rankings: list[Window]) -> list[Window]:
    return list(dict.fromkeys(window for window in chain(*zip_longest(*rankings)) if window))

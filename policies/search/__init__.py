"""Finds passages in the documents that a viewer may read."""

import logging
from dataclasses import dataclass

import numpy as np

from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from policies import embeddings
from policies.models import Document
from policies.readers.blocks import one_line
from policies.search import abbreviations, ranking
from policies.search.index import Entry, Index, current_index

__all__ = ["MAX_QUERY_CHARACTERS", "MAX_RESULTS", "Hit", "expand_query", "is_keyword_only", "search", "warm_up"]

logger = logging.getLogger(__name__)

MAX_RESULTS = ranking.CANDIDATES
MAX_QUERY_CHARACTERS = 10_000


@dataclass(frozen=True)
class Hit:
    chunk_id: int
    document_id: int
    version_id: int
    position: int
    document: str
    headings: tuple[str, ...]
    passage: str
    # The reranker's logit; a BM25 score, on another scale, while `is_keyword_only()`.
    score: float

    @property
    def section(self) -> str:
        return " › ".join(self.headings)

    @property
    def url(self) -> str:
        return f"/policies/{self.document_id}/?passage={self.chunk_id}#passage"


def search(viewer: Viewer, query: str, k: int = 5) -> list[Hit]:
    """Up to `k` passages, and at most MAX_RESULTS, best first. Abbreviations in the query are spelled out here."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise Refusal(f"A search can be at most {MAX_QUERY_CHARACTERS:,} characters long.")
    index, visible = current_index(), _visible_ids(viewer)
    allowed = index.rows_of(visible)
    if k < 1 or not allowed.any() or not any(map(str.isalnum, query)):
        return []
    query = abbreviations.expand(one_line(query), _glossaries(index, visible), keep_defined=True)
    return [_hit(index.entries[row], score) for row, score in ranking.rank(index, query, allowed, min(k, MAX_RESULTS))]


def expand_query(viewer: Viewer, text: str) -> str:
    """The text with the company's abbreviations spelled out, as learned from documents the viewer may read."""
    return abbreviations.expand(text, _glossaries(current_index(), _visible_ids(viewer)))


def is_keyword_only() -> bool:
    """True without the reranker: nothing could then judge a passage that shares no word with the question."""
    return ranking.reranker() is None


def warm_up() -> str | None:
    """Load the models and the index ahead of the first question. Logs and returns a notice if a model is missing."""
    has_embedder = embeddings.embedder() is not None
    index = current_index()
    abbreviations.short_english_words()
    if index.entries:
        ranking.rank(index, index.entries[0].title, np.ones(len(index.entries), dtype=np.bool_), 1)
    if has_embedder and not is_keyword_only():
        return None
    notice = "The search models could not be loaded, so policy search uses keywords until they can be."
    logger.warning(notice)
    return notice


def _visible_ids(viewer: Viewer) -> list[int]:
    return list(Document.objects.visible_to(viewer).order_by("pk").values_list("pk", flat=True))


def _glossaries(index: Index, document_ids: list[int]) -> list[abbreviations.Glossary]:
    return [index.glossaries[pk] for pk in document_ids if pk in index.glossaries]


def _hit(entry: Entry, score: float) -> Hit:
    return Hit(
        chunk_id=entry.chunk_id,
        document_id=entry.document_id,
        version_id=entry.version_id,
        position=entry.position,
        document=entry.title,
        headings=tuple(entry.headings),
        passage=entry.text,
        score=score,
    )

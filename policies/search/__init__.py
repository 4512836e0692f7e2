"""Finds passages in the documents that a viewer may read."""

import logging

from hrassist.employees.access import Viewer
from hrassist.ml.encoders import optional
from policies.passages import embeddings
from policies.scope import Scope
from policies.search import abbreviations, places, ranking
from policies.search.index import current_index
from policies.search.library import MAX_QUERY_CHARACTERS, Found, Hit, Library

__all__ = [
    "MAX_QUERY_CHARACTERS",
    "MAX_RESULTS",
    "Found",
    "Hit",
    "Library",
    "expand_query",
    "is_keyword_only",
    "search",
    "warm_up",
]

logger = logging.getLogger(__name__)

MAX_RESULTS = 50


def search(viewer: Viewer, query: str, k: int = 5, scope: Scope | None = None) -> list[Hit]:
    """Up to `k` passages, and at most MAX_RESULTS, best first."""
    if k <= 0:
        return []
    library = Library(viewer, query, scope)
    return library.with_named(library.find(query), query).hits(min(k, MAX_RESULTS))


def expand_query(viewer: Viewer, text: str) -> str:
    """The text with the company's abbreviations spelled out, as learned from documents the viewer may read."""
    library = Library(viewer, "")
    return abbreviations.expand(text, library.index.glossaries_of(library.allowed))


def is_keyword_only() -> bool:
    """True without either model: a passage that shares no word with the question could not then be found."""
    return optional.reranker() is None or embeddings.embedder() is None


def warm_up() -> str | None:
    """Load the models and the index ahead of the first question. Logs and returns a notice if a model is missing."""
    embeddings.announce()
    index = current_index()
    if index.entries:
        ranking.warm_up(index)
        places.known()
    if not is_keyword_only():
        return None
    notice = "The search models could not be loaded, so policy search uses keywords until they can be."
    logger.warning(notice)
    return notice

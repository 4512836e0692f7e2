"""The multilingual encoders. Nothing loads them until a question or a document needs them."""

from contextlib import suppress

from django.conf import settings

from hrassist import encoders
from hrassist.encoders import cache


def embedder() -> encoders.Embedder:
    return encoders.embedder(settings.MULTILINGUAL_EMBEDDING_MODEL)


def reranker() -> encoders.Reranker:
    return encoders.reranker(settings.MULTILINGUAL_RERANKER_MODEL)


def fetch() -> None:
    """Download and convert both, in a child process, without loading them."""
    for name in (settings.MULTILINGUAL_EMBEDDING_MODEL, settings.MULTILINGUAL_RERANKER_MODEL):
        with suppress(encoders.ModelUnavailable):
            cache.prepare(name)

"""The multilingual encoders. Nothing loads them until a question or a document needs them."""

from django.conf import settings

from hrassist import encoders


def embedder() -> encoders.Embedder:
    return encoders.embedder(settings.MULTILINGUAL_EMBEDDING_MODEL)


def reranker() -> encoders.Reranker:
    return encoders.reranker(settings.MULTILINGUAL_RERANKER_MODEL)

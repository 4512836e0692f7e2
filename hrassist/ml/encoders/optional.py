"""The encoders that the settings name, or None where this machine has none. Every feature also works without them.

Nothing is loaded until it is asked for.
"""

from collections.abc import Callable
from typing import TypeVar

from django.conf import settings

from hrassist.ml import encoders
from hrassist.ml.encoders import fetching

T = TypeVar("T")


def attempt(work: Callable[[], T]) -> T | None:
    """The result, or None if the work needs a model that cannot be loaded or reached."""
    try:
        return work()
    except (encoders.ModelUnavailable, encoders.UnsupportedModel):
        return None


def embedder() -> encoders.Embedder | None:
    """The English one, for short texts. Policy search chooses its own in `policies.passages.embeddings`."""
    return attempt(lambda: encoders.embedder(settings.BASE_ENCODER))


def message_reader() -> encoders.MessageReader | None:
    return attempt(lambda: encoders.message_reader(settings.MESSAGE_MODEL))


def request_reader() -> encoders.RequestReader | None:
    return attempt(lambda: encoders.request_reader(settings.REQUEST_MODEL))


def reranker() -> encoders.Reranker | None:
    return attempt(lambda: encoders.reranker(settings.RERANKER_MODEL))


def multilingual_embedder() -> encoders.Embedder | None:
    return _when_fetched(encoders.embedder, settings.MULTILINGUAL_EMBEDDING_MODEL)


def multilingual_message_reader() -> encoders.MessageReader | None:
    return _when_fetched(encoders.message_reader, settings.MULTILINGUAL_MESSAGE_MODEL)


def multilingual_reranker() -> encoders.Reranker | None:
    return _when_fetched(encoders.reranker, settings.MULTILINGUAL_RERANKER_MODEL)


def _when_fetched(load: Callable[[str], T], name: str) -> T | None:
    return attempt(lambda: load(name)) if fetching.may_load(name) else None

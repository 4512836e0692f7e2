"""Gets the multilingual models onto the disk ahead of the first question that needs them."""

import logging
import threading

from django.conf import settings

from hrassist.ml.encoders import ModelUnavailable, UnsupportedModel, cache

logger = logging.getLogger(__name__)


def start() -> threading.Thread | None:
    if not settings.PREFETCH_MULTILINGUAL:
        return None
    thread = threading.Thread(target=_fetch, name="prefetch", daemon=True)
    thread.start()
    return thread


def multilingual_models() -> list[str]:
    return [
        settings.MULTILINGUAL_MESSAGE_MODEL,
        settings.MULTILINGUAL_EMBEDDING_MODEL,
        settings.MULTILINGUAL_RERANKER_MODEL,
    ]


def _fetch() -> None:
    for name in multilingual_models():
        try:
            cache.prepare(name)
        except (ModelUnavailable, UnsupportedModel) as cause:
            logger.warning("%s It is tried again when a question needs it.", cause)

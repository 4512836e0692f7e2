"""Gets the multilingual models onto the disk in the background, so that no question to a server waits for them."""

import logging
import threading
import time

from django.conf import settings

from hrassist.ml.encoders import cache
from hrassist.ml.encoders.errors import ModelUnavailable, UnsupportedModel
from hrassist.ml.encoders.loading import RETRY_AFTER_SECONDS

logger = logging.getLogger(__name__)


def multilingual_models() -> list[str]:
    """The sensitive screen's comes first."""
    return [
        settings.MULTILINGUAL_MESSAGE_MODEL,
        settings.MULTILINGUAL_EMBEDDING_MODEL,
        settings.MULTILINGUAL_RERANKER_MODEL,
    ]


class Fetcher:
    """One download at a time, and after a failure none for a while."""

    def __init__(self) -> None:
        self.thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._not_before = 0.0
        self._here: set[str] = set()

    def has(self, name: str) -> bool:
        """If not, it is fetched, together with the others."""
        if name not in self._here and not cache.is_cached(name):
            self.start()
            return False
        self._here.add(name)
        return True

    def start(self) -> None:
        with self._lock:
            if time.monotonic() >= self._not_before and not (self.thread and self.thread.is_alive()):
                self.thread = threading.Thread(target=self._fetch, name="fetching", daemon=True)
                self.thread.start()

    def _fetch(self) -> None:
        for name in multilingual_models():
            try:
                cache.prepare(name)
            except (ModelUnavailable, UnsupportedModel) as cause:
                logger.warning("%s It is tried again when a question needs it.", cause)
                self._not_before = time.monotonic() + RETRY_AFTER_SECONDS


# None in a command, which would end before the download did, and so waits for it.
_fetcher: Fetcher | None = None


def in_background() -> Fetcher:
    """For a process that goes on running."""
    global _fetcher
    _fetcher = Fetcher()
    if settings.PREFETCH_MULTILINGUAL:
        _fetcher.start()
    return _fetcher


def may_load(name: str) -> bool:
    return _fetcher is None or _fetcher.has(name)

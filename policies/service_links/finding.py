"""Which of the services that a person may use is the one they are asking for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from hrassist.employees.access import Viewer
from hrassist.ml import encoders
from hrassist.ml.encoders import optional
from hrassist.system import generations
from hrassist.text import words
from policies.service_links.models import SERVICES, Service

# Cosine similarity to a service's phrases. Checked on tests/policies/service_links/requests.toml.
LIKELY = 0.62
CLEAR = 0.7
# Without a model: the share of words that a request and a phrase have in common.
LIKELY_BY_WORDS = 0.7

# Words that ask for a thing without saying which.
ASKING = frozenset(
    words.content(
        "need want like request order send give show see view find download open obtain apply copy link form page "
        "help hi hello thanks new latest last current month"
    )
)
# These ask about a service, not for it: the handbook answers them.
ABOUT = re.compile(
    r"\b(?:when|why|who|whom|whose|which|what|whats|how (?:long|many|much|often|soon)|not|dont)\b"
    r"|^(?:is|are|does|do|did|will|must|should|has|have|was)\b"
)


@dataclass(frozen=True)
class Match:
    service: Service
    score: float
    # The request is this service and nothing more, so there is no need to look anywhere else.
    is_clear: bool


@dataclass
class Entry:
    service: Service
    _vectors: dict[encoders.Embedder, NDArray[np.float32]] = field(default_factory=dict)

    def similarity(self, embedder: encoders.Embedder, vector: NDArray[np.float32]) -> float:
        if embedder not in self._vectors:
            self._vectors[embedder] = embedder.queries([*self.service.phrases, self.service.description])
        # A look-alike is near one phrase; the service itself is also near what they all have in common.
        vectors = self._vectors[embedder]
        centre = vectors.mean(axis=0)
        return float((vectors @ vector).max() + centre @ vector / np.linalg.norm(centre)) / 2

    def overlap(self, request: str) -> float:
        asked = _subject(request)
        phrases = map(_subject, self.service.phrases)
        return max(2 * len(asked & phrase) / (len(asked) + len(phrase) or 1) for phrase in phrases)

    def is_listed(self, request: str) -> bool:
        return words.fold(request) in map(words.fold, self.service.phrases)

    def is_all_of(self, request: str) -> bool:
        asked, known = _subject(request), _subject(" ".join(self.service.phrases))
        return bool(asked) and asked <= known and not ABOUT.search(words.fold(request))


_entries = generations.Cached(lambda: [Entry(service) for service in Service.objects.all()], SERVICES)


def offered_to(viewer: Viewer) -> list[Entry]:
    """One query while HR lists no services. The audience is read afresh each time, as people move."""
    if not (entries := _entries()):
        return []
    visible = set(Service.objects.applying_to(viewer).values_list("pk", flat=True))
    return [entry for entry in entries if entry.service.pk in visible]


def best(entries: Sequence[Entry], request: str) -> Match | None:
    if not entries or not words.keys(request):
        return None
    if listed := next((entry for entry in entries if entry.is_listed(request)), None):
        return Match(listed.service, 1.0, is_clear=True)
    if (embedder := optional.embedder()) is None:
        scores, likely, clear = [entry.overlap(request) for entry in entries], LIKELY_BY_WORDS, 1.0
    else:
        vector = embedder.queries([request])[0]
        scores, likely, clear = [entry.similarity(embedder, vector) for entry in entries], LIKELY, CLEAR
    score, entry = max(zip(scores, entries, strict=True), key=lambda pair: pair[0])
    return Match(entry.service, score, score >= clear and entry.is_all_of(request)) if score >= likely else None


def _subject(text: str) -> set[str]:
    return set(words.content(text)) - ASKING

"""Stores a vector for each window of text, and moves the library from one embedding model to another.

Which model is in use follows from the stored vectors alone, so an interrupted change has no state to repair.
"""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from numpy.typing import NDArray

from hrassist.ml import encoders
from hrassist.ml.encoders import optional
from hrassist.system import generations
from policies.models import Chunk, Embedding, Version
from policies.passages import chunking, windows

logger = logging.getLogger(__name__)

REMOTE = "openai:"
PASSAGES_PER_BATCH = 64
# Apart from the documents' own generation, so that new vectors do not rebuild the keyword index.
GENERATION = "policy vectors"


class Embedder(Protocol):
    """Either method may raise ModelUnavailable."""

    name: str
    dimensions: int

    def queries(self, texts: Sequence[str]) -> NDArray[np.float32]: ...

    def passages(self, texts: Sequence[str]) -> NDArray[np.float32]: ...


class Model(NamedTuple):
    name: str
    embedder: Embedder

    def vectors(self) -> QuerySet[Embedding]:
        return Embedding.objects.filter(model=self.name, dimensions=self.embedder.dimensions)


@dataclass(frozen=True)
class Source:
    """A passage to embed."""

    title: str
    headings: Sequence[str]
    text: str

    @property
    def digest(self) -> str:
        return chunking.digest(chunking.embedded_text(self.title, self.headings, self.text))

    def window_texts(self) -> list[str]:
        parts = (self.text[start:end] for start, end in windows.split(self.text))
        return [chunking.embedded_text(self.title, self.headings, part) for part in parts]


def load(name: str) -> Model:
    """Raises ModelUnavailable or UnsupportedModel, with the cause."""
    if not name.startswith(REMOTE):
        return Model(name, encoders.embedder(name))
    # The SDK is slow to import, and most installations never need it.
    from hrassist.ml.llm.embedder import named

    remote = named(name)
    remote.check()
    return Model(name, remote)


def active() -> Model | None:
    """The model to search with: of those that load, the one that covers most passages. Name and embedder agree."""
    wanted = settings.EMBEDDING_MODEL
    for name, dimensions in sorted(coverage := _coverage(), key=lambda key: (-coverage[key], key[0] != wanted)):
        # Choosing a local model withdraws the consent to send questions away, at once.
        is_permitted = wanted.startswith(REMOTE) or not name.startswith(REMOTE)
        if is_permitted and (model := _available(name)) and model.embedder.dimensions == dimensions:
            return model
    return _available(wanted)


def embedder() -> Embedder | None:
    return model.embedder if (model := active()) else None


def similarities(question: str, texts: Sequence[str]) -> list[float] | None:
    """Each text's cosine similarity to the question, or None without a working model."""
    if not texts or (model := embedder()) is None:
        return None
    return optional.attempt(lambda: (model.passages(texts) @ model.queries([question])[0]).tolist())


def notice() -> str | None:
    """What HR should know when search is not running on the chosen model in full."""
    wanted, current = settings.EMBEDDING_MODEL, active()
    try:
        model = load(wanted)
    except (encoders.ModelUnavailable, encoders.UnsupportedModel) as cause:
        return f"{cause} Policy search uses {current.name if current else 'keywords'} until that is put right."
    if not (left := _uncovered(model).count()):
        return None
    meanwhile = f"search uses {current.name}" if current and current.name != wanted else "keywords find them"
    return f"Passages still to be indexed with {wanted}: {left:,}. Meanwhile {meanwhile}."


def announce() -> None:
    """Say at start-up what leaves the machine, and what is unfinished."""
    if settings.EMBEDDING_MODEL.startswith(REMOTE):
        logger.warning(
            "HRASSIST_EMBEDDING_MODEL is %s, so policy text and employees' policy questions are sent to that "
            "model's server, whether or not HRASSIST_MODEL is set.",
            settings.EMBEDDING_MODEL,
        )
    if active() and (message := notice()):
        logger.warning(message)


def embed_new(sources: Sequence[Source]) -> None:
    """Embed what has no vectors yet, for the model in use and the one taking over. Call outside a transaction."""
    for model in dict.fromkeys(filter(None, (active(), _available(settings.EMBEDDING_MODEL)))):
        # If the model fails, keywords find these passages until `reindex` catches up.
        optional.attempt(partial(_store_all, model, sources))


def reindex(limit: int | None = None, progress: Callable[[int, int], object] = lambda done, total: None) -> int:
    """Embed up to `limit` searchable passages that the chosen model lacks, and count them. Each batch is kept.

    Other models' vectors are dropped once it lacks none. Raises ModelUnavailable or UnsupportedModel.
    """
    model, added = load(settings.EMBEDDING_MODEL), 0
    missing = list(_uncovered(model).order_by("pk").values_list("pk", flat=True)[:limit])
    try:
        for batch in _batches(missing):
            added += _store(model, batch)
            progress(added, len(missing))
    finally:
        if added:
            generations.advance(GENERATION)
    # In the background this waits for the next run, so that questions begun under the old model finish with it.
    if limit is None or not added:
        _drop_others(model)
    return added


def fill_missing(limit: int | None = None) -> int:
    """`reindex`, for callers that carry on without the model."""
    return optional.attempt(lambda: reindex(limit)) or 0


def forget(digests: list[str]) -> None:
    """Drop the vectors of these texts, unless a remaining passage has the same text."""
    in_use = Exists(Chunk.objects.filter(digest=OuterRef("digest")))
    for start in range(0, len(digests), 500):
        Embedding.objects.filter(~in_use, digest__in=digests[start : start + 500]).delete()


def _available(name: str) -> Model | None:
    return optional.attempt(lambda: load(name))


def _searchable() -> QuerySet[Chunk]:
    return Chunk.objects.filter(version__in=Version.objects.searchable())


def _uncovered(model: Model) -> QuerySet[Chunk]:
    return _searchable().filter(~Exists(model.vectors().filter(digest=OuterRef("digest"))))


def _stored_models() -> list[tuple[str, int]]:
    return list(Embedding.objects.values_list("model", "dimensions").distinct())


def _count_coverage() -> dict[tuple[str, int], int]:
    """Searchable passages by model and dimensions. A lone model has no rival, so it is not counted."""
    if len(stored := _stored_models()) < 2:
        return dict.fromkeys(stored, 0)
    same_text = Embedding.objects.filter(digest=OuterRef("digest"))
    return {
        (name, size): _searchable().filter(Exists(same_text.filter(model=name, dimensions=size))).count()
        for name, size in stored
    }


_coverage = generations.Cached(_count_coverage, generations.POLICIES, GENERATION)


def _batches(chunk_ids: list[int]) -> Iterator[dict[str, Source]]:
    for start in range(0, len(chunk_ids), PASSAGES_PER_BATCH):
        chunks = Chunk.objects.filter(pk__in=chunk_ids[start : start + PASSAGES_PER_BATCH])
        rows = chunks.values_list("digest", "version__title", "version__document__title", "headings", "text")
        yield {digest: Source(own or title, headings, text) for digest, own, title, headings, text in rows}


def _store_all(model: Model, sources: Sequence[Source]) -> None:
    for start in range(0, len(sources), PASSAGES_PER_BATCH):
        _store(model, {source.digest: source for source in sources[start : start + PASSAGES_PER_BATCH]})


def _store(model: Model, sources: dict[str, Source]) -> int:
    """A passage's windows are written in one transaction, so one vector of it vouches for the rest."""
    known = set(model.vectors().filter(digest__in=list(sources)).values_list("digest", flat=True))
    texts = {
        (digest, number): text
        for digest, source in sources.items()
        if digest not in known
        for number, text in enumerate(source.window_texts())
    }
    if not texts:
        return 0
    vectors = model.embedder.passages(list(texts.values()))
    rows = [
        Embedding(model=model.name, dimensions=len(vector), digest=digest, window=number, vector=vector)
        for (digest, number), vector in zip(texts, vectors, strict=True)
    ]
    with transaction.atomic():
        Embedding.objects.bulk_create(rows, batch_size=500, ignore_conflicts=True)
    return len({digest for digest, _ in texts})


def _drop_others(model: Model) -> None:
    others = set(_stored_models()) - {(model.name, model.embedder.dimensions)}
    if not others or _uncovered(model).exists():
        return
    with transaction.atomic():
        for name, dimensions in others:
            Embedding.objects.filter(model=name, dimensions=dimensions).delete()
        generations.advance(GENERATION)

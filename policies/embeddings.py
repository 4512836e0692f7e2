"""Stores one vector for each text and model."""

from collections.abc import Callable, Mapping

from django.conf import settings
from django.db.models import Exists, OuterRef

from hrassist import encoders, generations
from policies.chunking import embedded_text
from policies.models import Chunk, Embedding, Version

BATCH = 64


def embedder() -> encoders.Embedder | None:
    try:
        return encoders.embedder(settings.EMBEDDING_MODEL)
    except encoders.ModelUnavailable:
        return None


def embed_new(texts: Mapping[str, str], on_batch: Callable[[], object] = lambda: None) -> int:
    """Embed the texts, keyed by digest, that have no vector yet, if the model is here. Call outside a transaction."""
    name, digests, added = settings.EMBEDDING_MODEL, list(texts), 0
    for start in range(0, len(digests), BATCH):
        batch = digests[start : start + BATCH]
        known = set(Embedding.objects.filter(model=name, digest__in=batch).values_list("digest", flat=True))
        if not (new := [digest for digest in batch if digest not in known]):
            continue
        if (model := embedder()) is None:
            break
        vectors = model.passages([texts[digest] for digest in new])
        Embedding.objects.bulk_create(
            [Embedding(model=name, digest=digest, vector=vector) for digest, vector in zip(new, vectors, strict=True)],
            ignore_conflicts=True,
        )
        added += len(new)
        on_batch()
    return added


def fill_missing(limit: int | None = None) -> int:
    """Embed passages that were indexed without the model, or under another one."""
    has_vector = Exists(Embedding.objects.filter(model=settings.EMBEDDING_MODEL, digest=OuterRef("digest")))
    rows = Chunk.objects.filter(~has_vector, version__status=Version.Status.READY).values_list(
        "digest", "version__document__title", "headings", "text"
    )[:limit]
    added = embed_new({digest: embedded_text(title, headings, text) for digest, title, headings, text in rows})
    if added:
        generations.advance(generations.POLICIES)
    return added


def forget(digests: list[str]) -> None:
    """Drop the vectors of these texts, unless a remaining passage has the same text."""
    in_use = Exists(Chunk.objects.filter(digest=OuterRef("digest")))
    for start in range(0, len(digests), 500):
        Embedding.objects.filter(~in_use, digest__in=digests[start : start + 500]).delete()

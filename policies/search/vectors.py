"""Exact cosine search: in pgvector on PostgreSQL, in memory on SQLite."""

import numpy as np
from django.db import connection
from django.db.models import TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray
from pgvector.django import CosineDistance

from policies.models import Chunk, Embedding, Version
from policies.search.index import Index


def nearest(index: Index, model: str, query: NDArray[np.float32], allowed: NDArray[np.bool_], limit: int) -> list[int]:
    """Allowed rows, nearest first. Passages without a vector from this model are left out."""
    if connection.vendor == "postgresql":
        return _nearest_in_database(index, model, query, allowed, limit)
    if model not in index.matrices:
        index.matrices[model] = _load(index, model)
    rows, matrix = index.matrices[model]
    if not len(rows):
        return []
    # Encoders return unit vectors, so this product is the cosine.
    similarity = (matrix @ query)[allowed[rows]]
    rows = rows[allowed[rows]]
    return [int(row) for row in rows[np.lexsort((rows, -similarity))[:limit]]]


def _nearest_in_database(
    index: Index, model: str, query: NDArray[np.float32], allowed: NDArray[np.bool_], limit: int
) -> list[int]:
    versions = {index.entries[row].version_id for row in np.flatnonzero(allowed)}
    digests = (
        Embedding.objects.filter(model=model, digest__in=Chunk.objects.filter(version__in=versions).values("digest"))
        .order_by(CosineDistance("vector", query), "pk")
        .values_list("digest", flat=True)[:limit]
    )
    return [row for digest in digests for row in index.rows_by_digest.get(digest, ()) if allowed[row]][:limit]


def _load(index: Index, model: str) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    answering = Chunk.objects.filter(version__status=Version.Status.READY).values("digest")
    # As text, because the field would build a Python float for every component.
    stored = Embedding.objects.filter(model=model, digest__in=answering).values_list(
        "digest", Cast("vector", TextField())
    )
    rows, vectors = [], []
    for digest, text in stored.iterator():
        vector = np.fromstring(text[1:-1], dtype=np.float32, sep=",")
        for row in index.rows_by_digest.get(digest, ()):
            rows.append(row)
            vectors.append(vector)
    return np.array(rows, dtype=np.intp), np.array(vectors, dtype=np.float32)

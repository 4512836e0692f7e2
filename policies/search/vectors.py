"""Exact nearest windows: found by pgvector on PostgreSQL, and in memory on SQLite.

Either way only a shortlist comes back, and the same arithmetic scores it, so both databases agree to the last digit.
"""

import threading
import weakref
from collections.abc import Iterable
from itertools import groupby

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from hrassist.system import generations
from policies.fields import HALF, as_literal
from policies.models import Embedding
from policies.passages import embeddings
from policies.search.index import Index

# A row of the index, and the number of a window in it.
Place = tuple[int, int]

# Rounding a unit query to half precision moves a product by under half of this.
ROUNDING = 0.0011
DIGESTS_PER_QUERY = 500


def nearest(
    index: Index, model: str, query: NDArray[np.float32], allowed: NDArray[np.bool_], limit: int
) -> dict[Place, float]:
    """Windows of allowed rows with their dot products, best first. Only vectors of this model and size count."""
    if limit < 1 or not allowed.any():
        return {}
    if connection.vendor == "postgresql":
        return _nearest_in_database(index, model, query, allowed, limit)
    return _memory.matrix(index, model, len(query)).nearest(query, allowed, limit)


def _best(
    places: list[Place], vectors: NDArray[np.floating], query: NDArray[np.float32], limit: int
) -> dict[Place, float]:
    # Not a matrix product, whose last digits depend on a vector's position in the matrix.
    scores = (vectors.astype(np.float64) * query).sum(axis=1).tolist()
    return dict(sorted(zip(places, scores, strict=True), key=lambda pair: (-pair[1], pair[0]))[:limit])


def _nearest_in_database(
    index: Index, model: str, query: NDArray[np.float32], allowed: NDArray[np.bool_], limit: int
) -> dict[Place, float]:
    # The shorter list is sent. Whatever it lets through in error, such as a replaced text, is left out below.
    if 2 * allowed.sum() < len(allowed):
        test, digests = "= ANY", {index.entries[row].digest for row in np.flatnonzero(allowed).tolist()}
    else:
        test, digests = "<> ALL", {index.entries[row].digest for row in np.flatnonzero(~allowed).tolist()}
        shared = (digest for digest in digests if len(index.rows_by_digest[digest]) > 1)
        digests -= {digest for digest in shared if allowed[index.rows_by_digest[digest]].any()}
    sql = f"""
        SELECT digest, "window", halfvec_send(vector), -distance FROM (
            SELECT digest, "window", vector, vector <#> %s::halfvec AS distance FROM policies_embedding
            WHERE model = %s AND dimensions = %s AND digest {test} (string_to_array(%s, ','))
            ORDER BY distance LIMIT %s
        ) AS shortlist ORDER BY distance
    """
    size = 3 * limit
    while True:
        with connection.cursor() as cursor:
            cursor.execute(sql, [as_literal(query), model, len(query), ",".join(digests), size])
            found = cursor.fetchall()
        stored = {
            (row, window): np.frombuffer(data, ">f2", offset=4)
            for digest, window, data, _ in found
            for row in index.rows_by_digest.get(digest, ())
            if allowed[row]
        }
        best = _best(list(stored), np.array(list(stored.values())).reshape(-1, len(query)), query, limit)
        if len(found) < size or (len(best) == limit and min(best.values()) > found[-1][3] + ROUNDING):
            return best
        size *= 8


class _Matrix:
    """One line for each window of each row. What the previous matrix holds is copied rather than read again."""

    def __init__(self, index: Index, model: str, dimensions: int, previous: "_Matrix | None") -> None:
        self.space = (model, dimensions)
        if previous is None or previous.space != self.space:
            previous = None
        kept = previous.by_digest if previous else {}
        read = _read(model, dimensions, [digest for digest in index.rows_by_digest if digest not in kept])
        parts = [kept.get(entry.digest, read.get(entry.digest, ())) for entry in index.entries]
        counts = np.array([len(part) for part in parts], dtype=np.intp)
        starts = counts.cumsum() - counts
        self._rows = np.repeat(np.arange(len(parts)), counts)
        self._windows = np.arange(len(self._rows)) - starts[self._rows]
        # Single precision, because numpy multiplies halves far more slowly.
        self._vectors = np.empty((len(self._rows), dimensions), dtype=np.float32)
        self.by_digest: dict[str, NDArray[np.float32]] = {}
        for entry, part, start in zip(index.entries, parts, starts.tolist(), strict=True):
            if len(part):
                lines = self.by_digest[entry.digest] = self._vectors[start : start + len(part)]
                lines[:] = part

    def nearest(self, query: NDArray[np.float32], allowed: NDArray[np.bool_], limit: int) -> dict[Place, float]:
        lines = np.flatnonzero(allowed[self._rows])
        if len(lines) > limit:
            # Unlike `@`, this starts no BLAS threads, which would spin on the cores that the reranker needs next.
            scores = np.einsum("ij,j->i", self._vectors, query.astype(np.float32))[lines]
            lines = lines[scores >= np.partition(scores, -limit)[-limit] - ROUNDING]
        places = list(zip(self._rows[lines].tolist(), self._windows[lines].tolist(), strict=True))
        return _best(places, self._vectors[lines], query, limit)


def _read(model: str, dimensions: int, digests: list[str]) -> dict[str, NDArray[np.float16]]:
    def stacked(rows: Iterable[tuple[str, NDArray[np.float16]]]) -> NDArray[np.float16]:
        return np.frombuffer(b"".join(vector.data for _, vector in rows), HALF).reshape(-1, dimensions)

    vectors = {}
    stored = Embedding.objects.filter(model=model, dimensions=dimensions).order_by("digest", "window")
    for start in range(0, len(digests), DIGESTS_PER_QUERY):
        rows = stored.filter(digest__in=digests[start : start + DIGESTS_PER_QUERY]).values_list("digest", "vector")
        vectors.update({digest: stacked(group) for digest, group in groupby(rows, key=lambda row: row[0])})
    return vectors


class _MatrixCache:
    """This process's matrix, brought up to date when the index, the model or the stored vectors change."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._generation = generations.Cached(object, embeddings.GENERATION)
        self._matrix: _Matrix | None = None
        self._built_for: object = None

    def matrix(self, index: Index, model: str, dimensions: int) -> _Matrix:
        wanted = (weakref.ref(index), self._generation(), model, dimensions)
        with self._lock:
            if self._matrix is None or self._built_for != wanted:
                self._matrix, self._built_for = _Matrix(index, model, dimensions, self._matrix), wanted
            return self._matrix


_memory = _MatrixCache()

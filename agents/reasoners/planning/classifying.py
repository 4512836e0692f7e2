"""What the router and the sensitive screen share: features of a message, logistic regression, and one cache.

scikit-learn and SciPy are imported on first use, because they are slow to import and most commands never classify.
"""

import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from importlib.metadata import version
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from hrassist.ml import encoders
from hrassist.text import words

BUCKETS = 2**15
# The lowest log loss in five-fold cross-validation on the router's examples (tests/benchmarks/router_fit.py).
INVERSE_REGULARISATION = 30.0
# Change it with the features or the fitting, here or in a classifier, so that older fits are not reused.
FEATURES_VERSION = 2

T = TypeVar("T")
Vectors = NDArray[np.float32]
# The columns in use, and their values.
Row = tuple[NDArray[np.int64], Vectors]


def cached(recipe: object, compute: Callable[[], T]) -> T:
    """`compute()`, kept on disk. `recipe` is everything that the result depends on, as JSON values."""
    import joblib

    key = json.dumps([recipe, BUCKETS, INVERSE_REGULARISATION, FEATURES_VERSION, version("scikit-learn")])
    try:
        return joblib.Memory(user_cache_path("hrassist"), verbose=0).cache(_call, ignore=["compute"])(key, compute)
    except OSError:  # A read-only cache only means fitting again at the next start.
        return compute()


def _call(key: str, compute: Callable[[], T]) -> T:
    return compute()


def vectors_of(text: str, embedder: encoders.Embedder | None) -> Vectors:
    """One row, which is empty without an encoder."""
    return embedder.queries([text]) if embedder else np.zeros((1, 0), dtype=np.float32)


def example_vectors(groups: Iterable[Sequence[str]], embedder: encoders.Embedder | None) -> Vectors:
    """A row for each example. Each group is cached, so a new agent or a second classifier encodes only its own."""
    if embedder is None:
        return np.zeros((sum(map(len, groups)), 0), dtype=np.float32)
    return np.concatenate([cached([group, embedder.name], partial(embedder.queries, group)) for group in groups])


@lru_cache(maxsize=256)
def word_features(text: str) -> Row:
    """Hashed words and pairs, which carry the grammar that vectors blur, and letter runs, which survive typos."""
    keys = ["0" if key[:1].isdigit() else key for key in words.keys(text)]
    whole = {*keys, *(f"{first} {second}" for first, second in pairwise(["^", *keys, "$"]))}
    letters = {f"#{f'<{key}>'[at : at + 4]}" for key in keys for at in range(len(key) - 1)}
    weights: dict[int, float] = {}
    for group, share in ((whole, 1.0), (letters, 0.7)):
        for feature in sorted(group):
            weights[bucket(feature)] = share / len(group) ** 0.5
    return np.array(list(weights), dtype=np.int64), np.array(list(weights.values()), dtype=np.float32)


def bucket(feature: str) -> int:
    return zlib.crc32(feature.encode()) % BUCKETS


def sparse_matrix(rows: Sequence[Row], width: int) -> Any:
    from scipy import sparse

    offsets = np.cumsum([0, *(len(columns) for columns, _ in rows)])
    columns, values = (np.concatenate(part) for part in zip(*rows, strict=True))
    return sparse.csr_matrix((values, columns, offsets), shape=(len(rows), width))


def features(texts: Sequence[str], vectors: Vectors) -> Any:
    """A sparse matrix with a row for each text: its word features, then its sentence vector."""
    from scipy import sparse

    word_columns = sparse_matrix([word_features(text) for text in texts], BUCKETS)
    return sparse.hstack([word_columns, sparse.csr_matrix(vectors)], format="csr")


def fit_logistic(rows: Any, labels: NDArray[np.intp], inverse_regularisation: float = INVERSE_REGULARISATION) -> Any:
    from sklearn.feature_selection import VarianceThreshold
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    # Halfway to balanced: rare labels are not drowned out, and common ones keep some of their prior.
    classes, counts = np.unique(labels, return_counts=True)
    weights = dict(zip(classes, np.sqrt(counts.mean() / counts), strict=True))
    regression = LogisticRegression(C=inverse_regularisation, max_iter=500, class_weight=weights)
    # Leaving out the buckets that no example uses makes the fit faster.
    return make_pipeline(VarianceThreshold(), regression).fit(rows, labels)


def flattened(groups: Iterable[Sequence[str]]) -> tuple[list[str], NDArray[np.intp]]:
    """All the examples, and the position of each one's group."""
    labelled = [(text, position) for position, group in enumerate(groups) for text in group]
    return [text for text, _ in labelled], np.array([position for _, position in labelled])

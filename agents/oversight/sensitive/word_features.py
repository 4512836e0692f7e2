"""A text as the screen's word model sees it. After any change here, that model must be trained again."""

import zlib
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hrassist.text import words

BUCKETS = 2**15

# The buckets in use, and their values.
Row = tuple[NDArray[np.int64], NDArray[np.float32]]


def of(text: str) -> Row:
    """Hashed words and pairs, which carry the grammar that vectors blur, and letter runs, which survive typos."""
    keys = ["0" if key[:1].isdigit() else key for key in words.keys(text)]
    whole = {*keys, *(f"{first} {second}" for first, second in pairwise(["^", *keys, "$"]))}
    letters = {f"#{f'<{key}>'[at : at + 4]}" for key in keys for at in range(len(key) - 1)}
    weights: dict[int, float] = {}
    for group, share in ((whole, 1.0), (letters, 0.7)):
        for feature in sorted(group):
            weights[zlib.crc32(feature.encode()) % BUCKETS] = share / len(group) ** 0.5
    return np.array(list(weights), dtype=np.int64), np.array(list(weights.values()), dtype=np.float32)

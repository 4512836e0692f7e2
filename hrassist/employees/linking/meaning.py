"""The last resort for words that no phrase matches: the field whose name means the same."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hrassist.employees.fields import Field, Kind, fields
from hrassist.ml import encoders
from hrassist.ml.encoders import optional

# A company's own column has no vocabulary behind it, so it gets more leeway.
MIN_SIMILARITY, MIN_SIMILARITY_OF_COMPANY_COLUMN = 0.72, 0.55
MIN_LEAD = 0.08


def field_meant_by(text: str) -> Field | None:
    # Sorts of leave are all close in meaning, and a near miss would show the wrong balance.
    options = [field for field in fields().values() if field.kind != Kind.LEAVE]
    if (embedder := optional.embedder()) is None:
        return None
    names = _vectors(embedder, tuple(field.header or field.label for field in options))
    similarities = names @ embedder.queries([text])[0]
    second, best = np.argsort(similarities)[-2:]
    needed = MIN_SIMILARITY_OF_COMPANY_COLUMN if options[best].is_company_column else MIN_SIMILARITY
    is_clear = similarities[best] >= needed and similarities[best] - similarities[second] >= MIN_LEAD
    return options[best] if is_clear else None


@lru_cache(maxsize=2)
def _vectors(embedder: encoders.Embedder, names: tuple[str, ...]) -> NDArray[np.float32]:
    return embedder.passages(names)

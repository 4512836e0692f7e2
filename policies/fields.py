"""A vector column that is compact, and quick to read, on both databases."""

from typing import Any

import numpy as np
from django.db import models
from numpy.typing import NDArray

HALF = np.dtype("<f2")


def as_literal(vector: NDArray[Any]) -> str:
    """pgvector's text form. Five digits single out every half-precision number."""
    return "[" + ",".join([f"{value:.5g}" for value in vector.astype(HALF).tolist()]) + "]"


class HalfVectorField(models.Field[Any, NDArray[np.float16]]):
    """pgvector's `halfvec`. SQLite holds the same numbers as bytes, which load without parsing."""

    def db_type(self, connection: Any) -> str:
        return "halfvec" if connection.vendor == "postgresql" else "blob"

    def get_db_prep_value(self, value: Any, connection: Any, prepared: bool = False) -> str | bytes:
        vector = np.asarray(value, dtype=HALF)
        return as_literal(vector) if connection.vendor == "postgresql" else vector.tobytes()

    def from_db_value(self, value: str | bytes, expression: Any, connection: Any) -> NDArray[np.float16]:
        return np.frombuffer(value, HALF) if isinstance(value, bytes) else self.to_python(value)

    def to_python(self, value: Any) -> NDArray[np.float16]:
        return np.array(value[1:-1].split(",") if isinstance(value, str) else value, dtype=HALF)

    def value_to_string(self, obj: models.Model) -> str:
        return as_literal(self.value_from_object(obj))

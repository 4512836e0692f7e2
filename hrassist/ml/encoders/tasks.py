"""What an encoder does: embed, classify a message and rerank."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hrassist.ml.encoders import adapter
from hrassist.ml.encoders.errors import UnsupportedModel
from hrassist.ml.encoders.pool import spread
from hrassist.ml.encoders.runtime import Encoder

REMEMBERED_QUERIES = 1024
REMEMBERED_QUERY_CHARACTERS = 300
REMEMBERED_PAIRS = 256
MIN_PAIR_TOKENS = 8
MESSAGE_TOKENS = 128


class Embedder:
    """Unit vectors, one row per text. Text past the model's token limit is ignored."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._encoder = Encoder(name, "embedding")
        self._card = self._encoder.card
        self.dimensions = self._card.dimensions
        self._remembered = lru_cache(REMEMBERED_QUERIES)(self._vector)

    def queries(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._stack(spread(self._query, texts))

    def passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._stack(spread(self._passage, texts))

    def _query(self, text: str) -> NDArray[np.float32]:
        if len(text) <= REMEMBERED_QUERY_CHARACTERS:
            return self._remembered(self._card.query_prefix + text)
        return self._vector(self._card.query_prefix + text)

    def _passage(self, text: str) -> NDArray[np.float32]:
        return self._vector(self._card.passage_prefix + text)

    def _vector(self, text: str) -> NDArray[np.float32]:
        text = (text.lower() if self._card.lowercase else text).strip()
        encoding = self._encoder.tokenizer.encode(text, max_tokens=self._card.max_tokens)
        return self._encoder.run(encoding.ids, encoding.type_ids)

    def _stack(self, vectors: list[NDArray[np.float32]]) -> NDArray[np.float32]:
        return np.array(vectors, dtype=np.float32).reshape(len(vectors), self.dimensions)


class MessageReader:
    """Classifies a message with the heads of an adapter. Text past MESSAGE_TOKENS is ignored."""

    def __init__(self, name: str) -> None:
        self.name = name
        _, adapter_file = adapter.split(name)
        if adapter_file is None:
            raise UnsupportedModel(f"The model {name} needs an adapter to classify messages.")
        self._encoder = Encoder(name, "embedding")
        self._heads = adapter.heads(adapter_file)

    def read(self, text: str, before: str = "") -> dict[str, dict[str, float]]:
        """For each head, a logit for each of its classes. `before` is the writer's previous message."""
        limit = min(MESSAGE_TOKENS, self._encoder.card.max_tokens)
        encoding = self._encoder.tokenizer.encode(text, *filter(None, [before]), max_tokens=limit)
        vector = self._encoder.run(encoding.ids, encoding.type_ids)
        return {
            name: dict(zip(head.classes, (head.weight @ vector + head.bias).tolist(), strict=True))
            for name, head in self._heads.items()
        }


class Reranker:
    def __init__(self, name: str) -> None:
        self.name = name
        self._encoder = Encoder(name, "reranking")
        # The passage that is chosen is scored again when it is quoted.
        self._remembered = lru_cache(REMEMBERED_PAIRS)(self._score)

    def scores(self, query: str, passages: Sequence[str], max_tokens: int = 256) -> NDArray[np.float32]:
        """One logit per passage, higher for a better match. The limit covers query and passage."""
        limit = min(max(max_tokens, MIN_PAIR_TOKENS), self._encoder.card.max_tokens)
        return np.array(spread(lambda passage: self._remembered(query, passage, limit), passages), dtype=np.float32)

    def _score(self, query: str, passage: str, limit: int) -> float:
        encoding = self._encoder.tokenizer.encode(query, passage, max_tokens=limit)
        return float(self._encoder.run(encoding.ids, encoding.type_ids).item())

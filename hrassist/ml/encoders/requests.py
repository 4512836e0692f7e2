"""Reads what a message asks for: its kind, its options, and the role of each word. `training/` teaches it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from hrassist.ml.encoders import adapter
from hrassist.ml.encoders.errors import UnsupportedModel
from hrassist.ml.encoders.runtime import Encoder
from hrassist.ml.encoders.tokens import TextTokenizer, Token

# Of a longer message the two ends are read, which is where people put their question.
OPENING_TOKENS, CLOSING_TOKENS = 50, 150
BEFORE_TOKENS = 36
REMEMBERED = 32
# These heads may say yes to several of their classes.
INDEPENDENT_HEADS = ("show", "begins")
# This head gives a vector. Its product with the vector of a column's name, plus the offset, is a logit.
COLUMN, COLUMN_OFFSET = "column", -4.0


def framed(tokenizer: TextTokenizer, text: str, before: str) -> tuple[list[Token], list[int], list[int]]:
    """The message's tokens; and the ids and types of the model's input, in which they start at the second place."""
    located = tokenizer.locate(text)
    tokens = [*located[:OPENING_TOKENS], *located[OPENING_TOKENS:][-CLOSING_TOKENS:]]
    opening, *earlier, closing = tokenizer.encode(before, max_tokens=BEFORE_TOKENS + 2).ids
    own = [opening, *(token.id for token in tokens), closing]
    second = [*earlier, closing] if earlier else []
    return tokens, own + second, [0] * len(own) + [1] * len(second)


@dataclass(frozen=True)
class Tagged:
    """A message as the reader saw it. Each method gives probabilities."""

    tokens: list[Token]
    states: NDArray[np.float32]
    heads: dict[str, adapter.Head]

    @property
    def vector(self) -> NDArray[np.float32]:
        """Near the published model's vectors of the passages that answer it."""
        total = self.states.sum(axis=0)
        return np.asarray(total / np.linalg.norm(total), dtype=np.float32)

    def odds(self, head: str) -> dict[str, float]:
        return dict(zip(self.heads[head].classes, _probabilities(head, self._logits(head)).tolist(), strict=True))

    def of_tokens(self, head: str) -> tuple[Sequence[str], NDArray[np.float32]]:
        """The head's classes, and a row for each token."""
        classes, weight, bias = self.heads[head]
        return classes, _probabilities(head, self.states[1 : 1 + len(self.tokens)] @ weight.T + bias)

    def of_columns(self, name_vectors: NDArray[np.float32]) -> list[float]:
        """That the message is about each of the columns whose names have these vectors."""
        return list(map(float, expit(name_vectors @ self._logits(COLUMN) + COLUMN_OFFSET)))

    def _logits(self, head: str) -> NDArray[np.float32]:
        attention = self.heads[adapter.ATTENTION]
        shares = softmax(self.states @ attention.weight[attention.classes.index(head)])
        return np.asarray(self.heads[head].weight @ (shares @ self.states) + self.heads[head].bias)


def _probabilities(head: str, logits: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(expit(logits) if head in INDEPENDENT_HEADS else softmax(logits, axis=-1))


class RequestReader:
    def __init__(self, name: str) -> None:
        self.name = name
        _, adapter_file = adapter.split(name)
        if adapter_file is None:
            raise UnsupportedModel(f"The model {name} needs an adapter to read requests.")
        self._encoder = Encoder(name, "tagging")
        self.heads = adapter.heads(adapter_file)
        # Takes a message and what its writer asked before it. The planner and the search both read each one.
        self.read = lru_cache(REMEMBERED)(self._read)

    def _read(self, text: str, before: str) -> Tagged:
        tokens, ids, types = framed(self._encoder.tokenizer, text, before)
        return Tagged(tokens, self._encoder.run(ids, types), self.heads)

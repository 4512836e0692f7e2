"""Embeddings from OpenAI, Azure OpenAI or a compatible server, with the interface of the local encoders."""

import base64
import json
import logging
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import openai
from numpy.typing import NDArray

from hrassist.ml.encoders import ModelUnavailable
from hrassist.ml.llm import client, faults, providers, servers
from hrassist.ml.llm.replies import ModelFailure
from hrassist.ml.llm.servers import Provider

logger = logging.getLogger(__name__)

# In one request. The lower limit is Gemini's, which may also stand behind a server that we do not know.
MAX_INPUTS: dict[str, int] = {Provider.OPENAI: 2048, Provider.AZURE: 2048}
USUAL_MAX_INPUTS = 100
# The provider counts tokens. A token is at least one byte, so these hold for any language and tokenizer.
MAX_INPUT_BYTES = 8000
MAX_REQUEST_BYTES = 280_000
# Someone is waiting for a question's vector, and keywords can stand in for it.
QUESTION_SECONDS, QUESTION_RETRIES = 5.0, 0
PASSAGE_SECONDS, PASSAGE_RETRIES = 60.0, 2
REST_SECONDS = 30


class Embedder:
    """Unit vectors, one row per text. After a failure it refuses for a while without asking the server."""

    def __init__(self, name: str, model: str) -> None:
        self.name, self._model = name, model
        # As of the latest reply: a deployment can be pointed at another model under the same name.
        self.dimensions = 0
        self._failure, self._resting_until = "", 0.0

    def check(self) -> None:
        """Raise ModelUnavailable unless the server is thought to work."""
        if self._failure or not self.dimensions:
            self.queries(["policy"])

    def queries(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed(texts, QUESTION_SECONDS, QUESTION_RETRIES)

    def passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed(texts, PASSAGE_SECONDS, PASSAGE_RETRIES)

    def _embed(self, texts: Sequence[str], seconds: float, retries: int) -> NDArray[np.float32]:
        if not texts:
            return np.empty((0, self.dimensions), dtype=np.float32)
        if time.monotonic() < self._resting_until:
            raise ModelUnavailable(self._failure)
        try:
            parts = [self._request(batch, seconds, retries) for batch in _batches(texts)]
            if len({part.shape[1] for part in parts}) > 1:
                raise ModelFailure("The model server sent vectors of different sizes.")
        except ModelFailure as failure:
            self._failure = f"{self.name} is not available. {failure}"
            self._resting_until = time.monotonic() + REST_SECONDS
            logger.warning(self._failure)
            raise ModelUnavailable(self._failure) from None
        self._failure, self.dimensions = "", parts[0].shape[1]
        return np.concatenate(parts)

    def _request(self, texts: list[str], seconds: float, retries: int) -> NDArray[np.float32]:
        timeout = openai.Timeout(seconds, connect=client.CONNECT_SECONDS)
        server = servers.from_environment()
        sdk = providers.connect(server).with_options(timeout=timeout, max_retries=retries)
        try:
            response = sdk.embeddings.with_raw_response.create(model=self._model, input=texts)
        except openai.OpenAIError as error:
            raise ModelFailure(faults.of(error, providers.secret(server)).without_advice) from None
        try:
            return _read(response.content, len(texts))
        except (ValueError, TypeError, AttributeError, LookupError, OverflowError, RecursionError):
            raise ModelFailure("The model server's reply did not hold one vector for each text.") from None


@cache
def named(name: str) -> Embedder:
    """The one embedder for `openai:NAME`. Making it sends nothing."""
    if not (model := name.partition(":")[2].strip()):
        raise ModelUnavailable("HRASSIST_EMBEDDING_MODEL needs a model's name after openai:.")
    return Embedder(name, model)


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size, most = 0, MAX_INPUTS.get(servers.from_environment().provider, USUAL_MAX_INPUTS)
    for text in texts:
        # Empty inputs are rejected.
        data = text.strip().encode(errors="replace")[:MAX_INPUT_BYTES] or b"."
        if len(batch) == most or size + len(data) > MAX_REQUEST_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(data.decode(errors="ignore"))
        size += len(data)
    yield batch


def _read(content: bytes, count: int) -> NDArray[np.float32]:
    items = json.loads(content)["data"]
    by_place = {item.get("index", place): item["embedding"] for place, item in enumerate(items)}
    vectors = np.array([_numbers(by_place[place]) for place in range(count)], dtype=np.float32)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if len(items) != count or vectors.ndim != 2 or not np.isfinite(lengths).all() or not lengths.all():
        raise ValueError("Not one usable vector for each text.")
    return np.asarray(vectors / lengths, dtype=np.float32)


def _numbers(embedding: Any) -> Any:
    """The vector from base64 or from a list: the SDK asks for base64, which some compatible servers ignore."""
    return np.frombuffer(base64.b64decode(embedding), "<f4") if isinstance(embedding, str) else embedding

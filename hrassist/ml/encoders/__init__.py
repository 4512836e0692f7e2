"""Small transformer encoders, run locally in int8 on onnxruntime.

A name is a Hugging Face repository or a folder, perhaps with an `adapter`. The first use converts the model into the
Hugging Face cache; after that it loads without the network, once per process.
"""

from hrassist.ml.encoders.cache import is_cached
from hrassist.ml.encoders.errors import ModelUnavailable, UnsupportedModel
from hrassist.ml.encoders.loading import load_once
from hrassist.ml.encoders.requests import RequestReader
from hrassist.ml.encoders.tasks import Embedder, MessageReader, Reranker

__all__ = [
    "Embedder",
    "MessageReader",
    "ModelUnavailable",
    "RequestReader",
    "Reranker",
    "UnsupportedModel",
    "embedder",
    "is_cached",
    "message_reader",
    "request_reader",
    "reranker",
]


def embedder(name: str) -> Embedder:
    return load_once(Embedder, name)


def message_reader(name: str) -> MessageReader:
    return load_once(MessageReader, name)


def request_reader(name: str) -> RequestReader:
    return load_once(RequestReader, name)


def reranker(name: str) -> Reranker:
    return load_once(Reranker, name)

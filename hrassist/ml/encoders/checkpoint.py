"""Read a model's settings and weights as its publisher saved them."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors import safe_open

from hrassist.ml.encoders import adapter
from hrassist.ml.encoders.cache import WEIGHT_FILES, Task
from hrassist.ml.encoders.errors import UnsupportedModel

FAMILIES = ("bert", "roberta", "xlm-roberta")
POOLINGS = {
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
}


class Checkpoint:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self.config = self.settings("config.json", required=True)
        self._check_architecture()
        self.task = self._task()
        self.pooling = self._pooling() if self.task == "embedding" else None
        # RoBERTa numbers its positions from just after the padding token's id.
        is_bert = self.config["model_type"] == "bert"
        self.first_position: int = 0 if is_bert else self.config.get("pad_token_id", 1) + 1
        self._weights = {_plain_name(key): value for key, value in self._read_weights().items()}

    def __contains__(self, key: str) -> bool:
        return key in self._weights

    def __getitem__(self, key: str) -> NDArray[np.float32]:
        if key not in self:
            raise self.unsupported(f"lacks the weights {key}")
        return np.asarray(self._weights[key], dtype=np.float32)

    def merge(self, adapter_file: Path) -> None:
        for key, change in adapter.changes(adapter_file):
            if change.shape != self[key].shape:
                raise self.unsupported(f"is not the one that the adapter {adapter_file.name} was trained on")
            self._weights[key] = self[key] + change
        if adapter.ATTENTION in adapter.heads(adapter_file):
            self.task = "tagging"

    def unsupported(self, reason: str) -> UnsupportedModel:
        return UnsupportedModel(f"The model {self.name} {reason}.")

    def settings(self, file: str, *, required: bool = False) -> Any:
        path = self.folder / file
        if path.is_file():
            return json.loads(path.read_text(encoding="utf-8"))
        if required:
            raise self.unsupported(f"has no {file}")
        return {}

    def max_tokens(self) -> int:
        positions = len(self["embeddings.position_embeddings.weight"]) - self.first_position
        stated = self.settings("sentence_bert_config.json").get("max_seq_length")
        return int(min(positions, stated or positions))

    def prefixes(self) -> tuple[str, str]:
        """What the model was trained to see before a query and before a passage."""
        prompts = self.settings("config_sentence_transformers.json").get("prompts") or {}
        query = prompts.get("query") or ""
        passage = prompts.get("document") or prompts.get("passage") or ""
        # E5 models state their prefixes only in prose.
        if not (query or passage) and re.search(r"\be5-(small|base|large)", self.name.lower()):
            return "query: ", "passage: "
        return query, passage

    def _check_architecture(self) -> None:
        family = self.config.get("model_type", "unstated")
        if family not in FAMILIES:
            raise self.unsupported(f"has the {family} architecture; only {', '.join(FAMILIES)} are supported")
        for key, supported in (("hidden_act", "gelu"), ("position_embedding_type", "absolute")):
            if (value := self.config.get(key) or supported) != supported:
                raise self.unsupported(f"has {key} {value}; only {supported} is supported")

    def _task(self) -> Task:
        architecture = (self.config.get("architectures") or [""])[0]
        if architecture.endswith("ForSequenceClassification"):
            return "reranking"
        return "embedding"

    def _pooling(self) -> str:
        modes = ["mean"]
        for module in self.settings("modules.json"):
            kind = module["type"].rpartition(".")[2]
            if kind == "Pooling":
                pooling = self.settings(f"{module['path']}/config.json", required=True)
                stated = pooling.get("pooling_mode") or [
                    POOLINGS.get(key, key)
                    for key, chosen in pooling.items()
                    if key.startswith("pooling_mode_") and chosen
                ]
                modes = [stated] if isinstance(stated, str) else stated
            elif kind not in ("Transformer", "Normalize"):
                raise self.unsupported(f"has a {kind} module, which is not supported")
        if len(modes) != 1 or modes[0] not in POOLINGS.values():
            raise self.unsupported(f"pools by {' and '.join(modes)}, which is not supported")
        return modes[0]

    def _read_weights(self) -> dict[str, NDArray[Any]]:
        for file in WEIGHT_FILES:
            path = self.folder / file
            if not path.is_file():
                continue
            if path.suffix == ".onnx":
                return _onnx_weights(path)
            with safe_open(path, framework="numpy") as tensors:
                keys = tensors.keys()
                return {key: tensors.get_tensor(key) for key in keys}
        raise self.unsupported(f"has none of {', '.join(WEIGHT_FILES)}")


def _plain_name(key: str) -> str:
    key = re.sub(r"^(bert|roberta)\.", "", key)
    return key.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")


def _onnx_weights(path: Path) -> dict[str, NDArray[Any]]:
    """Take the weights out of an exported graph, so that it is converted like any other model.

    The exporter drops a linear layer's name from its matrix but keeps it on the bias added next.
    """
    graph = onnx.load(path).graph
    weights = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    matrices = {
        node.output[0]: weights[node.input[1]]
        for node in graph.node
        if node.op_type == "MatMul" and node.input[1] in weights
    }
    for node in graph.node:
        if node.op_type == "Add":
            for bias, product in (node.input, reversed(node.input)):
                if bias.endswith(".bias") and product in matrices:
                    weights[bias.removesuffix("bias") + "weight"] = matrices[product].T
    return weights

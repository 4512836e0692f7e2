"""Build the int8 ONNX graph of a BERT-style encoder, for one unpadded sequence.

Inputs are `words` (float32 [1, tokens, width], looked up outside the graph) and `types`
(int64 [tokens]). The one output is the task's: a unit vector, a logit, or each token's state.
"""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from hrassist.ml.encoders.checkpoint import Checkpoint
from hrassist.ml.encoders.runtime import open_session

FUSED = "com.microsoft"
# AVX2 adds pairs of uint8 x int8 products in 16 bits: 2 * 255 * 64 is the most that fits.
WEIGHT_LIMIT = 64


def quantise_rows(matrix: NDArray[np.float32], limit: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers within the limit, and the scale that restores each row."""
    scales = (np.maximum(np.abs(matrix).max(axis=1), 1e-12) / limit).astype(np.float32)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


def build_graph(checkpoint: Checkpoint, sample_ids: list[int]) -> onnx.ModelProto:
    """The sample is run in float32 first, to learn the size of each linear layer's inputs."""
    return _Builder(checkpoint, _linear_inputs(checkpoint, sample_ids)).model()


def _linear_inputs(checkpoint: Checkpoint, ids: list[int]) -> dict[str, NDArray[np.float32]]:
    builder = _Builder(checkpoint, samples=None)
    model = builder.model()
    for tensor in sorted(set(builder.linear_inputs.values())):
        model.graph.output.add().name = tensor
    feed = {
        "words": checkpoint["embeddings.word_embeddings.weight"][ids][None],
        "types": np.zeros(len(ids), dtype=np.int64),
    }
    values = open_session(model.SerializeToString()).run(list(builder.linear_inputs.values()), feed)
    return {name: value[0] for name, value in zip(builder.linear_inputs, values, strict=True)}


class _Builder:
    """Builds in int8 given samples of each linear layer's input, and otherwise in float32."""

    def __init__(self, checkpoint: Checkpoint, samples: dict[str, NDArray[np.float32]] | None) -> None:
        self.samples = samples
        self.linear_inputs: dict[str, str] = {}
        self.checkpoint = checkpoint
        self.config = checkpoint.config
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def model(self) -> onnx.ModelProto:
        layers = self.config["num_hidden_layers"]
        reads_first_token = self.checkpoint.task == "reranking" or self.checkpoint.pooling == "cls"
        states = self.embeddings()
        for number in range(layers):
            first_token_only = reads_first_token and number == layers - 1
            states = self.layer(f"encoder.layer.{number}", states, first_token_only)
        result = self.head(states)
        width = self.config["hidden_size"]
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "tokens", width]),
            helper.make_tensor_value_info("types", TensorProto.INT64, ["tokens"]),
        ]
        outputs = [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)]
        return helper.make_model(
            helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=8,
        )

    def embeddings(self) -> str:
        positions = self.checkpoint["embeddings.position_embeddings.weight"]
        positions = positions[None, self.checkpoint.first_position :]
        used = self.op("Slice", positions, _ints(0), self.op("Shape", "types"), _ints(1))
        kinds = self.checkpoint["embeddings.token_type_embeddings.weight"]
        # RoBERTa has a single token type, whatever its tokenizer says of a pair's second half.
        types = self.op("Gather", kinds, "types") if len(kinds) > 1 else kinds
        return self.add_and_norm("embeddings", "words", self.op("Add", used, types))

    def layer(self, name: str, states: str, first_token_only: bool) -> str:
        heads = self.config["num_attention_heads"]
        query, key, value = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        keys, values = self.linear(key, states), self.linear(value, states)
        if first_token_only:
            states = self.op("Slice", states, _ints(0), _ints(1), _ints(1))
        queries = self.linear(query, states)
        mixed = self.op("MultiHeadAttention", queries, keys, values, domain=FUSED, num_heads=heads)
        mixed = self.linear(f"{name}.attention.output.dense", mixed)
        states = self.add_and_norm(f"{name}.attention.output", mixed, states)
        wide = self.op("Gelu", self.linear(f"{name}.intermediate.dense", states), domain=FUSED)
        narrow = self.linear(f"{name}.output.dense", wide, per_token=True)
        return self.add_and_norm(f"{name}.output", narrow, states)

    def head(self, states: str) -> str:
        if self.checkpoint.task == "tagging":
            return states
        if self.checkpoint.task == "reranking":
            hidden, last = "pooler.dense", "classifier"
            if "classifier.out_proj.weight" in self.checkpoint:
                hidden, last = "classifier.dense", "classifier.out_proj"
            if (labels := len(self.checkpoint[f"{last}.bias"])) != 1:
                raise self.checkpoint.unsupported(f"gives {labels} scores where one is needed")
            return self.exact_linear(last, self.op("Tanh", self.exact_linear(hidden, states)))
        reduction = "ReduceMax" if self.checkpoint.pooling == "max" else "ReduceMean"
        return self.op("LpNormalization", self.op(reduction, states, axes=[1], keepdims=0), axis=-1)

    def linear(self, name: str, states: str, *, per_token: bool = False) -> str:
        """An int8 linear layer.

        The input gets one scale, so a few large values would leave the rest with hardly any steps.
        After a normalisation they sit in fixed channels, whose size is shared out with the weights
        (SmoothQuant). After GELU they sit in a few tokens, so each token is scaled separately.
        """
        self.linear_inputs[name] = states
        if self.samples is None:
            return self.exact_linear(name, states)
        weights, sample = self.checkpoint[f"{name}.weight"], self.samples[name]
        if not per_token:
            peaks = np.abs(sample).max(axis=0)
            peaks = np.maximum(peaks, max(np.median(peaks) / 2, 1e-3))
            shares = np.sqrt(peaks / np.maximum(np.abs(weights).max(axis=0), 1e-3))
            weights, sample, states = weights * shares, sample / shares, self.op("Mul", states, 1 / shares)
        whole, scales = quantise_rows(weights, WEIGHT_LIMIT)
        # The bias takes up what rounding the weights does to a typical input.
        bias = self.checkpoint[f"{name}.bias"] + (weights - whole * scales[:, None]) @ np.median(sample, axis=0)
        if not per_token:
            return self.op("DynamicQuantizeMatMul", states, whole.T, scales, "", bias, domain=FUSED)
        # GELU never falls below -0.17, so this bounds the size of either sign.
        sizes = self.op("Max", self.op("ReduceMax", states, axes=[-1]), np.array([0.2], dtype=np.float32))
        scaled = self.op("Mul", states, self.op("Reciprocal", sizes))
        product = self.op("DynamicQuantizeMatMul", scaled, whole.T, scales, domain=FUSED)
        return self.op("Add", self.op("Mul", product, sizes), bias)

    def exact_linear(self, name: str, states: str) -> str:
        product = self.op("MatMul", states, self.checkpoint[f"{name}.weight"].T)
        return self.op("Add", product, self.checkpoint[f"{name}.bias"])

    def add_and_norm(self, name: str, states: str, skipped: str) -> str:
        # The fused SkipLayerNormalization takes four times as long as these two nodes.
        return self.op(
            "LayerNormalization",
            self.op("Add", states, skipped),
            self.checkpoint[f"{name}.LayerNorm.weight"],
            self.checkpoint[f"{name}.LayerNorm.bias"],
            epsilon=float(self.config.get("layer_norm_eps", 1e-12)),
        )

    def op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add a node, turning array inputs into constants, and return its output's name."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], name=output, **attributes))
        return output

    def constant(self, value: NDArray[Any]) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name


def _ints(*values: int) -> NDArray[np.int64]:
    return np.array(values, dtype=np.int64)

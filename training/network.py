"""A BERT encoder in torch, whose published weights stay fixed while low-rank adapters learn.

It reads the same `Checkpoint` as the ONNX graph's builder, so the adapters are named as the builder expects.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from hrassist.ml.encoders import adapter
from hrassist.ml.encoders.checkpoint import Checkpoint

DROPOUT = 0.1
# Of the large products only. Where the processor has bfloat16, they take a fifth of the time.
PRECISION = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
# Token ids, and which text of a pair each belongs to.
Tokens = tuple[Sequence[int], Sequence[int]]


class AdaptedLinear(nn.Module):
    def __init__(self, checkpoint: Checkpoint, name: str, rank: int) -> None:
        super().__init__()
        self.name = name
        self.weight = torch.tensor(checkpoint[f"{name}.weight"], dtype=PRECISION)
        self.bias = torch.tensor(checkpoint[f"{name}.bias"], dtype=PRECISION)
        outputs, inputs = self.weight.shape
        self.down = nn.Parameter(torch.randn(rank, inputs) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, states: Tensor) -> Tensor:
        rows = states.flatten(0, -2).to(PRECISION)
        result = functional.linear(rows, self.weight, self.bias)
        if self.down.numel():
            result = result.addmm_(functional.linear(rows, self.down.to(PRECISION)), self.up.T.to(PRECISION))
        return result.unflatten(0, states.shape[:-1])


class Layer(nn.Module):
    def __init__(self, checkpoint: Checkpoint, name: str, rank: int) -> None:
        super().__init__()
        self.heads = checkpoint.config["num_attention_heads"]
        self.query = AdaptedLinear(checkpoint, f"{name}.attention.self.query", rank)
        self.key = AdaptedLinear(checkpoint, f"{name}.attention.self.key", rank)
        self.value = AdaptedLinear(checkpoint, f"{name}.attention.self.value", rank)
        self.mix = AdaptedLinear(checkpoint, f"{name}.attention.output.dense", rank)
        self.widen = AdaptedLinear(checkpoint, f"{name}.intermediate.dense", rank)
        self.narrow = AdaptedLinear(checkpoint, f"{name}.output.dense", rank)
        self.first_norm = _norm(checkpoint, f"{name}.attention.output")
        self.second_norm = _norm(checkpoint, f"{name}.output")

    def forward(self, states: Tensor, is_token: Tensor, first_token_only: bool) -> Tensor:
        keys, values = self.key(states), self.value(states)
        states = states[:, :1] if first_token_only else states
        parts = (self.query(states), keys, values)
        query, key, value = (part.float().unflatten(-1, (self.heads, -1)).transpose(1, 2) for part in parts)
        # For sequences this short, the fused kernel's backward pass is the slower one.
        scores = (query @ key.mT * query.shape[-1] ** -0.5).masked_fill(~is_token[:, None, None], -1e4)
        mixed = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        states = self.first_norm(states + self.mix(mixed))
        return self.second_norm(states + self.narrow(functional.gelu(self.widen(states))))


class Network(nn.Module):
    def __init__(self, checkpoint: Checkpoint, rank: int, fixed_layers: int = 0) -> None:
        """The lowest `fixed_layers` get no adapters, which saves their share of the backward pass."""
        super().__init__()
        self.first_token_only = checkpoint.task == "reranking"
        self.words, self.positions, self.types = (
            torch.tensor(checkpoint[f"embeddings.{kind}_embeddings.weight"])
            for kind in ("word", "position", "token_type")
        )
        self.norm = _norm(checkpoint, "embeddings")
        names = [f"encoder.layer.{number}" for number in range(checkpoint.config["num_hidden_layers"])]
        self.layers = nn.ModuleList(
            Layer(checkpoint, name, rank * (at >= fixed_layers)) for at, name in enumerate(names)
        )

    def forward(self, batch: Sequence[Tokens]) -> tuple[Tensor, Tensor]:
        """Each token's state, and which of them are not padding."""
        ids, types = (
            nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
            for rows in zip(*batch, strict=True)
        )
        is_token = torch.arange(ids.shape[1]) < torch.tensor([len(row) for row, _ in batch])[:, None]
        states = self.norm(self.words[ids] + self.positions[: ids.shape[1]] + self.types[types])
        states = functional.dropout(states, DROPOUT, self.training)
        for layer in self.layers:
            states = layer(states, is_token, self.first_token_only and layer is self.layers[-1])
        return states, is_token

    def vectors(self, batch: Sequence[Tokens]) -> Tensor:
        states, is_token = self(batch)
        return functional.normalize((states * is_token[..., None]).sum(1))

    def adapters(self) -> dict[str, NDArray[np.float32]]:
        found = {}
        for linear in self.modules():
            if isinstance(linear, AdaptedLinear) and linear.down.numel():
                found[linear.name + adapter.DOWN] = linear.down.detach().numpy()
                found[linear.name + adapter.UP] = linear.up.detach().numpy()
        return found


def _norm(checkpoint: Checkpoint, name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(checkpoint.config["hidden_size"], eps=checkpoint.config["layer_norm_eps"])
    norm.load_state_dict({key: torch.tensor(checkpoint[f"{name}.LayerNorm.{key}"]) for key in ("weight", "bias")})
    return norm.requires_grad_(False)

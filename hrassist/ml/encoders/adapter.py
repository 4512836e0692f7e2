"""What HR Assist has taught a published model: low-rank changes to its weights, and heads that read its vector.

`MODEL+FILE.safetensors` names a model with an adapter. The file is one of those in `adapters/`, or an absolute path.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file, save

SHIPPED = Path(__file__).with_name("adapters")
# A linear layer's matrix changes by `up @ down`.
UP, DOWN = ".up", ".down"
# An adapter with this head reads each token's state. The head's rows say which tokens each other head looks at.
ATTENTION = "attention"


class Head(NamedTuple):
    """A linear classifier, with a row of weights for each class."""

    classes: list[str]
    weight: NDArray[np.float32]
    bias: NDArray[np.float32]


def split(name: str) -> tuple[str, Path | None]:
    """The published model, and the adapter's file if the name has one."""
    base, plus, file = name.rpartition("+")
    return (base, SHIPPED / file) if plus and file.endswith(".safetensors") else (name, None)


def changes(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """The name of each matrix that the adapter changes, and what to add to it."""
    tensors = load_file(path)
    for layer in (key.removesuffix(UP) for key in tensors if key.endswith(UP)):
        yield f"{layer}.weight", tensors[layer + UP].astype(np.float32) @ tensors[layer + DOWN].astype(np.float32)


def heads(path: Path) -> dict[str, Head]:
    with safe_open(path, framework="numpy") as file:
        return {
            name: Head(classes, *(file.get_tensor(f"{name}.{part}").astype(np.float32) for part in ("weight", "bias")))
            for name, classes in json.loads(file.metadata()["heads"]).items()
        }


def write(path: Path, factors: dict[str, NDArray[np.float32]], heads: dict[str, Head]) -> None:
    tensors = dict(factors)
    for name, head in heads.items():
        tensors |= {f"{name}.weight": head.weight, f"{name}.bias": head.bias}
    halved = {key: np.ascontiguousarray(value, dtype=np.float16) for key, value in tensors.items()}
    path.write_bytes(save(halved, {"heads": json.dumps({name: head.classes for name, head in heads.items()})}))

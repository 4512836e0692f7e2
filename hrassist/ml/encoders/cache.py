"""Where converted models are kept, and how one gets there."""

import hashlib
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from hrassist.ml.encoders import adapter
from hrassist.ml.encoders.errors import ModelUnavailable, UnsupportedModel

# Raise this whenever conversion changes, so that older conversions are not reused.
FORMAT = 2

CARD = "card.json"
GRAPH = "graph.onnx"
TOKENIZER = "tokenizer.json"
WORDS = "words.npy"
WORD_SCALES = "word_scales.npy"

WEIGHT_FILES = ("model.safetensors", "onnx/model.onnx", "model.onnx")

UNREACHABLE = "the Hugging Face hub cannot be reached"
# Tells the child process that the hub has only just failed to answer, so that each model does not wait for it in turn.
SKIP_HUB = "_HRASSIST_SKIP_HUB"
SKIP_HUB_SECONDS = 30
# By hub address.
_skip_hub_until: dict[str, float] = {}

Task = Literal["embedding", "reranking", "tagging"]


@dataclass(frozen=True)
class Card:
    """What running a converted model needs to know about it."""

    task: Task
    dimensions: int
    max_tokens: int
    tokenizer_digest: str
    lowercase: bool
    query_prefix: str
    passage_prefix: str

    @classmethod
    def read(cls, folder: Path) -> "Card":
        return cls(**json.loads((folder / CARD).read_text(encoding="utf-8")))


def local_folder(name: str) -> Path | None:
    try:
        path = Path(name).expanduser()
        return path.resolve() if name and path.is_dir() else None
    except (OSError, RuntimeError):  # Too long, unreadable, or an unknown ~user.
        return None


def converted_folder(name: str) -> Path:
    name, adapter_file = adapter.split(name)
    identity = name
    if source := local_folder(name):
        files = [*source.glob("*.json"), *source.glob("*/config.json")]
        files += [source / weights for weights in WEIGHT_FILES]
        stats = [(file, file.stat()) for file in sorted(files) if file.exists()]
        identity = repr([(str(file), stat.st_size, stat.st_mtime_ns) for file, stat in stats])
        name = source.name
    if adapter_file:
        try:
            identity += hashlib.sha256(adapter_file.read_bytes()).hexdigest()
        except OSError as error:
            raise ModelUnavailable(f"The adapter {adapter_file} cannot be read ({error.strerror}).") from None
        name = f"{name}-{adapter_file.stem}"
    label = re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-")[-80:]
    digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:12]
    return _models_folder() / f"encoders-{FORMAT}" / f"{label}-{digest}"


def _models_folder() -> Path:
    # Not through `hrassist.config.env`, which would bring Django into a process that only encodes.
    if chosen := os.environ.get("HRASSIST_MODELS_DIR", "").strip():
        return Path(chosen).expanduser().resolve()
    # The same rule as huggingface_hub's, which only the converting process imports.
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = os.environ.get("HF_HOME") or f"{caches}/huggingface"
    assets = os.environ.get("HF_ASSETS_CACHE") or f"{home}/assets"
    return Path(os.path.expandvars(assets)).expanduser() / "hrassist"


def _is_complete(folder: Path) -> bool:
    return os.access(folder / CARD, os.R_OK)


def is_cached(name: str) -> bool:
    """Whether the model is known to load without the network: converted, or a local folder."""
    if source := local_folder(adapter.split(name)[0]):
        return any((source / weights).is_file() for weights in WEIGHT_FILES)
    return _is_complete(converted_folder(name))


def prepare(name: str) -> Path:
    """Return the converted model's folder, downloading and converting it first if need be.

    A child process does that work, because it takes several times the memory of running the model.
    """
    folder = converted_folder(name)
    if _is_complete(folder):
        return folder
    # -P keeps the working directory off the child's import path; ours is handed over instead.
    search_path = os.pathsep.join([*filter(None, sys.path), str(Path(__file__).parents[3])])
    hub = os.environ.get("HF_ENDPOINT", "")
    skip = "1" if time.monotonic() < _skip_hub_until.get(hub, 0) else ""
    child = subprocess.run(
        [sys.executable, "-P", "-m", "hrassist.ml.encoders.convert", name, str(folder)],
        env={**os.environ, "PYTHONPATH": search_path, "HF_HUB_DISABLE_TELEMETRY": "1", SKIP_HUB: skip},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        check=False,
    )
    if _is_complete(folder):
        return folder
    try:
        failure = json.loads(child.stdout.splitlines()[-1])
    except (IndexError, ValueError):
        raise ModelUnavailable(f"Preparing the model {name} stopped with exit status {child.returncode}.") from None
    if not skip and UNREACHABLE in failure["message"]:
        _skip_hub_until[hub] = time.monotonic() + SKIP_HUB_SECONDS
    raise (UnsupportedModel if failure["unsupported"] else ModelUnavailable)(failure["message"])

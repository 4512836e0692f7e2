"""Files of arrays that only save time: a missing, damaged or unwritable one means computing them again."""

import hashlib
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def file_name(prefix: str, *recipe: object) -> str:
    return f"{prefix}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]}.npz"


def read(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with path.open("rb") as file, np.load(file) as stored:
            return dict(stored)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return {}


def write(path: Path, arrays: dict[str, Any]) -> None:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            np.savez(draft, **arrays)
        Path(draft.name).replace(path)

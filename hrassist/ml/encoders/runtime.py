"""A converted model in memory."""

import ctypes
import os
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrassist.ml.encoders import cache
from hrassist.ml.encoders.errors import ModelUnavailable, UnsupportedModel
from hrassist.ml.encoders.loading import once
from hrassist.ml.encoders.tokens import TextTokenizer


class Encoder:
    """Runs one sequence at a time.

    Activations are quantised per tensor, so in a batch each text would sway the others' results.
    """

    def __init__(self, name: str, task: cache.Task) -> None:
        self.folder = folder = cache.prepare(name)
        try:
            self.card = cache.Card.read(folder)
            if self.card.task != task:
                raise UnsupportedModel(f"The model {name} is for {self.card.task}, not {task}.")
            self._session = open_session(str(folder / cache.GRAPH))
            # Mapped, so only the words in use take memory, and processes share those.
            self._words = np.asarray(np.load(folder / cache.WORDS, mmap_mode="r"))
            self._scales = np.load(folder / cache.WORD_SCALES)[:, None]
            self.tokenizer = once(self.card.tokenizer_digest, lambda: TextTokenizer(folder / cache.TOKENIZER))
        except (UnsupportedModel, ImportError):
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise ModelUnavailable(
                f"The model {name} did not load ({type(error).__name__}); delete {folder} to have it converted again."
            ) from error
        _release_freed_memory()

    def run(self, ids: Sequence[int], types: Sequence[int]) -> NDArray[np.float32]:
        rows = np.array(ids)
        feed = {
            "words": (self._words[rows] * self._scales[rows])[None],
            "types": np.array(types, dtype=np.int64),
        }
        result: NDArray[np.float32] = self._session.run(None, feed)[0][0]
        return result


def _release_freed_memory() -> None:
    """Loading frees tens of megabytes that glibc keeps unless asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def open_session(graph: str | bytes) -> Any:
    # onnxruntime reads this on import; without it, it reports usage to Microsoft.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # With one thread a session starts none of its own: nothing spins, and it survives a fork.
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    # The graph is already as we want it; the optimiser would fuse in slower nodes.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

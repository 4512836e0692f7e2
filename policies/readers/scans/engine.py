"""RapidOCR, with the PP-OCRv6 models that come in its wheel (Apache-2.0)."""

from importlib.resources import files
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from rapidocr import RapidOCR

from policies.readers.scans.ink import Image

# Finding the lines needs half the resolution that reading them does, and then takes a quarter of the time.
DETECTION_PIXELS = 1184


class Text(NamedTuple):
    text: str
    # One for each character, from 0 to 1.
    confidences: list[float]

    @property
    def confidence(self) -> float:
        return sum(self.confidences) / max(len(self.confidences), 1)


class Engine:
    def __init__(self) -> None:
        cv2.setNumThreads(1)
        models = files("rapidocr") / "models"
        self._ocr = RapidOCR(
            params={
                # Given its paths, RapidOCR downloads nothing.
                "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
                "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
                "Det.limit_side_len": 32,
                "Rec.rec_batch_num": 1,
                "Global.use_cls": False,
                "Global.use_rec": False,
                "Global.return_word_box": True,
                "Global.log_level": "error",
                "EngineConfig.onnxruntime.intra_op_num_threads": 1,
                "EngineConfig.onnxruntime.inter_op_num_threads": 1,
                "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
            }
        )

    def find_lines(self, page: Image) -> NDArray[np.float32]:
        """The four corners of each line of text, clockwise from the top left."""
        scale = DETECTION_PIXELS / max(page.shape)
        corners = None
        if min(page.shape) * scale >= 32:
            small = cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            corners = getattr(self._ocr(small), "boxes", None)
        return np.zeros((0, 4, 2), np.float32) if corners is None else np.array(corners, np.float32) / scale

    def read(self, line: Image) -> Text:
        # Its declared type is that of a later step.
        found: Any = self._ocr.recognize_txt([cv2.cvtColor(line, cv2.COLOR_GRAY2BGR)])
        return Text(found.txts[0], list(found.word_results[0].confs))

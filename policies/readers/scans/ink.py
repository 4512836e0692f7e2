"""What a scanned page shows besides its words: rules, bullets, and the size and weight of its type. All in pixels."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Image = NDArray[Any]

# The heights of a capital and of a small letter in common typefaces, as shares of the type size.
CAPITAL, SMALL_LETTER = 0.72, 0.5


class Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> tuple[slice, slice]:
        return slice(max(self.top, 0), max(self.bottom, 0)), slice(max(self.left, 0), max(self.right, 0))


def dark(page: Image) -> Image:
    """What is darker than its surroundings, so that neither a shaded cell nor a shadow counts."""
    return cv2.adaptiveThreshold(page, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 31, 25)


def shapes(mask: Image) -> list[Box]:
    _, _, found, _ = cv2.connectedComponentsWithStats(mask)
    return [Box(x, y, x + width, y + height) for x, y, width, height, _ in found[1:].tolist()]


def straight(mask: Image, width: int, height: int) -> Image:
    """The ink that lies in unbroken runs of at least this size."""
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((height | 1, width | 1), np.uint8))


def grown(mask: Image, width: int, height: int) -> Image:
    return cv2.dilate(mask, np.ones((height | 1, width | 1), np.uint8))


def runs(flags: ArrayLike) -> list[tuple[int, int]]:
    """The start and end of each stretch of true values."""
    edges = np.flatnonzero(np.diff(np.asarray(flags, np.int8), prepend=0, append=0)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def on_white(line: Image) -> Image:
    """Black on white, whatever the colours were."""
    darkest, paper, lightest = np.percentile(line, [1, 50, 99]).tolist()
    if lightest - paper > max(paper - darkest, 40):
        line, darkest, paper = 255 - line, 255 - lightest, 255 - paper
    return np.clip((line - darkest) * 255 / max(paper - darkest, 60), 0, 255).astype(np.uint8)


def letter_rows(line: Image) -> tuple[int, int, int] | None:
    """The rows where tall letters start, where small ones do, and the baseline."""
    profile = (line < 128).sum(axis=1)
    if not (bands := runs(profile > 0)):
        return None
    # The lines above and below may reach into the picture.
    top, bottom = max(bands, key=lambda band: profile[band[0] : band[1]].sum())
    rows = profile[top:bottom]
    dense = np.flatnonzero(rows >= 0.4 * np.percentile(rows, 75))
    tall = np.flatnonzero(rows >= 0.04 * rows.max())
    return top + int(tall[0]), top + int(dense[0]), top + int(dense[-1]) + 1


def stroke_width(line: Image) -> float:
    """Area over outline. Of a long line, the lighter half counts: a bold opening does not make it a heading."""
    widths = []
    for part in np.array_split(line, 2 if line.shape[1] > 8 * line.shape[0] else 1, axis=1):
        ink = np.clip(230 - part.astype(np.float32), 0, 200)
        widths.append(2 * float(ink.sum()) / max(float(np.hypot(*np.gradient(ink)).sum()), 1))
    return min(widths)


def struck_out(line: Image, small: int, base: int) -> list[tuple[int, int]]:
    """The stretches where a line runs through the middle of letters. A dash has none around it."""
    ink, height = line < 150, base - small
    middle = ink[small + height // 4 : base - height // 4]
    crossed = straight(middle.astype(np.uint8), round(2.6 * height), 1).any(axis=0)
    feet = ink[base - height // 4 : base]
    return [(left, right) for left, right in runs(crossed) if 0.1 < feet[:, left:right].mean() < 0.8]


def without_underlines(line: Image, small: int, base: int) -> Image:
    """The tail of a g may go too, so this is for a second attempt."""
    underlines = grown(straight((line < 150).astype(np.uint8), round(0.75 * (base - small)), 1), 3, 3)
    underlines[: base + 1] = 0
    return np.where(underlines, 255, line).astype(np.uint8)


def barred_words(line: Image, top: int, small: int, base: int) -> list[bool]:
    """For each word, whether a line runs across all of it, higher than the bar of a 4. An H has one too."""
    ink, height = line < 150, base - small
    band = ink[base - round(0.8 * height) : base - round(0.4 * height)]
    words = runs(grown(ink[top:base].astype(np.uint8), round(0.33 * height), 1).any(axis=0))
    inked = [left + np.flatnonzero(ink[top:base, left:right].any(axis=0)) for left, right in words]
    return [bool(band[:, columns[0] : columns[-1] + 1].all(axis=1).any()) for columns in inked]

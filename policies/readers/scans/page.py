"""Turns the picture of a page into positioned text, as `pdf.extract` gives it for a page of real text."""

import re
from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from policies.readers.scans import ink
from policies.readers.scans.engine import Engine, Text
from policies.readers.scans.ink import Box, Image

# The long side of a page, whatever size the file claims for it.
POINTS = 842
MAX_LINES = 1000
MAX_RULES = 400
# Confidences: below the first a line is noise, and below the second a figure is worth a look.
LEGIBLE, SURE = 0.6, 0.9

_TALL = re.compile(r"[A-Z0-9bdfhkl]")
_WORD = re.compile(r"\S+")
# What the recogniser leaves where it skips a word, as it does a lone underlined figure.
_SKIPPED = "  "
_TWO_FIGURES = re.compile(r"[a-z] \W?\d{1,3} \W?\d{1,2} [a-z]")
_LETTER_AS_DIGIT = re.compile(r"\d[OoIl]+(?![a-zA-Z])|(?<![a-zA-Z])[OoIl]+\d")


def read_page(picture: Image, engine: Engine) -> dict[str, Any]:
    """A span has its stroke width in place of boldness, which only the whole document can tell."""
    # Duplex scans have a blank back for most pages.
    picture, boxes = _upright(picture, engine) if ink.dark(picture).any() else (picture, [])
    scale = POINTS / max(picture.shape)
    record: dict[str, Any] = {"height": len(picture) * scale, "spans": [], "rules": [], "doubts": []}
    if not boxes:
        return record
    line_height = int(np.median([box.height for box in boxes]))
    inked = ink.dark(picture)
    rules, posts = ink.straight(inked, 3 * line_height, 1), ink.straight(inked, 1, round(1.3 * line_height))
    for box in boxes:
        # Large type has long strokes too, and a line through words is no rule.
        rules[box.top + box.height // 4 : box.bottom - box.height // 4, box.left : box.right] = 0
        if box.height > 1.3 * line_height:
            posts[box.area] = 0
    borders = ink.grown(rules | posts, 3, 3)
    cleared = cv2.inpaint(picture, borders, 1, cv2.INPAINT_NS) if borders.mean() < 0.1 else picture
    dots, strays = _left_over(inked & ~borders, boxes, line_height)
    for box in (boxes + strays)[:MAX_LINES]:
        for part in _cells(box, cleared, posts):
            _read_line(part, cleared, engine, record, SURE if box in strays else LEGIBLE)
    record["spans"] += [["•", dot.left, dot.right, dot.bottom + 4, 0, 0, []] for dot in dots]
    for span in record["spans"]:
        span[1:6] = [value * scale for value in span[1:6]]
    for name, mask in (("rules", ink.grown(rules, 9, 3)), ("posts", ink.grown(posts, 3, 9))):
        thin = [shape for shape in ink.shapes(mask) if min(shape.width, shape.height) < line_height / 2]
        record[name] = [[edge * scale for edge in shape] for shape in thin[:MAX_RULES]]
    return record


def _upright(picture: Image, engine: Engine) -> tuple[Image, list[Box]]:
    """The page turned so that its lines are level and the right way up, and the box of each line."""
    corners = engine.find_lines(picture)
    if len(corners) and np.ptp(corners[..., 1], axis=1).sum() > 1.5 * np.ptp(corners[..., 0], axis=1).sum():
        picture = np.ascontiguousarray(np.rot90(picture))
        corners = engine.find_lines(picture)
    if not len(corners):
        return picture, []
    edges = corners[:, 1] - corners[:, 0]
    longest = edges[np.argsort(-edges[:, 0])[: len(edges) // 3 + 1]]
    picture, boxes = _turned(picture, corners, float(np.degrees(np.median(np.arctan2(longest[:, 1], longest[:, 0])))))
    samples = [picture[box.area][:, : 10 * box.height] for box in sorted(boxes, key=lambda box: -box.width)[:3]]

    def confidence(turns: int) -> float:
        return sum(engine.read(np.rot90(sample, turns).copy()).confidence for sample in samples) / max(len(samples), 1)

    if (as_it_is := confidence(0)) < 0.95 and confidence(2) > as_it_is:
        height, width = picture.shape
        boxes = [Box(width - box.right, height - box.bottom, width - box.left, height - box.top) for box in boxes]
        picture = np.ascontiguousarray(np.rot90(picture, 2))
    return picture, boxes


def _turned(picture: Image, corners: NDArray[np.float32], degrees: float) -> tuple[Image, list[Box]]:
    height, width = picture.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    picture = cv2.warpAffine(picture, turn, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    moved = np.clip(cv2.transform(corners, turn), 0, [width, height]).round().astype(int)
    boxes = [Box(*line.min(axis=0).tolist(), *line.max(axis=0).tolist()) for line in moved]
    return picture, [box for box in boxes if min(box.width, box.height) > 5]


def _left_over(inked: Image, boxes: list[Box], line_height: int) -> tuple[list[Box], list[Box]]:
    """Bullets, and lone characters such as a figure in a table. The detector often misses both."""
    for box in boxes:
        inked[box.area] = 0
    dots, strays, margin = [], [], line_height // 5
    for shape in ink.shapes(ink.grown(inked, 2 * margin, 1))[:MAX_LINES]:
        shape = shape._replace(left=shape.left + margin, right=shape.right - margin)
        if shape.width < 2 or not any(box.top < (shape.top + shape.bottom) / 2 < box.bottom for box in boxes):
            continue
        if 0.12 < shape.height / line_height < 0.4 and abs(shape.width - shape.height) < 4:
            dots.append(shape)
        elif 0.4 <= shape.height / line_height < 1 and shape.width < 3 * line_height:
            around = (shape.left - margin, shape.top - margin, shape.right + margin, shape.bottom + margin)
            strays.append(Box(*(max(edge, 0) for edge in around)))
    return dots, strays


def _cells(box: Box, picture: Image, posts: Image) -> Iterator[Box]:
    """The parts of a line that a table's border or a wide gap divides."""
    line = ink.on_white(picture[box.area])
    if not (rows := ink.letter_rows(line)):
        return
    top, _, base = rows
    has_post = posts[box.area][top:base].max(axis=0)
    parts: list[list[int]] = []
    for left, right in ink.runs((line[top:base] < 150).any(axis=0)):
        if parts and left - parts[-1][1] < 1.6 * (base - top) and not has_post[parts[-1][1] : left].any():
            parts[-1][1] = right
        else:
            parts.append([left, right])
    for left, right in parts:
        yield box._replace(left=max(box.left + left - 4, 0), right=box.left + right + 4)


def _read_line(box: Box, picture: Image, engine: Engine, record: dict[str, Any], least: float) -> None:
    line = ink.on_white(picture[box.area])
    if not (rows := ink.letter_rows(line)) or rows[2] - rows[0] < 4:
        return
    top, small, base = rows
    struck = ink.struck_out(line, small, base)
    for left, right in struck:
        line[:, left:right] = 255
    found = engine.read(line) if line.min() < 128 else Text("", [])
    if _SKIPPED in found.text.strip():
        again = engine.read(ink.without_underlines(line, small, base))
        found = max(found, again, key=lambda each: len(each.text.split()))
    words = found.text.split()
    text = " ".join(without_amended_figures(words, ink.barred_words(line, top, small, base)))
    if struck or len(text.split()) < len(words):
        record["doubts"].append("Words that look struck out were left out" + (f" of “{text}”." if text else "."))
    if text and found.confidence >= least:
        size = (base - top) / (ink.CAPITAL if _TALL.search(text) else ink.SMALL_LETTER)
        stroke = ink.stroke_width(line[top : base + 2])
        record["spans"].append([text, box.left + 4, box.right - 4, box.top + base, size, stroke, []])
        record["doubts"] += [f"“{figure}” may be misread in “{text}”." for figure in doubtful_figures(found)]
        if (_SKIPPED in found.text.strip() and not struck) or _TWO_FIGURES.search(text):
            record["doubts"].append(f"A figure may be missing or struck out in “{text}”.")
    elif least == LEGIBLE and box.width > 4 * box.height and not struck:
        record["doubts"].append("A line was not legible and was left out.")


def without_amended_figures(words: list[str], barred: list[bool]) -> list[str]:
    """A line through one or two digits is too short to be sure of, unless the new figure stands beside them."""
    if len(barred) != len(words):
        return words
    figures = [at for at, word in enumerate(words) if any(map(str.isdigit, word))]
    standing = {at for at in figures if not barred[at]}
    amended = {at for at in figures if barred[at] and standing & {at - 1, at + 1}}
    return [word for at, word in enumerate(words) if at not in amended]


def doubtful_figures(found: Text) -> list[str]:
    return [
        word[0].rstrip(".,;:")
        for word in _WORD.finditer(found.text)
        if any(map(str.isdigit, word[0]))
        and (min(found.confidences[word.start() : word.end()]) < SURE or _LETTER_AS_DIGIT.search(word[0]))
    ]

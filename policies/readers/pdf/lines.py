"""Text as it sits on a page. Distances are in points, from the top left."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from spellchecker import SpellChecker

from policies.readers.blocks import Link, one_line
from policies.readers.numbering import split_number
from policies.readers.symbols import PRIVATE_USE, symbol

# Word sets its bullets in symbol fonts, which arrive as private-use characters.
BULLET = re.compile(r"[•◦▪‣●○■□➢►✓\ue000-\uf8ff]\s*|[-*–·]\s+")
_PREFIXES = {"co", "non", "pre", "re"}
_CHARACTERS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)} | {
    0xFFFE: "-",
    0x02: "-",
    0x2010: "-",
    0x7F: "•",
    **{PRIVATE_USE + ord(code): symbol("wingdings", ord(code)) for code in "üûþý"},
}

# Left, top, right and bottom.
Box = tuple[float, float, float, float]


class Grid(NamedTuple):
    """A ruled table. A merged cell's box stands at every place that it covers."""

    rows: list[list[Box]]
    cells: dict[Box, list["Span"]]


class Span(NamedTuple):
    text: str
    left: float
    right: float
    base: float
    # Zero for a bullet that is drawn, not typed.
    size: float
    bold: bool
    links: tuple[Link, ...] = ()
    # Set where this stands for a whole ruled table.
    grid: Grid | None = None


@dataclass(slots=True)
class Line:
    spans: list[Span]
    page: int
    base: float
    size: float
    bold: bool
    text: str
    # From the baseline above; None at the top of a page or column.
    gap: float | None = None
    rule_above: bool = False
    # The edges of the column.
    margin: float = 0
    edge: float = 0
    is_centred: bool = False

    @property
    def left(self) -> float:
        return self.spans[0].left

    @property
    def grid(self) -> Grid | None:
        return self.spans[0].grid

    @property
    def right(self) -> float:
        return self.spans[-1].right


@dataclass(slots=True)
class Page:
    height: float
    lines: list[Line]
    # Left, top, right and bottom of each level rule.
    rules: list[list[float]]
    # The same of each upright rule.
    posts: list[list[float]] = field(default_factory=list)
    # And of each wide shaded area.
    bands: list[list[float]] = field(default_factory=list)


def page_from(record: dict[str, Any], number: int) -> Page:
    spans = []
    for text, left, right, base, size, bold, linked in record["spans"]:
        links = tuple(
            Link(_clean(" ".join(word for word, _ in words)).strip(".,;:()"), url)
            for url, words in groupby(linked, key=lambda pair: pair[1])
        )
        if text := _clean(text):
            spans.append(Span(text, left, right, base, size, bold, links))
    posts = record.get("posts", [])
    return Page(record["height"], lines_from(spans, number, posts), record["rules"], posts, record.get("bands", []))


def _clean(text: str) -> str:
    return one_line(re.sub("\u00ad$", "-", text).translate(_CHARACTERS))


def lines_from(spans: Iterable[Span], page: int, posts: Sequence[Sequence[float]] = ()) -> list[Line]:
    rows: list[list[Span]] = []
    for span in sorted(spans, key=lambda span: span.base):
        is_level = rows and span.base - rows[-1][0].base < 0.45 * max(span.size, rows[-1][0].size)
        if is_level and not (span.grid or rows[-1][0].grid):
            rows[-1].append(span)
        else:
            rows.append([span])
    lines = []
    for row in rows:
        if joined := _join_markers(sorted(row, key=lambda span: span.left), posts):
            main = max(joined, key=lambda span: len(span.text))
            text = " ".join(span.text for span in joined)
            lines.append(Line(joined, page, main.base, main.size, all(span.bold for span in joined), text))
    return lines


def _join_markers(row: list[Span], posts: Sequence[Sequence[float]]) -> list[Span]:
    """A bullet or number belongs with the words after it, and is no cell of a table."""
    joined: list[Span] = []
    for span in row:
        last = joined[-1] if joined else None
        gap = (span.left - last.right) / span.size if last and span.size else 99
        is_ruled_off = (
            last
            and gap < 3.5
            and any(last.right - 2 < p[0] < span.left + 1 and p[1] < span.base - 1 < p[3] for p in posts)
        )
        if is_ruled_off or (last and last.text == "✓" and len(joined) > 1):
            joined.append(span)
        elif last and gap < 3.5 and (last.text in ("o", "l", "n") or BULLET.fullmatch(last.text + " ")):
            joined[-1] = span._replace(text="• " + span.text, left=last.left)
        elif last and gap < (5 if len(row) == 2 else 3.5) and _is_number(last.text, span.text):
            joined[-1] = span._replace(text=f"{last.text} {span.text}", left=last.left)
        elif last and gap < 0.4:
            text = last.text + " " * (gap > 0.1) + span.text
            joined[-1] = last._replace(text=text, right=max(last.right, span.right), links=last.links + span.links)
        else:
            joined.append(span)
    return [span for span in joined if span.size]


def _is_number(text: str, following: str) -> bool:
    """Before a figure, "1.5" may be a cell; "(a)" is a marker anywhere."""
    numbers, rest = split_number(text + " X")
    return bool(numbers) and rest == "X" and (following[0] not in "0123456789$€£" or text.endswith(")"))


def body_size(lines: Iterable[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10)


class Joiner:
    """Joins wrapped lines. The rest of the document says whether a hyphen at a line's end is part of the word."""

    def __init__(self, lines: list[Line]) -> None:
        self._words: set[str] = set()
        for line in lines:
            # The ends of a line may hold halves of words.
            self._words.update(word.strip('.,;:()"') for word in line.text.lower().split()[1:-1])
        self._words.update(
            word.strip(".,;:") for line in lines for word in line.text.lower().split()[:1] if "-" in word
        )

    def join(self, texts: list[str]) -> str:
        parts = []
        for text, following in zip(texts, [*texts[1:], ""], strict=False):
            if following and text[-1:] in "-–—/" and text[-2:-1].isalnum():
                parts.append(text[:-1] if text[-1] == "-" and self._is_one_word(text, following) else text)
            else:
                parts.append(text + " ")
        return "".join(parts).strip()

    def _is_one_word(self, text: str, following: str) -> bool:
        start, end = text.split()[-1][:-1].lower().lstrip('("“'), following.split()[0].rstrip('.,;:)"”?!')
        if not (start.isalpha() and end.isalpha() and end.islower()) or f"{start}-{end}" in self._words:
            return False
        if start + end in self._words:
            return True
        if start + end in self._english:
            return True
        return not all(half in self._words or half in self._english or half in _PREFIXES for half in (start, end))

    @cached_property
    def _english(self) -> SpellChecker:
        return SpellChecker()

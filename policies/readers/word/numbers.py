"""Word's automatic numbering. The file holds only the scheme, so the numbers are counted as Word counts them."""

import re
from typing import NamedTuple

from lxml.etree import _Element as Element

from policies.readers.numbering import letters, roman
from policies.readers.word.styles import Properties, Styles, W, integer, is_on, value

LEVELS = 9
MAX_LABEL_CHARACTERS = 40


class _Level(NamedTuple):
    format: str
    # Such as "%1.%2".
    pattern: str
    start: int
    is_legal: bool
    never_restarts: bool
    style: str


def _level(element: Element) -> _Level:
    return _Level(
        value(element, "numFmt") or "decimal",
        value(element, "lvlText")[:MAX_LABEL_CHARACTERS],
        integer(value(element, "start")),
        is_on(value(element, "isLgl")),
        value(element, "lvlRestart") == "0",
        value(element, "pStyle"),
    )


class Numbering:
    def __init__(self, numbering: Element, styles: Styles) -> None:
        schemes = {each.get(W + "abstractNumId", ""): each for each in numbering.iterfind(W + "abstractNum")}
        lists = {each.get(W + "numId", ""): each for each in numbering.iterfind(W + "num")}
        declared = {
            key: {integer(each.get(W + "ilvl")): _level(each) for each in scheme.findall(W + "lvl")[:LEVELS]}
            for key, scheme in schemes.items()
        }
        self._levels: dict[str, dict[int, _Level]] = {}
        # Lists of one scheme count on from each other, unless one of them sets a new start.
        self._counts: dict[str, dict[int, int]] = {}
        self._new_starts: dict[tuple[str, int], int] = {}
        counts: dict[str, dict[int, int]] = {}
        for key, element in lists.items():
            scheme = value(element, "abstractNumId")
            if link := value(schemes.get(scheme), "numStyleLink"):
                scheme = value(lists.get(styles.resolve(link).get("numId", "")), "abstractNumId")
            self._levels[key], self._counts[key] = dict(declared.get(scheme, {})), counts.setdefault(scheme, {})
            for override in element.iterfind(W + "lvlOverride"):
                depth = integer(override.get(W + "ilvl"))
                if (level := override.find(W + "lvl")) is not None:
                    self._levels[key][depth] = _level(level)
                if start := value(override, "startOverride"):
                    self._new_starts[key, depth] = integer(start)

    def depth(self, properties: Properties, style: str) -> int:
        """From 1; 0 for a paragraph in no list."""
        if not integer(key := properties.get("numId", "")):
            return 0
        by_style = next((at for at, level in self._levels.get(key, {}).items() if style and level.style == style), 0)
        return min(integer(properties.get("ilvl"), by_style), LEVELS - 1) + 1

    def is_bulleted(self, key: str, depth: int) -> bool:
        levels = self._levels.get(key, {})
        level = levels.get(depth - 1) or levels.get(0)
        return level is not None and level.format == "bullet"

    def count(self, key: str, depth: int) -> str:
        """The label of the list's next paragraph at this depth. Empty for a bullet."""
        levels, at = self._levels.get(key, {}), depth - 1
        if (level := levels.get(at)) is None:
            return ""
        counts = self._counts[key]
        counts[at] = self._new_starts.pop((key, at), counts.get(at, level.start - 1) + 1)
        for other, each in levels.items():
            if other < at:
                counts.setdefault(other, each.start)
            elif other > at and not each.never_restarts:
                counts.pop(other, None)

        def written(place: re.Match[str]) -> str:
            other = int(place[1]) - 1
            if other not in levels or other not in counts:
                return ""
            return _written(counts[other], "decimal" if level.is_legal else levels[other].format)

        label = "" if level.format == "bullet" else re.sub(r"%(\d)", written, level.pattern).strip()
        return label if any(map(str.isalnum, label)) else ""


def _written(number: int, format: str) -> str:
    if format.endswith(("Letter", "Roman")):
        text = letters(number) if format.endswith("Letter") else roman(number)
        return text.lower() if format.startswith("lower") else text
    return "" if format in ("none", "bullet") else f"{number:02}" if format == "decimalZero" else str(number)

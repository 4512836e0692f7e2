"""What differs between two answers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, TypedDict

from agents.core.answer import CITATION_MARK
from agents.models import Run, Step
from agents.oversight.review.private import privacy_of
from agents.tools.base import Privacy
from hrassist.text import numbers

LINK = re.compile(r"(?<!\\)\[([^\[\]]*)\]\([^()\s]*\)")
MARKUP = re.compile(r"\\(.)|\*\*|^> ?", re.MULTILINE)
# Comparing word by word takes quadratic time at worst, so longer answers are shown whole.
MAX_DIFFED_WORDS = 1000


class Said(TypedDict):
    outcome: str
    answer: str
    # Each as its place and its quotation. Ids and links change with every upload, so they are left out.
    sources: list[list[str]]
    # Of a replayed answer, the steps that tell the mask what to hide.
    readings: list[dict[str, Any]]


@dataclass(frozen=True)
class Piece:
    # "same", "removed" or "added".
    kind: str
    text: str


def said_by(run: Run, steps: Iterable[Step] = ()) -> Said:
    sources = [
        [" › ".join(filter(None, (item["document"], item.get("section")))), " ".join(item.get("quote", "").split())]
        for item in run.citations
    ]
    readings = [
        {name: getattr(step, name) for name in ("agent", "action", "action_input", "observation", "data")}
        for step in steps
        if privacy_of(step) != Privacy.OPEN
    ]
    return {"outcome": run.outcome or run.status, "answer": run.answer, "sources": sources, "readings": readings}


def plain(answer: str) -> str:
    text = LINK.sub(r"\1", CITATION_MARK.sub("", answer))
    return " ".join(MARKUP.sub(lambda found: found[1] or "", text).split())


def changes(before: Said, after: Said) -> list[str]:
    """Any of "outcome", "figures", "sources" and "wording"."""
    old, new = plain(before["answer"]), plain(after["answer"])
    differs = {
        "outcome": before["outcome"] != after["outcome"],
        "figures": {item.value for item in numbers.find(old)} != {item.value for item in numbers.find(new)},
        "sources": _quotes(before) != _quotes(after),
        "wording": old != new,
    }
    return [name for name, is_different in differs.items() if is_different]


def figures_only_in(text: str, other: str) -> list[str]:
    shared = {item.value for item in numbers.find(other)}
    return list(dict.fromkeys(text[item.start : item.end] for item in numbers.find(text) if item.value not in shared))


def diff(before: str, after: str) -> list[Piece]:
    old, new = before.split(), after.split()
    if max(len(old), len(new)) > MAX_DIFFED_WORDS and old != new:
        return [Piece("removed", before), Piece("added", after)]
    pieces = []
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=old == new).get_opcodes():
        gone, come = " ".join(old[start:end]), " ".join(new[new_start:new_end])
        pieces += [Piece("same", gone)] if tag == "equal" else [Piece("removed", gone), Piece("added", come)]
    return [piece for piece in pieces if piece.text]


def _quotes(said: Said) -> list[tuple[str, str]]:
    """Each document with the words quoted from it. A section that was only renumbered says the same."""
    return sorted((place.partition(" › ")[0] if quote else place, quote) for place, quote in said["sources"])

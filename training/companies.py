"""A fictional company's handbook and columns, as the product would hold them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from hrassist.ml import encoders
from hrassist.text import words
from policies import readers
from policies.passages import chunking, windows
from training.messages import Part

# A table's row is stored with its headers between the cells, so its phrase is found by its words.
SHARE_OF_PHRASE = 0.8


@dataclass(frozen=True)
class Window:
    # Counts through the company's passages.
    passage: int
    # Under its headings, as the encoders see it.
    text: str


class Company:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        described = tomllib.loads((folder / "company.toml").read_text("utf-8"))
        # What people call each header.
        self.balances: dict[str, str] = described.get("balances", {})
        self.columns: dict[str, str] = described.get("columns", {})
        self.standard: dict[str, str] = described.get("standard", {})
        self.services: dict[str, str] = described.get("services", {})

    @cached_property
    def windows(self) -> list[Window]:
        found: list[Window] = []
        for file in sorted(self.folder.glob("policies/*.md")):
            reading = readers.read(file.read_bytes(), file.name)
            for passage in chunking.split(reading):
                number = found[-1].passage + 1 if found else 0
                texts = (passage.text[start:end] for start, end in windows.split(passage.text))
                found += [
                    Window(number, chunking.embedded_text(reading.title, passage.headings, text)) for text in texts
                ]
        return found

    @cached_property
    def vectors(self) -> NDArray[np.float32]:
        return encoders.embedder(settings.BASE_ENCODER).passages([window.text for window in self.windows])

    def answering(self, part: Part) -> list[int]:
        return answering(part, [window.text for window in self.windows])


def answering(part: Part, texts: Sequence[str]) -> list[int]:
    """The places of the texts that hold one of the part's phrases."""
    if part.label not in ("policy", "sum", "eligible") or part.phrases == ("none",):
        return []
    found, folded = [], list(map(_folded, texts))
    for phrase in map(words.keys, part.phrases):
        exact = [at for at, text in enumerate(folded) if f" {' '.join(phrase)} " in text]
        shares = [sum(f" {key} " in text for key in phrase) / len(phrase) for text in folded]
        found += exact or [int(np.argmax(shares))] * (max(shares) >= SHARE_OF_PHRASE)
    return sorted(set(found))


@cache
def _folded(text: str) -> str:
    return f" {' '.join(words.keys(text))} "


@cache
def load(data: Path) -> dict[str, Company]:
    return {folder.name: Company(folder) for folder in sorted(data.glob("companies/*")) if folder.is_dir()}

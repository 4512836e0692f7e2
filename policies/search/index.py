"""This process's copy of every passage that answers, rebuilt when any process changes the documents."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import Value
from django.db.models.functions import Coalesce, NullIf
from numpy.typing import NDArray

from hrassist.system import generations
from policies.models import Chunk, Version
from policies.passages import windows
from policies.passages.chunking import embedded_text
from policies.search.abbreviations import Glossary
from policies.search.dictionary import english
from policies.search.keywords import Keywords

NAVIGATION_REPEATS = 3
MAX_NAVIGATION_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Entry:
    chunk_id: int
    document_id: int
    version_id: int
    position: int
    title: str
    headings: list[str]
    text: str
    digest: str
    is_recognised: bool
    heading_numbers: list[str]
    line_numbers: list[str]

    @property
    def full_text(self) -> str:
        return embedded_text(self.title, self.headings, self.text)


def _loose_lines(entries: list[Entry]) -> list[list[int]]:
    """The rows of each repeated passage that has neither a heading, a sentence nor a figure."""
    rows = defaultdict(list)
    for row, entry in enumerate(entries):
        if (
            not entry.headings
            and len(entry.text) <= MAX_NAVIGATION_CHARACTERS
            and not re.search(r"[\d.:!?]", entry.text)
        ):
            rows[entry.text].append(row)
    return [same for same in rows.values() if len(same) >= NAVIGATION_REPEATS]


class Index:
    """Rankers name a passage by its row in `entries`."""

    def __init__(self) -> None:
        chunks = Chunk.objects.filter(version__in=Version.objects.searchable()).order_by("version_id", "position")
        title = Coalesce(NullIf("version__title", Value("")), "version__document__title")
        columns = ("version__document_id", "version_id", "position", title, "headings", "text")
        details = ("digest", "is_recognised", "heading_numbers", "line_numbers")
        self.entries = [Entry(*row) for row in chunks.values_list("pk", *columns, *details)]
        self.keywords = Keywords(entry.full_text for entry in self.entries)
        # By version, so that a viewer learns only from what they may read.
        self.glossaries: dict[int, Glossary] = defaultdict(Glossary)
        for entry in self.entries:
            self.glossaries[entry.version_id].learn([entry.title, *entry.headings], entry.text)
        self._version_ids = np.array([entry.version_id for entry in self.entries], dtype=np.int64)
        self._windows: dict[int, list[tuple[int, int]]] = {}
        self._loose_lines = _loose_lines(self.entries)

    def rows_of(self, version_ids: Sequence[int]) -> NDArray[np.bool_]:
        """Without navigation: a few words, under no heading, that several of these documents repeat."""
        rows = np.isin(self._version_ids, version_ids)
        for same in self._loose_lines:
            if len({self.entries[row].document_id for row in same if rows[row]}) >= NAVIGATION_REPEATS:
                rows[same] = False
        return rows

    def glossaries_of(self, allowed: NDArray[np.bool_]) -> list[Glossary]:
        return [self.glossaries[int(pk)] for pk in np.unique(self._version_ids[allowed])]

    def windows(self, row: int) -> list[tuple[int, int]]:
        if row not in self._windows:
            self._windows[row] = windows.split(self.entries[row].text)
        return self._windows[row]

    @cached_property
    def spellings(self) -> list[str]:
        """What a typo may be mended to, the commonest first."""
        known = filter(str.isalpha, self.keywords.vocabulary)
        return sorted(known, key=lambda word: (-english().get(word, 0), word))

    @cached_property
    def rows_by_chunk(self) -> dict[int, int]:
        return {entry.chunk_id: row for row, entry in enumerate(self.entries)}

    @cached_property
    def rows_by_digest(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, entry in enumerate(self.entries):
            rows[entry.digest].append(row)
        return dict(rows)


current_index = generations.Cached(Index, generations.POLICIES)

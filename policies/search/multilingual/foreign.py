"""The passages that are not in English, with keywords in their own language and multilingual vectors."""

import threading
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from hrassist.ml.encoders import optional
from hrassist.text import languages, words
from policies.passages import windows
from policies.search.index import Entry, Index
from policies.search.keywords import Keywords
from policies.search.multilingual import arrays

Window = tuple[int, int]

# A shorter passage says too little about its language, and takes its document's.
MIN_CHARACTERS_FOR_LANGUAGE = 120

_by_index: WeakKeyDictionary[Index, "Passages"] = WeakKeyDictionary()
_lock = threading.Lock()


def of(index: Index) -> "Passages":
    with _lock:
        if index not in _by_index:
            _by_index[index] = Passages(index.entries)
        return _by_index[index]


def window_texts(entry: Entry) -> list[str]:
    heading = " › ".join(entry.headings[-2:]) or entry.title
    return [f"{heading}: {entry.text[start:end]}" for start, end in windows.split(entry.text)]


class Passages:
    def __init__(self, entries: list[Entry]) -> None:
        self._entries = entries
        self.languages = _languages(entries)
        self.mask = np.array([code != languages.ENGLISH for code in self.languages], dtype=np.bool_)
        self._rows = [int(row) for row in np.flatnonzero(self.mask)]
        # By the passage's digest: one vector for each of its windows.
        self._vectors: dict[str, NDArray[np.float32]] = {}
        self._saved: set[str] = set()
        self._read_at: int | None = None
        self._lock = threading.Lock()

    def by_keyword(self, question: str, allowed: NDArray[np.bool_], limit: int) -> list[int]:
        scores: dict[int, float] = {}
        spoken = np.array(self.languages)
        for language in sorted(set(spoken[allowed & self.mask].tolist())):
            query = " ".join(words.search_terms(question, language))
            scores |= self._keywords.best(query, allowed & (spoken == language), limit)
        return sorted(scores, key=lambda row: -scores[row])[:limit]

    def nearest(self, vector: NDArray[np.float32], allowed: NDArray[np.bool_], limit: int) -> dict[Window, float]:
        found = {
            (row, number): similarity
            for row in self._rows
            if allowed[row] and (stored := self._vectors.get(self._entries[row].digest)) is not None
            for number, similarity in enumerate((stored @ vector).tolist())
        }
        return dict(sorted(found.items(), key=lambda item: -item[1])[:limit])

    def embed(self, limit: int, first: tuple[int, ...] = ()) -> int:
        """Embed up to `limit` passages that have no vectors yet, starting with the rows in `first`."""
        with self._lock:
            self._read()
            waiting = {self._entries[row].digest: self._entries[row] for row in (*first, *self._rows)}
            batch = [entry for digest, entry in waiting.items() if digest not in self._vectors][:limit]
        if not batch or (embedder := optional.multilingual_embedder()) is None:
            return 0
        texts = [window_texts(entry) for entry in batch]
        vectors = embedder.passages([text for group in texts for text in group])
        groups = np.split(vectors, np.cumsum([len(group) for group in texts])[:-1])
        with self._lock:
            self._vectors |= {entry.digest: group for entry, group in zip(batch, groups, strict=True)}
        return len(batch)

    def save(self) -> None:
        """Share the vectors with other processes, and drop those of passages that are gone."""
        with self._lock:
            self._read()
            if self._saved != set(self._vectors):
                self._write()

    @cached_property
    def _keywords(self) -> Keywords:
        return Keywords(
            "" if code == languages.ENGLISH else " ".join(words.search_terms(entry.full_text, code))
            for entry, code in zip(self._entries, self.languages, strict=True)
        )

    @property
    def _path(self) -> Path:
        recipe = (settings.MULTILINGUAL_EMBEDDING_MODEL, windows.MAX_CHARACTERS, windows.ENOUGH_CHARACTERS)
        return Path(settings.DATA_DIR) / "cache" / arrays.file_name("multilingual", *recipe)

    def _read(self) -> None:
        """Take what another process has stored since."""
        changed_at = self._path.stat().st_mtime_ns if self._path.exists() else None
        if changed_at == self._read_at:
            return
        self._read_at, stored = changed_at, arrays.read(self._path)
        if not stored:
            return
        current = {self._entries[row].digest: self._entries[row] for row in self._rows}
        groups = np.split(stored["vectors"].astype(np.float32), np.cumsum(stored["counts"])[:-1])
        for digest, group in zip(stored["digests"].tolist(), groups, strict=True):
            if digest in current and len(group) == len(windows.split(current[digest].text)):
                self._vectors[digest] = group
        self._saved = set(stored["digests"].tolist())

    def _write(self) -> None:
        self._saved, groups = set(self._vectors), list(self._vectors.values())
        if not groups:
            arrays.write(self._path, {})
            return
        vectors = np.concatenate(groups).astype(np.float16)
        arrays.write(self._path, {"digests": list(self._vectors), "counts": list(map(len, groups)), "vectors": vectors})


def _languages(entries: list[Entry]) -> list[str]:
    found = [
        languages.detect(entry.text) if len(entry.text) >= MIN_CHARACTERS_FOR_LANGUAGE else "" for entry in entries
    ]
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    short: dict[int, list[str]] = defaultdict(list)
    for entry, code in zip(entries, found, strict=True):
        if code:
            votes[entry.version_id][code] += 1
        else:
            short[entry.version_id].append(entry.text)
    usual = {
        version: votes[version].most_common(1)[0][0] if votes[version] else languages.detect("\n".join(texts))
        for version, texts in short.items()
    }
    return [code or usual[entry.version_id] for entry, code in zip(entries, found, strict=True)]

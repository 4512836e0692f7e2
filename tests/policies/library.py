"""Fixtures for the tests of indexing and search."""

import zlib

import numpy as np
import pytest

from hrassist.employees.access import Viewer
from hrassist.ml import encoders
from hrassist.ml.encoders import optional
from hrassist.text.words import keys as words
from policies import search, services
from policies.models import DocumentQuerySet


class WordEncoders:
    """Stands in for both models. It counts shared words, and knows that a velocipede is a bike."""

    def __init__(self):
        self.available, self.dimensions, self.embedded, self.judged = True, 256, [], []

    def load(self, name):
        if not self.available:
            raise encoders.ModelUnavailable(f"{name} is not here.")
        return self

    def queries(self, texts):
        vectors = np.full((len(texts), self.dimensions), 1e-4, dtype=np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in words(text.replace("velocipede", "bike")):
                vector[zlib.crc32(word.encode()) % self.dimensions] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def passages(self, texts):
        self.embedded += texts
        return self.queries(texts)

    def scores(self, query, passages, max_tokens):
        self.judged += passages
        return self.queries(passages) @ self.queries([query])[0]


class Library:
    def __init__(self, cast, models, monkeypatch):
        self.models, self.hr, self.viewer = models, cast.hr.user, Viewer.of(cast.employee.user)
        self._monkeypatch = monkeypatch

    def add(self, text, name="guide.md"):
        return services.add_version(name, name, text.encode(), actor=self.hr)

    def publish(self, text, name="guide.md"):
        version = self.add(text, name)
        services.index_version(version.pk)
        version.refresh_from_db()
        return version

    def found(self, query, k=5):
        return [hit.passage for hit in search.search(self.viewer, query, k)]

    def keep_for_hr(self, name):
        def visible_to(documents, viewer):
            return documents.all() if viewer.is_hr else documents.exclude(source=name)

        self._monkeypatch.setattr(DocumentQuerySet, "visible_to", visible_to)


@pytest.fixture(name="library")
def library_fixture(cast, monkeypatch, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    models = WordEncoders()
    monkeypatch.setattr(encoders, "embedder", models.load)
    monkeypatch.setattr(optional, "request_reader", lambda: None)
    monkeypatch.setattr(encoders, "reranker", models.load)
    monkeypatch.setattr(optional, "request_reader", lambda: None)
    return Library(cast, models, monkeypatch)


def stored_files(tmp_path):
    return list((tmp_path / "media").glob("policies/*"))

import numpy as np
import pytest
from django.core import serializers

from policies.models import Embedding
from policies.passages import embeddings
from policies.search import vectors
from policies.search.index import current_index
from tests.policies.library import library_fixture  # noqa: F401

LONG = " ".join(f"Rule {number} asks riders to keep the shed tidy and its door shut." for number in range(12))


def sections(count):
    return "# Guide\n\n" + "\n\n".join(f"## Shed {number}\n\n{LONG}" for number in range(count))


def by_brute_force(index, query, allowed, limit):
    scores = {
        (row, stored.window): float((stored.vector.astype(np.float64) * query).sum())
        for stored in Embedding.objects.all()
        for row in index.rows_by_digest.get(stored.digest, ())
        if allowed[row]
    }
    return sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))[:limit]


def nearest(library, text, limit=100):
    index = current_index()
    everything = np.ones(len(index.entries), dtype=np.bool_)
    return vectors.nearest(index, embeddings.active().name, library.models.queries([text])[0], everything, limit)


def test_each_window_is_embedded_under_its_headings(library):
    library.publish(sections(1))
    index = current_index()
    expected = [f"Guide › Shed 0\n{LONG[start:end]}" for start, end in index.windows(0)]
    assert len(expected) > 1
    assert library.models.embedded == expected
    assert next(iter(nearest(library, expected[-1]))) == (0, len(expected) - 1)


@pytest.mark.parametrize("spread", [1, 1e-3, 0], ids=["distinct", "nearly tied", "tied"])
def test_results_are_those_of_brute_force_whatever_is_allowed(library, monkeypatch, spread):
    dice = np.random.default_rng(1)
    centre = dice.normal(size=256)

    def near_centre(texts):
        made = centre + spread * dice.normal(size=(len(texts), 256))
        return (made / np.linalg.norm(made, axis=1, keepdims=True)).astype(np.float32)

    monkeypatch.setattr(library.models, "passages", near_centre)
    # Earlier tests gave these texts other vectors under the same name.
    monkeypatch.setattr(vectors, "_memory", vectors._MatrixCache())
    library.publish(sections(60))
    library.publish(sections(30))
    library.publish(sections(10), "copy.md")
    index = current_index()
    for share in (0, 0.1, 0.6, 0.9, 1):
        allowed, query = dice.random(len(index.entries)) < share, near_centre("ab").mean(axis=0) * 0.9
        for limit in (1, 7, 500):
            found = vectors.nearest(index, embeddings.active().name, query, allowed, limit)
            assert list(found.items()) == by_brute_force(index, query, allowed, limit)


def test_vectors_of_another_model_or_size_are_never_compared(library):
    library.publish(sections(1))
    index, allowed, query = current_index(), np.array([True]), library.models.queries(["shed"])[0]
    assert vectors.nearest(index, embeddings.active().name, query, allowed, 5)
    assert vectors.nearest(index, "another/model", query, allowed, 5) == {}
    assert vectors.nearest(index, embeddings.active().name, query[:128], allowed, 5) == {}


def test_an_upload_reads_only_its_own_vectors(library, monkeypatch):
    library.publish(sections(5))
    before, read, asked = nearest(library, "shed"), vectors._read, []
    monkeypatch.setattr(vectors, "_read", lambda *args: asked.extend(args[2]) or read(*args))
    library.publish("# Boats\n\nMoor at the quay.", "boats.md")
    assert nearest(library, "shed").items() > before.items()
    assert set(asked) <= {current_index().entries[-1].digest}


def test_vectors_survive_a_dump_and_load(library):
    library.publish(sections(1))
    before, dump = nearest(library, "shed"), serializers.serialize("json", Embedding.objects.all())
    Embedding.objects.all().delete()
    for row in serializers.deserialize("json", dump):
        row.save()
    query = library.models.queries(["shed"])[0]
    assert by_brute_force(current_index(), query, [True], 100) == list(before.items())

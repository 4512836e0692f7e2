from types import SimpleNamespace

import numpy as np
import pytest

from hrassist.employees.access import Viewer
from hrassist.ml.encoders import optional
from policies import answers, search, tasks
from policies.models import Chunk, Embedding
from policies.search import ranking
from tests.policies.library import library_fixture  # noqa: F401

GUIDE = "# Guide\n## Travel\n### Cycling\nLock your bike.\n### Driving\nPark outside."
TERMS = """# Guide
## Quiet Working Day
You may book a Quiet Working Day. Ask the Board of Trustees or the Internal Tools (IT) team about Away Leave (AL).
## Cycle Allowance Rate
The CTW (Cycle To Work) scheme pays it. Show your ZQ badge in the Zone Quarter.
## Others
Ask the Kitchen Porter or the Kiln Painter. The Night Desk is the Night Desk, not the New Dock.
"""


def test_a_hit_says_where_its_passage_stands(library):
    version = library.publish(GUIDE)
    chunk = Chunk.objects.get(position=1)
    [hit] = search.search(library.viewer, "where do I park?", k=1)
    assert (hit.document, hit.headings, hit.section) == ("Guide", ("Travel", "Driving"), "Travel › Driving")
    assert (hit.chunk_id, hit.version_id, hit.position, hit.passage) == (chunk.pk, version.pk, 1, "Park outside.")
    assert hit.url == f"/policies/{version.document_id}/?passage={chunk.pk}#passage"


def test_meaning_finds_a_passage_that_shares_no_word_among_many(library):
    rooms = "".join(f"## Room {n}\nIt is warm.\n" for n in range(70))
    library.publish(f"# Guide\n{rooms}## Cycling\nLock your bike.")
    assert library.found("velocipede", 1) == ["Lock your bike."]


@pytest.fixture
def answered_by(library, monkeypatch):
    """Among twelve passages, the reranker likes only the one with these words. Gives the list of those that it read."""
    models, rooms = library.models, "".join(f"## Room {n}\nIt is warm.\n" for n in range(ranking.RERANKED - 1))
    library.publish(f"# Guide\n{rooms}## Cycling\nLock your bike.")
    reader = SimpleNamespace(read=lambda text, before: SimpleNamespace(vector=models.queries([text])[0]))
    monkeypatch.setattr(optional, "request_reader", lambda: reader)

    def choose(words):
        def scores(query, passages, max_tokens):
            models.judged += passages
            return np.array([6.0 if words in text else -10.0 for text in passages])

        monkeypatch.setattr(models, "scores", scores)
        return models.judged

    return choose


def test_the_reranker_stops_when_no_other_passage_could_come_first(library, answered_by):
    read = answered_by("bike")
    found = library.found("lock your bike", 20)
    assert (found[0], len(found), len(read)) == ("Lock your bike.", ranking.RERANKED, ranking.READ_FIRST)


def test_the_reranker_reads_on_while_nothing_answers(library, answered_by):
    answered_by("bike")
    assert library.found("warm", 1) == ["Lock your bike."]


def test_a_passage_that_is_to_be_quoted_is_read_however_unlikely(library, answered_by):
    read, chunks = answered_by("bike"), list(Chunk.objects.order_by("position").values_list("pk", flat=True))
    for pk in chunks[:-1]:
        read.clear()
        hit = answers.quote(library.viewer, "lock your bike", "", [pk, *chunks]).extracts[0].hit
        assert any(f"{hit.headings[-1]}\n" in text for text in read)


def test_restricted_passages_neither_reach_the_reranker_nor_crowd_others_out(library):
    library.publish("".join(f"## Bike {n}\nSecret bike.\n" for n in range(70)), "secret.md")
    library.publish(GUIDE)
    library.keep_for_hr("secret.md")
    assert library.found("secret bike") == ["Lock your bike.", "Park outside."]
    assert library.found("velocipede", 1) == ["Lock your bike."]
    assert not any("Secret" in text for text in library.models.judged)
    assert search.search(Viewer.of(library.hr), "secret bike")[0].passage == "Secret bike."


def test_restricted_documents_leave_no_trace_in_keyword_scores(library):
    library.models.available = False
    library.keep_for_hr("secret.md")
    library.publish(GUIDE)
    [before] = search.search(library.viewer, "bike")
    library.publish("Bike bike bike.", "secret.md")
    assert search.search(library.viewer, "bike") == [before]


def test_a_deactivated_account_finds_nothing(library):
    library.publish(GUIDE)
    library.viewer.user.is_active = False
    assert library.found("bike") == []


def test_without_models_search_uses_stemmed_keywords_and_vectors_come_later(library, caplog):
    library.models.available = False
    library.publish(GUIDE)
    assert (library.found("locking bikes"), library.found("velocipede")) == (["Lock your bike."], [])
    search.warm_up()
    assert search.is_keyword_only()
    assert "keywords" in caplog.text

    library.models.available = True
    tasks.fill_missing_vectors()
    assert library.found("velocipede", 1) == ["Lock your bike."]
    assert (search.warm_up(), search.is_keyword_only()) == (None, False)


def test_vectors_of_another_model_are_never_compared(library, settings):
    library.publish(GUIDE)
    settings.EMBEDDING_MODEL, library.models.dimensions = "another/model", 128
    assert library.found("velocipede") == []
    tasks.fill_missing_vectors()
    assert library.found("velocipede", 1) == ["Lock your bike."]
    assert Embedding.objects.count() == 4


@pytest.mark.parametrize("query", ["", "  ", "?!", "\0"])
def test_a_query_without_words_finds_nothing(library, query):
    library.publish(GUIDE)
    assert library.found(query) == []


@pytest.mark.parametrize("passages", [2, 20])
def test_a_search_costs_the_same_queries_at_any_size(library, django_assert_max_num_queries, passages):
    library.publish("".join(f"## Room {n}\nIt is warm.\n" for n in range(passages)))
    search.warm_up()
    with django_assert_max_num_queries(7):
        assert len(library.found("warm", passages)) == passages


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("my AL, or al?", "my Away Leave, or Away Leave?"),
        ("is ctw paid", "is Cycle To Work paid"),
        ("two QWDs and a qwd", "two Quiet Working Day and a Quiet Working Day"),
        ("is it for IT?", "is it for Internal Tools?"),
        ("the nd", "the Night Desk"),
    ],
)
def test_abbreviations_are_spelled_out(library, text, expanded):
    library.publish(TERMS)
    assert search.expand_query(library.viewer, text) == expanded


@pytest.mark.parametrize(
    "text", ["my car", "a bot", "my zq", "the KP", "IS IT PAID", "qwd@example.com", "Away Leave (AL)", "the 2nd", "xyz"]
)
def test_words_ties_and_addresses_are_left_alone(library, text):
    library.publish(TERMS)
    assert search.expand_query(library.viewer, text) == text


def test_search_spells_abbreviations_out_itself(library):
    library.models.available = False
    library.publish(TERMS)
    assert search.search(library.viewer, "qwd")[0].section == "Quiet Working Day"


def test_abbreviations_are_not_learned_from_restricted_documents(library):
    library.publish(TERMS, "secret.md")
    library.keep_for_hr("secret.md")
    assert search.expand_query(library.viewer, "AL qwd") == "AL qwd"
    assert search.expand_query(Viewer.of(library.hr), "AL qwd") == "Away Leave Quiet Working Day"

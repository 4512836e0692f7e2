import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.text import languages, words
from policies.search import multilingual
from policies.search.index import current_index
from policies.search.multilingual import filipino, foreign
from tests.policies.library import library_fixture  # noqa: F401

GERMAN = "# Urlaub\n\nDer Antrag auf Urlaub ist zwei Wochen vorher bei der Führungskraft zu stellen."


@pytest.fixture(autouse=True)
def own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


def everything():
    index = current_index()
    return index, index.rows_of([entry.version_id for entry in index.entries])


@pytest.mark.parametrize(
    "text", ["wfh polcy", "vl sl bal", "Ana de la Cruz email", "José Muñoz", "per diem in LA", "résumé tips", "12 * 4"]
)
def test_terse_english_typos_and_names_are_english(text):
    assert languages.detect(text) == "en"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("paid ba maternity leave", "tl"),
        ("wann kommt das gehalt", "de"),
        ("¿Cuál es mi sueldo?", "es"),
        ("年假有几天", "zh"),
    ],
)
def test_other_languages_are_named(text, code):
    assert languages.detect(text) == code


@given(st.text() | st.lists(st.sampled_from(["ko", "ang", "sa", "ba", "sahod", "?", "x"])).map(" ".join))
def test_any_text_has_a_language_and_a_translation_without_particles(text):
    assert len(languages.detect(text)) == 2
    assert "ang" not in filipino.to_english(text).split()


def test_filipino_becomes_english_through_affixes_and_owners():
    assert filipino.to_english("Magkano ang sahod ko?") == "how much is my salary?"
    assert filipino.to_english("magreresign") == "resign"


def test_keywords_suit_the_language():
    assert words.search_terms("Anträge", "de") == words.search_terms("Antrag", "de")
    assert words.search_terms("试用期", "zh") == ["试用", "用期"]


def test_an_english_library_embeds_nothing_more(library):
    library.publish("# Bikes\n\nYou may park a bike in the yard.")
    library.models.embedded.clear()
    index, allowed = everything()
    assert not multilingual.applies(index, "bike parkng", allowed)
    assert (multilingual.embed_waiting(), library.models.embedded) == (0, [])


def test_foreign_vectors_are_kept_for_other_processes_and_dropped_with_their_text(library):
    library.publish(GERMAN)
    assert multilingual.embed_waiting() == 1
    old = current_index().entries
    assert foreign.Passages(old).embed(10) == 0
    library.publish("# Bikes\n\nYou may park a bike in the yard.")
    multilingual.embed_waiting()
    assert foreign.Passages(old).embed(10) == 1


def test_without_the_models_nothing_is_ranked(library):
    library.publish(GERMAN)
    index, allowed = everything()
    assert multilingual.applies(index, "leave request", allowed)
    assert [row for row, _, _ in multilingual.rank(index, "Antrag auf Urlaub", allowed, 3)] == [0]
    library.models.available = False
    assert multilingual.rank(index, "Antrag auf Urlaub", allowed, 3) == []

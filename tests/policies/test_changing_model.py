import pytest
from django.core.management import CommandError, call_command

from hrassist.ml import encoders
from policies import tasks
from policies.models import Embedding
from policies.passages import embeddings
from tests.policies.library import WordEncoders, library_fixture  # noqa: F401

GUIDE = "# Guide\n\n## Bike\n\nPark a bike in the shed.\n\n## Boat\n\nMoor at the quay.\n\n## Car\n\nUse the yard."


@pytest.fixture
def models(library, settings, monkeypatch):
    """A library indexed with "old", just after the setting became "new"."""
    both = {"old": WordEncoders(), "new": WordEncoders()}
    both["new"].dimensions = 128
    load = encoders.embedder
    monkeypatch.setattr(encoders, "embedder", lambda name: both[name].load(name) if name in both else load(name))
    monkeypatch.setattr(embeddings, "PASSAGES_PER_BATCH", 1)
    settings.EMBEDDING_MODEL = "old"
    library.publish(GUIDE)
    settings.EMBEDDING_MODEL = "new"
    return both


def stored():
    return set(Embedding.objects.values_list("model", "dimensions"))


def finds_by_meaning(library):
    return library.found("velocipede", 1) == ["Park a bike in the shed."]


def test_the_old_model_answers_until_the_new_one_covers_everything(library, models):
    for _ in range(3):
        assert embeddings.active() == ("old", models["old"])
        assert finds_by_meaning(library)
        assert "Meanwhile search uses old" in embeddings.notice()
        assert embeddings.fill_missing(1) == 1
    assert (embeddings.active().name, embeddings.embedder(), embeddings.notice()) == ("new", models["new"], None)
    assert finds_by_meaning(library)
    tasks.fill_missing_vectors()
    assert stored() == {("new", 128)}
    assert finds_by_meaning(library)


def test_an_upload_during_the_change_is_embedded_for_both(library, models):
    library.publish("# Skates\n\nLeave skates at the door.", "skates.md")
    assert models["old"].embedded[-1:] == models["new"].embedded == ["Skates\nLeave skates at the door."]
    assert embeddings.active().name == "old"


def test_an_interrupted_change_resumes_without_repeating_work(library, models, capsys):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embeddings.reindex(progress=interrupt)
    assert embeddings.active().name == "old"
    call_command("reindex_policies")
    assert capsys.readouterr().out == "Indexed 2 passages with new.\n"
    assert (models["new"].embedded, stored()) == (models["old"].embedded, {("new", 128)})


def test_changing_back_costs_nothing(models, settings):
    embeddings.fill_missing(1)
    settings.EMBEDDING_MODEL = "old"
    assert (embeddings.fill_missing(), stored()) == (0, {("old", 256)})


def test_a_new_model_that_does_not_load_loses_nothing(library, models):
    models["new"].available = False
    tasks.fill_missing_vectors()
    with pytest.raises(CommandError, match="new is not here"):
        call_command("reindex_policies")
    assert embeddings.notice() == "new is not here. Policy search uses old until that is put right."
    assert finds_by_meaning(library)


def test_without_the_old_model_the_new_one_starts_at_once(library, models):
    models["old"].available = False
    assert embeddings.active().name == "new"
    assert library.found("quay", 1) == ["Moor at the quay."]


def test_a_name_whose_dimensions_changed_is_another_model(library, models, settings):
    settings.EMBEDDING_MODEL, models["old"].dimensions = "old", 64
    assert library.found("quay", 1) == ["Moor at the quay."]
    assert (embeddings.fill_missing(), stored()) == (3, {("old", 64)})
    assert finds_by_meaning(library)


def test_an_import_finishes_the_change(models, tmp_path):
    (tmp_path / "skates.md").write_text("# Skates\n\nLeave skates at the door.")
    call_command("import_policies", tmp_path / "skates.md")
    assert (embeddings.active().name, stored()) == ("new", {("new", 128)})

import pytest

from agents.reasoners.planning import classifying, router


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(classifying, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


def test_a_result_is_computed_once_for_each_recipe(folder):
    assert classifying.cached("one", lambda: 1) == 1
    assert classifying.cached("one", lambda: 2) == 1
    assert classifying.cached("two", lambda: 2) == 2


def test_a_damaged_result_is_computed_again(folder):
    classifying.cached("one", lambda: 1)
    (stored,) = folder.rglob("*.pkl")
    stored.write_bytes(b"")

    assert classifying.cached("one", lambda: 2) == 2


def test_the_router_works_without_an_encoder_or_a_cache(folder):
    folder.write_text("A file, where the folder should be.")
    labelled = {"pay": ["my salary", "my wage"], "leave": ["book a holiday", "a day off"], "hello": ["hi", "hello"]}

    odds = router.Router(labelled, None).probabilities("holiday please")

    assert max(odds, key=odds.get) == "leave"
    assert sum(odds.values()) == pytest.approx(1)

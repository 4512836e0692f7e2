import threading

import pytest

from agents.services import ask
from hrassist.ml.encoders import ModelUnavailable, cache, fetching, optional
from policies.services import PolicyFile
from tests.publishing import import_files


@pytest.fixture
def hub(monkeypatch):
    """The multilingual models are missing. Asking for one waits until `answers` is set, and then fails."""
    prepare, answers, tried = cache.prepare, threading.Event(), []

    def slowly(name):
        if name not in fetching.multilingual_models():
            return prepare(name)
        tried.append(name)
        assert threading.current_thread().name == "fetching"
        answers.wait()
        raise ModelUnavailable("No network.")

    monkeypatch.setattr(fetching, "_fetcher", None)
    monkeypatch.setattr(cache, "prepare", slowly)
    monkeypatch.setattr(cache, "is_cached", lambda name: name not in fetching.multilingual_models())
    yield answers, tried
    answers.set()


def test_nothing_is_fetched_until_it_is_needed(hub):
    assert fetching.in_background().thread is None


def test_a_question_in_another_language_is_answered_while_its_models_are_fetched(hub, cast):
    import_files([PolicyFile("a.md", "a.md", b"# Leave\n\nFive days may be carried over.")], actor=None)
    fetcher = fetching.in_background()
    run = ask(cast.employee.user, "Wie viele Urlaubstage darf ich in das nächste Jahr mitnehmen?")
    assert (run.status, fetcher.thread.is_alive()) == ("done", True)
    hub[0].set()
    fetcher.thread.join()


def test_every_model_is_tried_once_and_a_failure_is_only_logged(hub, settings, caplog):
    answers, tried = hub
    answers.set()
    settings.PREFETCH_MULTILINGUAL = True
    fetcher = fetching.in_background()
    fetcher.thread.join()
    assert optional.multilingual_reranker() is None
    fetcher.thread.join()
    assert tried == fetching.multilingual_models()
    assert "No network." in caplog.text

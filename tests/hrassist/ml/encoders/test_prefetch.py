from hrassist.ml.encoders import ModelUnavailable, cache
from hrassist.system.running import prefetch


def test_nothing_is_fetched_by_default():
    assert prefetch.start() is None


def test_both_models_are_tried_and_a_failure_is_only_logged(settings, monkeypatch, caplog):
    tried = []

    def prepare(name):
        tried.append(name)
        raise ModelUnavailable("No network.")

    monkeypatch.setattr(cache, "prepare", prepare)
    settings.PREFETCH_MULTILINGUAL = True
    prefetch.start().join()

    assert tried == [
        settings.MULTILINGUAL_MESSAGE_MODEL,
        settings.MULTILINGUAL_EMBEDDING_MODEL,
        settings.MULTILINGUAL_RERANKER_MODEL,
    ]
    assert "No network." in caplog.text

import base64

import numpy as np
import pytest

from hrassist.ml.encoders import ModelUnavailable
from hrassist.ml.llm import embedder as remote
from policies.passages import embeddings
from tests.policies.library import WordEncoders, library_fixture  # noqa: F401
from tests.scripted_model import SILENCE, Response, error

GUIDE = "# Guide\n\n## Bike\n\nPark a bike in the shed.\n\n## Boat\n\nMoor at the quay."


def vectors(request, encode=lambda vector: base64.b64encode(vector.tobytes()).decode()):
    """Out of order, and not of unit length."""
    made = 3 * WordEncoders().queries(request.body["input"])
    return Response({"data": [{"index": at, "embedding": encode(vector)} for at, vector in enumerate(made)][::-1]})


@pytest.fixture(autouse=True)
def chosen(model, settings):
    settings.MODEL, settings.EMBEDDING_MODEL = "", "openai:scripted-vectors"
    remote.named.cache_clear()
    yield remote.named(settings.EMBEDDING_MODEL)
    remote.named.cache_clear()


@pytest.mark.parametrize("reply", [vectors, lambda request: vectors(request, np.ndarray.tolist)])
def test_vectors_come_back_in_order_and_of_unit_length(model, chosen, reply):
    model.script(reply)
    assert np.allclose(chosen.passages(["bike", "boat"]), WordEncoders().queries(["bike", "boat"]))
    assert (model.requests[0].path, model.requests[0].body["model"]) == ("/v1/embeddings", "scripted-vectors")


def test_azure_is_asked_by_deployment(model, chosen, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "scripted")
    model.script(vectors)
    chosen.queries(["bike"])
    assert model.requests[0].path.startswith("/openai/deployments/scripted-vectors/embeddings?")


@pytest.mark.parametrize("texts", [[""] * 101, ["語" * 9000] * 40], ids=["many", "long"])
def test_requests_keep_within_the_providers_limits(model, chosen, texts):
    model.script(vectors, vectors)
    assert len(chosen.passages(texts)) == len(texts)
    for request in model.requests:
        sizes = [len(text.encode()) for text in request.body["input"]]
        assert len(sizes) <= 100 and 0 < min(sizes) <= max(sizes) <= 8192 and sum(sizes) <= 300_000


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (error(401), "did not accept the key"),
        (error(429), "rate limit"),
        (SILENCE, "in time"),
        (Response("<html>Sign in</html>"), "one vector for each text"),
        *(
            (Response({"data": data}), "one vector for each text")
            for data in ([], None, [1], [{"embedding": [0, 0]}], [{"embedding": [None]}], [{"embedding": "abc"}])
        ),
    ],
)
def test_a_fault_is_named_and_the_server_is_left_alone_for_a_while(model, chosen, monkeypatch, reply, cause):
    if reply is SILENCE:
        monkeypatch.setattr(remote, "QUESTION_SECONDS", 0.5)
    model.script(reply)
    for _ in range(2):
        with pytest.raises(ModelUnavailable, match=cause):
            chosen.queries(["bike"])


def test_an_outage_falls_back_to_keywords_says_so_and_heals(library, model, chosen, caplog):
    model.script(vectors, vectors, vectors)
    library.publish(GUIDE)
    assert library.found("velocipede", 1) == ["Park a bike in the shed."]
    model.script(error(503))
    assert library.found("quay", 1) == ["Moor at the quay."]
    assert "HTTP 503" in caplog.text
    assert embeddings.embedder() is None
    assert "(HTTP 503). Policy search uses keywords" in embeddings.notice()
    library.publish("# Skates\n\nLeave skates at the door.", "skates.md")
    assert library.found("skates", 1) == ["Leave skates at the door."]
    chosen._resting_until = 0
    model.script(vectors, vectors)
    assert (embeddings.fill_missing(), embeddings.notice()) == (1, None)


def test_start_up_says_that_questions_leave_the_machine(library, model, caplog):
    model.script(vectors)
    embeddings.announce()
    assert "employees' policy questions are sent" in caplog.text


def test_choosing_a_local_model_stops_all_sending_at_once(library, model, settings):
    model.script(vectors, vectors)
    library.publish(GUIDE)
    settings.EMBEDDING_MODEL = "local"
    assert library.found("quay", 1) == ["Moor at the quay."]
    library.publish("# Skates\n\nLeave skates at the door.", "skates.md")
    embeddings.fill_missing()
    assert len(model.requests) == 2

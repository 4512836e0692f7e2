import json
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from django.urls import reverse

from agents.services import ask
from hrassist.ml.llm import breaker, client, replies, servers
from hrassist.ml.llm.replies import ModelFailure
from tests.scripted_model import HANG_UP, KEY, SILENCE, Response, completion, error

HI = completion("Hi.")
# The reply, how often it is asked for, the cause, and whether it stops later calls.
FAULTS = {
    "timeout": (SILENCE, 2, "in time", True),
    "lost connection": (HANG_UP, 2, "could not be reached", True),
    "rate limit": (error(429), 2, "rate limit", True),
    "long wait": (Response({}, 429, {"Retry-After": "90"}), 1, "rate limit", True),
    "above the rate limit alone": (error(429, "Request too large for this model"), 1, "rate limit", False),
    "quota": (error(429, code="insufficient_quota"), 1, "quota is used up", True),
    "wrong key": (error(401, f"Incorrect key: {KEY}"), 1, "did not accept the key", True),
    "no access": (error(403), 1, "denied access", True),
    "unknown model": (error(404), 1, "no such model", True),
    "server error": (error(500), 2, "HTTP 500", False),
    "gateway": (Response("<h1>Bad gateway</h1>", 502), 2, "HTTP 502", True),
    "bad request": (error(400), 1, "rejected the request", False),
    "filtered prompt": (error(400, code="content_filter"), 1, "content filter", False),
    "filtered reply": (Response({"choices": [{"finish_reason": "content_filter"}]}), 1, "content filter", False),
    "refusal": (completion(refusal="No."), 1, "refused", False),
    "long prompt": (error(400, code="context_length_exceeded"), 1, "context window", False),
    "long local prompt": (error(500, "the request exceeds the available context size"), 1, "context window", False),
    "cut off": (completion("You have", finish_reason="length"), 2, "cut off", False),
    "empty": (completion(""), 2, "empty", False),
    "only thinking": (completion("<think>Let me see"), 2, "empty", False),
    "web page": (Response("<html>Sign in</html>"), 2, "not a chat completion", False),
    "no choices": (Response({"choices": []}), 2, "not a chat completion", False),
    "huge": (completion("x" * replies.MAX_REPLY_BYTES), 1, "too large", False),
}


def complete():
    return client.complete([{"role": "user", "content": "Hello"}], [])


def fail(match=None):
    with pytest.raises(ModelFailure, match=match) as failure:
        complete()
    return failure.value


def outage():
    return breaker.outage(servers.current())


def let_the_rest_pass(monkeypatch):
    later = breaker.time.time() + breaker.REST_SECONDS + 1
    monkeypatch.setattr(breaker, "time", SimpleNamespace(time=lambda: later))


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(client, "time", SimpleNamespace(monotonic=time.monotonic, sleep=waits.append))
    return waits


@pytest.mark.parametrize(("reply", "times", "cause", "is_outage"), FAULTS.values(), ids=FAULTS)
def test_each_fault_ends_in_a_labelled_answer_with_its_cause(
    cast, each_provider, settings, waits, reply, times, cause, is_outage
):
    settings.MODEL_TIMEOUT_SECONDS = 1 if reply is SILENCE else 30
    each_provider.script(*[reply] * times)
    run = ask(cast.employee.user, "How many days of annual leave do I have left?")
    assert run.reasoner == "fallback" and "12 days" in run.answer
    assert cause in run.steps.get(action="fallback").observation
    assert bool(outage()) == is_outage


def test_each_attempt_is_kept_as_sent_and_received(each_provider):
    each_provider.script(error(503), completion(""), HI)
    exchanges = complete().exchanges
    assert [exchange.sent for exchange in exchanges] == [request.body for request in each_provider.requests]
    assert [json.loads(exchange.received) for exchange in exchanges] == [error(503).body, completion("").body, HI.body]
    assert [bool(exchange.error) for exchange in exchanges] == [True, True, False]


def test_a_key_that_the_server_repeats_is_not_kept(each_provider):
    each_provider.script(error(401, f"Wrong: {KEY} or sk-scr******cret."))
    [exchange] = fail().exchanges
    assert "Wrong: [key] or [key]." in exchange.received


@pytest.mark.parametrize(("value", "least", "most"), [("7", 7, 7), ("date", 0, 12), ("soon", 0, 1), ("nan", 0, 1)])
def test_retry_after_is_honoured(each_provider, waits, value, least, most):
    value = formatdate(time.time() + 12, usegmt=True) if value == "date" else value
    each_provider.script(Response({}, 429, {"Retry-After": value}), HI)
    assert complete().text == "Hi."
    assert len(waits) == 1 and least <= waits[0] <= most


def test_a_cut_off_reply_gets_more_room(model):
    model.script(completion("You", finish_reason="length"), HI)
    assert [exchange.sent["max_tokens"] for exchange in complete().exchanges] == [4096, 8192]


@pytest.mark.parametrize("is_cache_down", [False, True])
def test_an_outage_fails_later_calls_at_once_until_one_probe_succeeds(model, monkeypatch, is_cache_down):
    def down(*arguments):
        raise ConnectionError

    def while_probing(request):
        with servers.trying(server):
            fail("was not asked")
        return HI

    server = servers.current()
    if is_cache_down:
        monkeypatch.setattr(breaker, "cache", SimpleNamespace(get=down, set=down, add=down, delete=down))
    model.script(*[error(503)] * 4, while_probing, HI)
    for _round in range(2):
        assert len(fail("HTTP 503").exchanges) == 2
        assert fail("was not asked.*HTTP 503").spend.model_calls == 0
        let_the_rest_pass(monkeypatch)
    assert complete().text == complete().text == "Hi."
    assert not outage()


def test_only_three_server_errors_in_a_row_are_an_outage(model):
    model.script(*[error(500)] * 4, HI, *[error(500)] * 6)
    fail(), fail(), complete(), fail(), fail()
    assert not outage()
    fail()
    assert "HTTP 500" in outage().cause


def test_the_admin_home_names_the_cause_of_an_outage(cast, model, client):
    client.force_login(cast.hr.user)
    assert "is not answering" not in client.get(reverse("admin:index")).text
    model.script(error(429, code="insufficient_quota"))
    fail()
    assert "quota is used up" in client.get(reverse("admin:index")).text

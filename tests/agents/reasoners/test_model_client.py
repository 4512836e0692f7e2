import threading
from contextlib import suppress

import pytest
from django.db import connections
from hypothesis import given
from hypothesis import strategies as st

from agents.models import Run
from hrassist.ml.llm import client, providers, replies
from hrassist.ml.llm.replies import ModelFailure, Spend, ToolCall
from tests.scripted_model import KEY, calls, completion, raw_call, serving


def complete():
    return client.complete([{"role": "user", "content": "Hello"}], [])


def test_a_request_carries_the_key_and_nothing_that_reasoning_models_reject(model):
    model.script(completion("Hi."))
    assert complete() == replies.Reply("Hi.", [], Spend(1, 700, 30))
    [request] = model.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert set(request.body) == {"model", "messages", "max_tokens"}


def test_azure_is_addressed_by_deployment_with_its_own_key(model, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-key")
    monkeypatch.setenv("OPENAI_API_VERSION", "2025-04-01-preview")
    model.script(completion("Hi."))
    complete()
    [request] = model.requests
    assert request.path == "/openai/deployments/scripted/chat/completions?api-version=2025-04-01-preview"
    assert request.headers["api-key"] == "azure-key"
    assert KEY not in str(request.headers)


@pytest.mark.parametrize("each_provider", ["azure"], indirect=True)
def test_entra_id_tokens_are_used_and_renewed(each_provider, settings, monkeypatch):
    each_provider.script(*[completion("Hi.")] * 3)
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", "fixed")
    complete()
    settings.AZURE_OPENAI_ENTRA_ID = True
    for token in ("first", "renewed"):
        monkeypatch.setattr(providers, "entra_tokens", lambda token=token: lambda: token)
        complete()
    sent = [request.headers["Authorization"] for request in each_provider.requests]
    assert sent == ["Bearer fixed", "Bearer first", "Bearer renewed"]
    assert all(KEY not in str(request.headers) for request in each_provider.requests)


@pytest.mark.parametrize(("error", "cause"), [(ImportError, r"\.\[entra\]"), (OSError, "gave no token")])
def test_a_failure_of_entra_id_is_named(model, settings, monkeypatch, error, cause):
    def stand_in():
        raise error

    settings.AZURE_OPENAI_ENTRA_ID = True
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", model.url)
    monkeypatch.setattr(providers, "entra_tokens", stand_in)
    with pytest.raises(ModelFailure, match=cause):
        complete()


def test_cached_tokens_are_counted(model):
    reply = completion("Hi.")
    reply.body["usage"]["prompt_tokens_details"] = {"cached_tokens": 512}
    model.script(reply)
    assert complete().spend == Spend(1, 700, 30, 512)


def test_a_local_server_needs_no_key(model, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    model.script(completion("Hi."))
    assert complete().text == "Hi."


def test_nothing_is_sent_without_a_model_name_whatever_keys_are_set(model, settings):
    settings.MODEL = ""
    with pytest.raises(ModelFailure, match="No language model"):
        complete()
    assert not model.requests


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [("AZURE_OPENAI_ENDPOINT", None, "AZURE_OPENAI_API_KEY is not set"), ("OPENAI_API_KEY", "“key”", "characters")],
)
def test_a_missing_or_mangled_key_is_named(model, monkeypatch, name, value, cause):
    monkeypatch.setenv(name, value or model.url)
    with pytest.raises(ModelFailure, match=cause):
        complete()


def test_a_wasted_reply_is_still_counted(model):
    model.script(completion(""), completion("Hi."))
    assert complete().spend == Spend(2, 1400, 60)


@pytest.mark.parametrize("content", ["<think>Perhaps 99.</think>\nHi.", "Perhaps 99.</think>Hi."])
def test_thinking_is_not_part_of_the_reply(model, content):
    model.script(completion(content))
    assert complete().text == "Hi."


def test_a_server_may_send_arguments_as_an_object_and_no_usage(model):
    reply = calls(raw_call("calculate", {"expression": "1"}))
    del reply.body["usage"]
    model.script(reply)
    assert complete() == replies.Reply("", [ToolCall("calculate", '{"expression": "1"}')], Spend(1))


@given(st.integers(0, 150), st.binary(max_size=4))
def test_a_damaged_reply_is_read_or_refused(position, damage):
    body = b'{"choices":[{"message":{"content":"Hi","tool_calls":[{"function":{"name":"a","arguments":"{}"}}]}}]}'
    with suppress(ModelFailure):
        reply = replies.read(body[:position] + damage + body[position + 1 :])
        assert reply.text or reply.calls


def test_no_pooled_database_connection_is_held_during_the_call(model, transactional_db):
    Run.objects.count()
    database, released = connections["default"], threading.Event()

    def reply(request):
        if database.connection is None:
            released.set()
        return completion("Hi.")

    model.script(reply)
    complete()
    assert released.is_set() == (database.vendor != "sqlite")


def test_the_suite_stops_a_call_to_a_server_that_the_fixture_did_not_start(db, settings, monkeypatch):
    with serving() as other:
        settings.MODEL = "scripted"
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        with pytest.raises(pytest.fail.Exception, match="only a scripted model"):
            complete()
        assert not other.requests


def test_running_out_of_script_fails_the_test(model, monkeypatch, allowed_model_servers):
    with pytest.raises(AssertionError, match="run out"), serving() as other, suppress(ModelFailure):
        allowed_model_servers.append(other.url)
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        complete()

import threading
from contextlib import suppress

import pytest
from django.db import connections
from hypothesis import given
from hypothesis import strategies as st

from agents.models import Run
from hrassist.llm import client, replies
from hrassist.llm.replies import ModelFailure, Spend, ToolCall
from tests.scripted_model import KEY, SILENCE, Response, calls, completion, error, raw_call, serving


def complete():
    return client.complete([{"role": "user", "content": "Hello"}], [])


def test_a_request_carries_the_key_and_nothing_that_reasoning_models_reject(model):
    model.script(completion("Hi."))
    assert complete() == replies.Reply("Hi.", [], Spend(1, 700, 30))
    [request] = model.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert set(request.body) == {"model", "messages", "tools"}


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


def test_a_local_server_needs_no_key(model, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    model.script(completion("Hi."))
    assert complete().text == "Hi."


def test_nothing_is_sent_without_a_model_name_whatever_keys_are_set(model, settings):
    settings.MODEL = ""
    with pytest.raises(ModelFailure, match="HRASSIST_MODEL"):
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


@pytest.mark.parametrize(
    ("reply", "times", "cause"),
    [
        (error(401, f"Incorrect key: {KEY}"), 1, "did not accept the key"),
        (error(404), 1, "no such model"),
        (error(400, code="content_filter"), 1, "content filter"),
        (error(429), 2, "rate limit"),
        (error(503), 2, "HTTP 503"),
        (completion(""), 2, "empty"),
        (completion("<think>Let me see"), 2, "empty"),
        (completion("You have", finish_reason="length"), 2, "cut off"),
        (completion(refusal="No."), 1, "refused"),
        (Response("<html>Sign in</html>"), 2, "not a chat completion"),
        (Response({"choices": []}), 2, "not a chat completion"),
        (completion("x" * replies.MAX_REPLY_BYTES), 1, "too large"),
    ],
)
def test_each_fault_ends_in_a_cause_after_bounded_retries(model, reply, times, cause):
    model.script(*[reply] * times)
    with pytest.raises(ModelFailure, match=cause) as failure:
        complete()
    assert KEY not in str(failure.value)


def test_a_silent_server_times_out(model, settings):
    settings.MODEL_TIMEOUT_SECONDS = 0.3
    model.script(SILENCE, SILENCE)
    with pytest.raises(ModelFailure, match="in time"):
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


def test_no_database_connection_is_held_during_the_call(model, transactional_db):
    Run.objects.count()
    database, released = connections["default"], threading.Event()

    def reply(request):
        if database.connection is None:
            released.set()
        return completion("Hi.")

    model.script(reply)
    complete()
    assert released.is_set()


def test_the_suite_stops_a_call_to_a_server_that_the_fixture_did_not_start(settings, monkeypatch):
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

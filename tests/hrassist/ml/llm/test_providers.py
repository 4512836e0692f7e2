"""Each provider's shapes, through the real SDK."""

import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.reasoners.model.schemas import tool_schemas
from agents.services import ask
from agents.tools import registry
from hrassist.language_model import checking, in_use, services, tasks
from hrassist.ml.llm import breaker, client, probing, responses, servers
from hrassist.ml.llm.replies import CutOff, ModelFailure, Spend
from tests import provider_stand_ins as kinds
from tests.provider_stand_ins import ANSWER, EVERY_KIND, KEY, MODEL, QUESTION

HELLO = [{"role": "user", "content": "Reply with the one word: ready"}]


def server_for(fake, **changes):
    return replace(services.server_at(fake.provider, fake.typed_address, KEY), model=MODEL, **changes)


@pytest.fixture
def named_in_environment(stand_in, settings, monkeypatch):
    def name(kind):
        fake, settings.MODEL = stand_in(kind), MODEL
        address, key = ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY")
        if fake.provider != "azure":
            address, key = "OPENAI_BASE_URL", "OPENAI_API_KEY"
        monkeypatch.setenv(address, f"{fake.address}/")
        monkeypatch.setenv(key, KEY)
        return fake

    return name


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_after_its_test_a_provider_refuses_nothing_of_a_whole_run(kind, stand_in, cast):
    fake = stand_in(kind)
    assert MODEL in checking.models_of(server_for(fake)) or fake.provider == "azure"
    server = checking.tested(server_for(fake))
    fake.refusals.clear()
    with servers.trying(server):
        run = ask(cast.employee.user, QUESTION)
    assert (run.reasoner, run.answer, fake.refusals) == ("model", ANSWER, [])
    assert server.dialect.has_tools == (kind not in (kinds.AzureWithoutResponses, kinds.Ollama, kinds.LlamaCpp))


@pytest.mark.parametrize("kind", [kinds.OpenAI, kinds.Azure])
def test_the_responses_api_is_used_untested_and_gets_its_reasoning_back(kind, named_in_environment, cast):
    fake = named_in_environment(kind)
    assert ask(cast.employee.user, QUESTION).answer == ANSWER
    assert {request.url.path.rpartition("/")[2] for request in fake.requests} == {"responses"}
    assert [item.get("type") for item in fake.bodies[-1]["input"]].count("reasoning") == 1
    assert client.complete(HELLO, []).spend == Spend(1, 700, 30, 512)


def test_entra_id_tokens_serve_azures_v1_api(named_in_environment, monkeypatch):
    named_in_environment(kinds.Azure)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "not-this-one")
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", KEY)
    assert client.complete(HELLO, []).text == "ready"


@pytest.mark.parametrize("kind", [kinds.Gemini, kinds.DeepSeek])
@pytest.mark.parametrize("carried", [{}, {"from": "another server", "reasoning_content": "?", "extra_content": {}}])
def test_a_call_that_the_server_did_not_make_goes_as_data(kind, carried, stand_in):
    fake = stand_in(kind)
    call = {"id": "call00003", "type": "function", "function": {"name": "look_up", "arguments": "{}"}}
    made = {"role": "assistant", "content": "", "tool_calls": [call], "carried": carried}
    result = {"role": "tool", "tool_call_id": "call00003", "content": "Under the mat."}
    client.ask(checking.tested(server_for(fake)), [*HELLO, made, result], probing.TOOLS)
    [turn] = fake.bodies[-1]["messages"]
    assert turn["role"] == "user" and turn["content"].endswith("Result of look_up {}:\nUnder the mat.")


def test_an_argument_that_loses_its_empty_choice_can_be_left_out():
    for schema in kinds.within(tool_schemas(registry.AGENTS)):
        required = [schema["properties"][name] for name in schema.get("required", ())]
        assert not any("" in argument.get("enum", ()) for argument in required)


def test_a_long_prompt_leaves_vllm_room_for_the_reply(stand_in):
    fake = stand_in(kinds.Vllm)
    reply = client.ask(server_for(fake), [{"role": "user", "content": "word " * 13_500 + HELLO[0]["content"]}], [])
    assert reply.text == "ready" and fake.bodies[0]["max_tokens"] == 2000


def test_a_question_never_teaches_the_client_and_start_up_does_once(named_in_environment):
    fake = named_in_environment(kinds.Ollama)
    with pytest.raises(ModelFailure, match="HTTP 400"):
        client.complete(HELLO, probing.TOOLS)
    assert len(fake.requests) == 1
    tasks.find_dialect()
    fake.requests.clear()
    tasks.find_dialect()
    assert client.complete(HELLO, probing.TOOLS).text == "ready"
    assert ["response_format" in body for body in fake.bodies] == [True]


def test_a_server_that_is_down_at_start_up_is_tried_again(named_in_environment):
    fake = named_in_environment(kinds.DeepSeek)
    fake.outage = (503, "Loading model")
    tasks.find_dialect()
    assert in_use.server().dialect is None and breaker.outage(in_use.server()).reason == "Loading model"
    fake.outage = None
    tasks.find_dialect()
    assert in_use.server().dialect.signs_calls and not breaker.outage(in_use.server())


@pytest.mark.parametrize("tools", ["native", "json"])
def test_start_up_sends_nothing_when_the_operator_has_chosen(named_in_environment, settings, tools):
    fake, settings.MODEL_TOOLS = named_in_environment(kinds.Compatible), tools
    tasks.find_dialect()
    assert not fake.requests


@pytest.mark.parametrize(
    ("kind", "status", "message", "cause", "is_outage"),
    [
        (kinds.Anthropic, 400, "Your credit balance is too low to access the Anthropic API.", "quota is used", True),
        (kinds.DeepSeek, 402, "Insufficient Balance", "quota is used", True),
        (kinds.OpenAI, 429, "You exceeded your current quota, please check your plan.", "quota is used", True),
        (kinds.Gemini, *kinds.Gemini.wrong_key, "did not accept the key", True),
        (kinds.Gemini, 400, "The input token count (9) exceeds the maximum allowed (8).", "context window", False),
        (kinds.Vllm, 400, "However, the model's context length is only 8 tokens.", "context window", False),
        (kinds.Vllm, 400, "The prompt is longer than the maximum model length of 8.", "context window", False),
    ],
)
def test_each_providers_error_is_read_as_what_it_is(stand_in, kind, status, message, cause, is_outage):
    fake = stand_in(kind)
    fake.outage = (status, message)
    with pytest.raises(client.CallFailure, match=cause) as raised:
        client.ask(server_for(fake), HELLO, [])
    assert (raised.value.is_outage, len(fake.requests)) == (is_outage, 1)
    assert message.startswith(raised.value.fault.reason) and raised.value.fault.reason


def test_geminis_limit_for_a_minute_is_waited_out(stand_in, monkeypatch):
    fake, waits = stand_in(kinds.Gemini), []
    fake.outage = (429, "You exceeded your current quota, please check your plan.\nPlease retry in 12.5s.")
    monkeypatch.setattr(client.time, "sleep", lambda seconds: (waits.append(seconds), setattr(fake, "outage", None)))
    assert (client.ask(server_for(fake), HELLO, []).text, waits) == ("ready", [12.5])


TEXT = {"type": "message", "content": [{"type": "output_text", "text": "You have"}]}


@pytest.mark.parametrize(
    ("response", "failure", "cause"),
    [
        ({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}, CutOff, "cut off"),
        ({"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}, ModelFailure, "refused"),
        (
            {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]},
            ModelFailure,
            "refused",
        ),
        ({"status": "failed", "error": {"code": "server_error"}}, ModelFailure, "did not finish"),
        ({"output": [{"type": "reasoning", "id": "rs_1", "summary": []}]}, ModelFailure, "empty"),
    ],
)
def test_an_unfinished_response_is_never_an_answer(response, failure, cause):
    with pytest.raises(failure, match=cause):
        responses.read(json.dumps({"output": [TEXT], **response}).encode())


@given(st.integers(0, 150), st.binary(max_size=4))
def test_a_damaged_response_is_read_or_refused(position, damage):
    body = json.dumps({"output": [TEXT, {"type": "function_call", "name": "a", "arguments": "{}"}]}).encode()
    with suppress(ModelFailure):
        reply = responses.read(body[:position] + damage + body[position + 1 :])
        assert reply.text or reply.calls

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.reasoners.model.schemas import tool_schemas
from agents.services import ask
from agents.tools import registry
from hrassist.ml.llm import client, json_mode
from hrassist.ml.llm.replies import ModelFailure, Reply, Spend, ToolCall
from tests.scripted_model import completion, references

PARAMETERS = {"type": "object", "properties": {"note": {"type": "string"}, "values": {"type": "object"}}}
TOOLS = [{"type": "function", "function": {"name": "add", "parameters": PARAMETERS}}]


def written(tool, **arguments):
    return completion(json.dumps({"calls": [{"tool": tool, "arguments": arguments}]}))


def complete():
    return client.complete([{"role": "user", "content": "Hello"}], TOOLS)


def test_calls_are_read_back_from_json(each_provider, settings):
    settings.MODEL_TOOLS = "json"
    each_provider.script(written("add", note=None, values='{"a": 1}'))
    assert complete().calls == [ToolCall("add", '{"values":{"a":1}}')]
    assert "tools" not in each_provider.requests[0].body


def test_broken_json_is_never_an_answer(model, settings):
    settings.MODEL_TOOLS = "json"
    model.script(completion('{"calls": [{"tool"'), completion('{"calls": []}'))
    with pytest.raises(ModelFailure, match="not the JSON"):
        complete()


def test_a_whole_run_works_in_plain_turns(cast, each_provider, settings):
    settings.MODEL_TOOLS = "json"
    each_provider.script(
        written("calculate", thought="I multiply.", expression="6 * 7"),
        lambda request: written("final_answer", text=references(request)[-1], outcome=None),
    )
    run = ask(cast.employee.user, "What is 6 times 7?")
    assert run.reasoner == "model" and run.answer.endswith("= **42**")
    system, *turns = each_provider.messages
    assert '"name":"query_records"' in system["content"] and "Result of calculate" in turns[-1]["content"]
    assert [turn["role"] for turn in turns] == ["user", "assistant"] * (len(turns) // 2) + ["user"]


def test_the_schema_of_every_tool_is_strict():
    def check(schema):
        assert set(schema) <= {"type", "description", "enum", "anyOf", "items", "properties", *closing}
        if schema.get("type") == "object":
            assert [schema[key] for key in closing] == [list(schema["properties"]), False]
        items = [schema["items"]] if "items" in schema else []
        for inner in (*schema.get("properties", {}).values(), *schema.get("anyOf", []), *items):
            check(inner)

    closing = ("required", "additionalProperties")
    check(json_mode.response_format(tool_schemas(registry.AGENTS))["json_schema"]["schema"])


@given(st.integers(0, 70), st.text(max_size=4))
def test_damaged_json_is_read_or_refused(position, damage):
    text = '{"calls":[{"tool":"add","arguments":{"note":"a","values":"{}"}}]}'
    with suppress(ModelFailure):
        reply = json_mode.read(Reply(text[:position] + damage + text[position + 1 :], [], Spend()), TOOLS)
        assert reply.calls and all(isinstance(json.loads(call.arguments), dict) for call in reply.calls)

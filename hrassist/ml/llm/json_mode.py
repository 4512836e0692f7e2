"""Tool calls for servers that have none: described in the prompt, and read back from a JSON reply."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from hrassist.ml.llm.replies import Reply, ToolCall, UnusableReply

INSTRUCTIONS = Path(__file__).with_suffix(".md").read_text("utf-8")
Schema = dict[str, Any]


class _Call(BaseModel):
    tool: str
    arguments: dict[str, Any] = {}


class _Calls(BaseModel):
    calls: list[_Call] = Field(min_length=1)


def turns(messages: list[Any], tools: list[Any]) -> list[dict[str, str]]:
    """Only system, user and assistant turns, and never two of a role in a row: some chat templates insist."""
    plain: list[tuple[str, str]] = []
    names: dict[str, str] = {}
    for message in messages:
        role, content = message["role"], message.get("content") or ""
        if calls := message.get("tool_calls"):
            names |= {call["id"]: call["function"]["name"] for call in calls}
            content = _dumps({"calls": [_written(call["function"]) for call in calls]})
        elif role == "tool":
            role, content = "user", f"Result of {names.get(message['tool_call_id'], 'the call')}:\n{content}"
        plain.append((role, content))
    if tools:
        described = INSTRUCTIONS + "\n".join(_dumps(tool["function"]) for tool in tools)
        plain.insert(1 if plain and plain[0][0] == "system" else 0, ("system", described))
    merged: list[dict[str, str]] = []
    for role, content in plain:
        if merged and merged[-1]["role"] == role:
            merged[-1]["content"] += f"\n\n{content}"
        else:
            merged.append({"role": role, "content": content})
    return merged


def response_format(tools: list[Any]) -> Schema:
    options = [
        _closed({"tool": {"type": "string", "enum": [name]}, "arguments": _strict_object(parameters)})
        for name, parameters in _parameters(tools).items()
    ]
    schema = _closed({"calls": {"type": "array", "items": {"anyOf": options}}})
    return {"type": "json_schema", "json_schema": {"name": "tool_calls", "strict": True, "schema": schema}}


def read(reply: Reply, tools: list[Any]) -> Reply:
    """Prose stays prose, as it would from a server with tool calls. Broken JSON is never passed on as an answer."""
    text = reply.text
    if reply.calls or not (text.startswith(("{", "```")) or '"calls"' in text):
        return reply
    try:
        written = _Calls.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError:
        raise UnusableReply("The model's reply was not the JSON that was asked for.", reply.spend) from None
    known = _parameters(tools)
    calls = [ToolCall(call.tool, _dumps(_restored(call.arguments, known.get(call.tool, {})))) for call in written.calls]
    return replace(reply, text="", calls=calls)


def _parameters(tools: list[Any]) -> dict[str, Schema]:
    return {tool["function"]["name"]: tool["function"].get("parameters", {}) for tool in tools}


def _written(function: dict[str, str]) -> dict[str, Any]:
    return {"tool": function["name"], "arguments": _loads(function["arguments"])}


def _closed(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _strict_object(schema: Schema) -> Schema:
    """Strict servers require every property, so an optional one may be null."""
    required = schema.get("required", [])
    return _closed(
        {
            name: _strict(item) if name in required else {"anyOf": [_strict(item), {"type": "null"}]}
            for name, item in schema.get("properties", {}).items()
        }
    )


def _strict(schema: Schema) -> Schema:
    if "anyOf" in schema:
        return {"anyOf": [_strict(option) for option in schema["anyOf"]]}
    if "properties" in schema:
        return _strict_object(schema)
    if schema.get("type") == "object":
        # A strict schema cannot leave keys open.
        return {"type": "string", "description": "A JSON object, written as a string."}
    if schema.get("type") == "array":
        return {"type": "array", "items": _strict(schema.get("items", {}))}
    return {"type": schema.get("type", "string"), **({"enum": schema["enum"]} if "enum" in schema else {})}


def _restored(value: Any, schema: Schema) -> Any:
    """Undoes what `_strict` asked of the model."""
    if isinstance(value, dict):
        properties = schema.get("properties", {})
        return {key: _restored(item, properties.get(key, {})) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_restored(item, schema.get("items", {})) for item in value]
    return _loads(value) if isinstance(value, str) and schema.get("type") == "object" else value


def _loads(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

"""The body of a request, in the form that one server takes.

Callers write messages and tools as for Chat Completions. An assistant message with tool calls may also hold `carried`:
the `Reply.carried` of the reply that made those calls.
"""

from dataclasses import dataclass
from typing import Any

from hrassist.ml.llm import json_mode, responses

Message = dict[str, Any]


@dataclass(frozen=True)
class Dialect:
    """Temperature, stop and tool_choice are never sent: reasoning models and some servers reject them.

    It is stored as JSON, so a new field needs a default.
    """

    uses_responses: bool = False
    has_tools: bool = True
    # The parameter of Chat Completions that limits the reply, if the server takes one.
    limit: str = ""
    # How a server without tools is held to JSON, if it can be: "json_schema" or "json_object".
    format: str = ""
    # It rejects tool calls that come back without the reasoning or the signature that it sent with them.
    signs_calls: bool = False

    def body(self, model: str, messages: list[Message], tools: list[Any], reply_tokens: int) -> dict[str, Any]:
        tools = [_without_empty_choices(tool) for tool in tools]
        if self.uses_responses:
            return responses.body(model, messages, tools, reply_tokens)
        body: dict[str, Any] = {"model": model}
        if self.has_tools:
            turns = _unsigned_as_data(messages) if self.signs_calls else messages
            body["messages"] = [_with_carried_fields(turn) for turn in turns]
            body |= {"tools": tools} if tools else {}
        else:
            body["messages"] = json_mode.turns(messages, tools)
            if tools and self.format:
                is_schema = self.format == "json_schema"
                body["response_format"] = json_mode.response_format(tools) if is_schema else {"type": self.format}
        return body | ({self.limit: reply_tokens} if self.limit else {})


def _with_carried_fields(message: Message) -> Message:
    turn = dict(message)
    carried = turn.pop("carried", None) or {}
    if "reasoning_content" in carried:
        turn["reasoning_content"] = carried["reasoning_content"]
    if "extra_content" in carried and turn.get("tool_calls"):
        first, *others = turn["tool_calls"]
        turn["tool_calls"] = [{**first, "extra_content": carried["extra_content"]}, *others]
    return turn


def _unsigned_as_data(messages: list[Message]) -> list[Message]:
    """Calls that this server did not make become text in the user's turn, with their results."""
    turns: list[Message] = []
    unsigned: dict[str, dict[str, str]] = {}
    for message in messages:
        if message.get("tool_calls") and not message.get("carried"):
            unsigned |= {call["id"]: call["function"] for call in message["tool_calls"]}
        elif function := unsigned.get(message.get("tool_call_id", "")):
            text = f"Result of {function['name']} {function['arguments']}:\n{message['content']}"
            if turns and turns[-1]["role"] == "user":
                text = f"{turns.pop()['content']}\n\n{text}"
            turns.append({"role": "user", "content": text})
        else:
            turns.append(message)
    return turns


def _without_empty_choices(schema: Any) -> Any:
    """Gemini rejects an enum that holds "". The model says the same by leaving the argument out."""
    if isinstance(schema, list):
        return [_without_empty_choices(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if isinstance(choices := schema.get("enum"), list) and "" in choices:
        kept = {key: value for key, value in schema.items() if (key, value) != ("default", "")}
        return kept | {"enum": [choice for choice in choices if choice != ""]}
    return {key: _without_empty_choices(value) for key, value in schema.items()}

"""The Responses API, which OpenAI's newer models need for tools. The provider is asked to store nothing."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from hrassist.ml.llm import replies
from hrassist.ml.llm.replies import MAX_TOKENS, Reply, Spend, ToolCall, UnusableReply


def body(model: str, messages: list[Any], tools: list[Any], reply_tokens: int) -> dict[str, Any]:
    items = [item for message in messages for item in _items(message)]
    request = {"model": model, "input": items, "store": False, "max_output_tokens": reply_tokens}
    # Strict is the default here, and would make every optional argument a required one.
    functions = [{"type": "function", **tool["function"], "strict": False} for tool in tools]
    return request | ({"tools": functions} if functions else {})


def _items(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        return
    yield from (message.get("carried") or {}).get("reasoning", ())
    if message.get("content"):
        yield {"role": message["role"], "content": message["content"]}
    for call in message.get("tool_calls") or ():
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}


class _Part(BaseModel):
    type: str
    text: str = ""


class _Item(BaseModel):
    type: str
    id: str | None = None
    content: list[_Part] | None = None
    name: str = ""
    arguments: str = ""
    encrypted_content: str | None = None


class _Usage(BaseModel):
    input_tokens: int | None = Field(None, ge=0, le=MAX_TOKENS)
    input_tokens_details: replies.InputDetails | None = None
    output_tokens: int | None = Field(None, ge=0, le=MAX_TOKENS)


class _Incomplete(BaseModel):
    reason: str | None = None


class _Response(BaseModel):
    output: list[_Item]
    status: str | None = None
    incomplete_details: _Incomplete | None = None
    usage: _Usage | None = None


def read(content: bytes) -> Reply:
    try:
        response = _Response.model_validate_json(content)
    except ValidationError:
        raise UnusableReply("The model server's reply was not one of the Responses API.", Spend(1)) from None
    usage = response.usage or _Usage()
    spend = replies.spend_of(usage.input_tokens, usage.output_tokens, usage.input_tokens_details)
    if response.status not in (None, "completed", "incomplete"):
        raise UnusableReply("The model did not finish its reply.", spend)
    parts = [part for item in response.output if item.type == "message" for part in item.content or ()]
    is_filtered = (response.incomplete_details or _Incomplete()).reason == "content_filter"
    # With nothing stored, reasoning can be sent back only in its encrypted form.
    reasoning: list[dict[str, Any]] = [
        {"type": "reasoning", "id": item.id, "summary": [], "encrypted_content": item.encrypted_content}
        for item in response.output
        if item.type == "reasoning" and item.encrypted_content
    ]
    reply = Reply(
        "".join(part.text for part in parts if part.type == "output_text").strip(),
        [ToolCall(item.name, item.arguments or "{}") for item in response.output if item.type == "function_call"],
        spend,
        carried={"reasoning": reasoning} if reasoning else {},
    )
    is_refused = is_filtered or any(part.type == "refusal" for part in parts)
    return replies.usable(reply, is_refused=is_refused, is_cut_off=response.status == "incomplete")

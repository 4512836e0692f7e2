"""Reading a chat completion. The SDK does not validate replies, and compatible servers differ in their details."""

import json
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, Field, ValidationError

MAX_REPLY_BYTES = 1_000_000
MAX_TOKENS = 10**8


@dataclass(frozen=True)
class Spend:
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0  # The part of input_tokens that the provider read from its cache.

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(
            self.model_calls + other.model_calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
        )


@dataclass(frozen=True)
class Exchange:
    """One HTTP attempt: the two bodies, and never a header or key."""

    sent: dict[str, Any]
    received: str
    ms: int
    error: str = ""


class ModelFailure(Exception):
    """The message is in our own words, safe to store and show. A provider's own words may repeat the key."""

    def __init__(self, cause: str, spend: Spend | None = None, exchanges: tuple[Exchange, ...] = ()) -> None:
        super().__init__(cause)
        self.spend = spend or Spend()
        self.exchanges = exchanges


class UnusableReply(ModelFailure):
    """The server answered, so asking again may help."""


class CutOff(UnusableReply):
    """The reply reached its limit of tokens."""


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str  # JSON, if the model got it right.


@dataclass(frozen=True)
class Reply:
    text: str
    calls: list[ToolCall]
    spend: Spend
    exchanges: tuple[Exchange, ...] = field(default=(), compare=False)


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None


class _Call(BaseModel):
    function: _Function


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    # Azure leaves it out of a filtered reply.
    message: _Message = _Message()
    finish_reason: str | None = None


class _PromptDetails(BaseModel):
    cached_tokens: int | None = Field(None, ge=0, le=MAX_TOKENS)


class _Usage(BaseModel):
    prompt_tokens_details: _PromptDetails | None = None
    prompt_tokens: int | None = Field(None, ge=0, le=MAX_TOKENS)
    completion_tokens: int | None = Field(None, ge=0, le=MAX_TOKENS)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def read(body: bytes) -> Reply:
    if len(body) > MAX_REPLY_BYTES:
        raise ModelFailure("The model's reply was too large.", Spend(1))
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        raise UnusableReply("The model server's reply was not a chat completion.", Spend(1)) from None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    sent, cached = usage.prompt_tokens or 0, (usage.prompt_tokens_details or _PromptDetails()).cached_tokens or 0
    spend = Spend(1, sent, usage.completion_tokens or 0, min(cached, sent))
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        raise ModelFailure("The model or its content filter refused to answer.", spend)
    if choice.finish_reason == "length":
        raise CutOff(
            "The model's reply was cut off. If this happens often, raise HRASSIST_MODEL_MAX_REPLY_TOKENS.", spend
        )
    calls = [_tool_call(call.function) for call in choice.message.tool_calls or []]
    text = _without_thinking(choice.message.content or "")
    if not (text or calls):
        raise UnusableReply("The model's reply was empty.", spend)
    return Reply(text, calls, spend)


def _tool_call(function: _Function) -> ToolCall:
    arguments = function.arguments or {}
    return ToolCall(function.name, arguments if isinstance(arguments, str) else json.dumps(arguments))


def _without_thinking(content: str | list[_Part]) -> str:
    if not isinstance(content, str):
        content = "".join(part.text for part in content if part.type == "text")
    # Some chat templates write the opening tag themselves, so only the closing one arrives.
    return content.rpartition("</think>")[2].partition("<think>")[0].strip()

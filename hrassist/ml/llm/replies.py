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

    # The same request may succeed later.
    is_outage = False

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
    # The provider's reasoning or signature, which must go back with these calls. It is JSON, and opaque to callers.
    carried: dict[str, Any] = field(default_factory=dict, compare=False)


class _Function(BaseModel):
    name: str
    arguments: str | dict[str, Any] | None = None


class _Call(BaseModel):
    function: _Function
    # Gemini's thought signature.
    extra_content: dict[str, Any] | None = None


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    # Azure leaves it out of a filtered reply.
    message: _Message = _Message()
    finish_reason: str | None = None


class InputDetails(BaseModel):
    cached_tokens: int | None = Field(None, ge=0, le=MAX_TOKENS)


class _Usage(BaseModel):
    prompt_tokens_details: InputDetails | None = None
    prompt_tokens: int | None = Field(None, ge=0, le=MAX_TOKENS)
    completion_tokens: int | None = Field(None, ge=0, le=MAX_TOKENS)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def read(body: bytes) -> Reply:
    try:
        completion = _Completion.model_validate_json(body)
    except ValidationError:
        raise UnusableReply("The model server's reply was not a chat completion.", Spend(1)) from None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    message, calls = choice.message, choice.message.tool_calls or []
    signature = next((call.extra_content for call in calls if call.extra_content), None)
    carried = {"reasoning_content": message.reasoning_content, "extra_content": signature}
    reply = Reply(
        _without_thinking(message.content or ""),
        [_tool_call(call.function) for call in calls],
        spend_of(usage.prompt_tokens, usage.completion_tokens, usage.prompt_tokens_details),
        carried={name: value for name, value in carried.items() if value is not None},
    )
    is_refused = choice.finish_reason == "content_filter" or bool(message.refusal)
    return usable(reply, is_refused=is_refused, is_cut_off=choice.finish_reason == "length")


def spend_of(input_tokens: int | None, output_tokens: int | None, details: InputDetails | None) -> Spend:
    cached = (details and details.cached_tokens) or 0
    return Spend(1, input_tokens or 0, output_tokens or 0, min(cached, input_tokens or 0))


def usable(reply: Reply, *, is_refused: bool, is_cut_off: bool) -> Reply:
    if is_refused:
        raise ModelFailure("The model or its content filter refused to answer.", reply.spend)
    if is_cut_off:
        cause = "The model's reply was cut off. If this happens often, raise HRASSIST_MODEL_MAX_REPLY_TOKENS."
        raise CutOff(cause, reply.spend)
    if not (reply.text or reply.calls):
        raise UnusableReply("The model's reply was empty.", reply.spend)
    return reply


def _tool_call(function: _Function) -> ToolCall:
    arguments = function.arguments or {}
    return ToolCall(function.name, arguments if isinstance(arguments, str) else json.dumps(arguments))


def _without_thinking(content: str | list[_Part]) -> str:
    if not isinstance(content, str):
        content = "".join(part.text for part in content if part.type == "text")
    # Some chat templates write the opening tag themselves, so only the closing one arrives.
    return content.rpartition("</think>")[2].partition("<think>")[0].strip()

"""The body of a request, in the form that this server takes. What it does not take is learnt from its errors."""

import re
from dataclasses import dataclass, replace
from typing import Any

import openai
from django.conf import settings

from hrassist.ml.llm import faults, json_mode, providers

LIMITS = ("max_completion_tokens", "max_tokens")
NO_ROOM_FOR_REPLY = re.compile(r"tokens'? is too large|in the completion|max_new_tokens")
FORMAT = re.compile(r"response_format|json_schema|json_object|grammar")


@dataclass(frozen=True)
class Dialect:
    """Temperature, stop and tool_choice are never sent: reasoning models and some servers reject them."""

    has_tools: bool
    # The first of each is used, and dropped if the server rejects it.
    limits: tuple[str, ...]
    formats: tuple[str, ...] = ("json_schema", "json_object")
    # False where one long prompt forced the change.
    is_lasting: bool = True

    def body(self, messages: list[Any], tools: list[Any], reply_tokens: int) -> dict[str, Any]:
        turns = list(messages) if self.has_tools else json_mode.turns(messages, tools)
        body: dict[str, Any] = {"model": settings.MODEL, "messages": turns}
        if tools and self.has_tools:
            body["tools"] = tools
        elif tools and self.formats:
            is_schema = self.formats[0] == "json_schema"
            body["response_format"] = json_mode.response_format(tools) if is_schema else {"type": "json_object"}
        return body | dict.fromkeys(self.limits[:1], reply_tokens)

    def without_rejected(self, body: dict[str, Any], error: Exception) -> "Dialect | None":
        """A plainer dialect, if the error is about a part of `body` that can be left out."""
        if not isinstance(error, openai.APIStatusError) or error.status_code not in (400, 422, 500, 501):
            return None
        said = faults.words(error)
        if self.limits and NO_ROOM_FOR_REPLY.search(said):
            return replace(self, limits=(), is_lasting=False)
        if self.limits and self.limits[0] in said:
            return replace(self, limits=self.limits[1:])
        if "tools" in body and settings.MODEL_TOOLS == "auto" and faults.NO_TOOLS.search(said):
            return replace(self, has_tools=False)
        if "response_format" in body and FORMAT.search(said):
            return replace(self, formats=self.formats[1:])
        return None


_learnt: dict[tuple[str, ...], Dialect] = {}


def current() -> Dialect:
    # Ollama ignores max_completion_tokens without a word, and reasoning models reject max_tokens.
    limits = LIMITS[::-1] if providers.is_compatible_server() else LIMITS
    return _learnt.get(_server()) or Dialect(settings.MODEL_TOOLS != "json", limits)


def remember(dialect: Dialect) -> None:
    if dialect.is_lasting:
        _learnt[_server()] = dialect


def forget() -> None:
    _learnt.clear()


def _server() -> tuple[str, ...]:
    return providers.address(), settings.MODEL, settings.MODEL_TOOLS

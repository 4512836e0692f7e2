"""One chat completion with tools: a usable reply, or a `ModelFailure` that says why not."""

from dataclasses import replace
from typing import Any

import openai
from django.conf import settings
from django.db import connections

from hrassist.llm import providers, replies
from hrassist.llm.replies import ModelFailure, Reply, Spend, UnusableReply

CONNECT_SECONDS = 5
# The SDK repeats timeouts, lost connections, 429 and 5xx.
TRANSPORT_RETRIES = 1
CAUSE_BY_STATUS = {
    401: "The model server did not accept the key",
    403: "The model server denied access",
    404: "The model server knows no such model or address",
    429: "The model's rate limit or quota is used up",
}


def complete(messages: list[Any], tools: list[Any]) -> Reply:
    """Ask the model, and once more if its reply is empty, cut off or malformed. Call it outside any transaction."""
    if not settings.MODEL:
        raise ModelFailure("HRASSIST_MODEL is not set.")
    _release_database()
    try:
        return _request(messages, tools)
    except UnusableReply as first:
        wasted = first.spend
    try:
        reply = _request(messages, tools)
    except ModelFailure as failure:
        failure.spend += wasted
        raise
    return replace(reply, spend=reply.spend + wasted)


def _request(messages: list[Any], tools: list[Any]) -> Reply:
    seconds = settings.MODEL_TIMEOUT_SECONDS
    client = providers.connect().with_options(
        timeout=openai.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS)), max_retries=TRANSPORT_RETRIES
    )
    try:
        # No temperature, stop or token limit: reasoning models reject them.
        response = client.chat.completions.with_raw_response.create(
            model=settings.MODEL, messages=messages, tools=tools
        )
    except openai.OpenAIError as error:
        raise ModelFailure(cause(error), Spend(model_calls=1)) from None
    return replies.read(response.content)


def cause(error: openai.OpenAIError) -> str:
    if isinstance(error, openai.APITimeoutError):
        return "The model did not answer in time."
    if not isinstance(error, openai.APIStatusError):
        return "The model server could not be reached."
    if error.code == "content_filter":
        return "The provider's content filter blocked the request."
    other = "The model server failed" if error.status_code >= 500 else "The model server rejected the request"
    return f"{CAUSE_BY_STATUS.get(error.status_code, other)} (HTTP {error.status_code})."


def _release_database() -> None:
    """A slow model must not use up the pool. Django reconnects at the next query."""
    for connection in connections.all(initialized_only=True):
        if not connection.in_atomic_block:
            connection.close()

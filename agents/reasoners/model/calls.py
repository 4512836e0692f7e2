"""A run's calls to the model: within the daily limits, fitted to the window, and with what they cost."""

import time
from dataclasses import replace
from decimal import Decimal
from typing import Any

from django.conf import settings

from agents.core import metering
from agents.core.decision import Usage
from agents.core.scratchpad import Scratchpad
from agents.reasoners.model import tokens, window
from hrassist.ml.llm.replies import ModelFailure, Reply, Spend

MILLION = 1_000_000


class FailedCall(ModelFailure):
    def __init__(self, failure: ModelFailure, usage: Usage) -> None:
        super().__init__(str(failure), failure.spend, failure.exchanges)
        self.usage = usage


def complete(pad: Scratchpad, messages: list[dict[str, Any]], tools: list[dict[str, Any]]) -> tuple[Reply, Usage]:
    """One call to the model. Raises `ModelFailure`; `usage_of` then gives what the failed call used."""
    from hrassist.ml.llm import client  # The SDK takes a second to import, which every command would pay.

    if cause := metering.limit_reached(pad.payer_id):
        raise ModelFailure(cause)
    prompt = window.fit(messages, tools)
    started = time.perf_counter()
    try:
        reply = client.complete(prompt.as_sent(), tools)
    except ModelFailure as failure:
        usage = replace(usage_of(failure), model_ms=_ms_since(started), trimmed=prompt.trimmed)
        raise FailedCall(failure, usage) from None
    ms, spend = _ms_since(started), reply.spend
    if is_estimated := not (spend.input_tokens and spend.output_tokens):
        written = reply.text + "".join(call.name + call.arguments for call in reply.calls)
        spend = replace(
            spend,
            input_tokens=spend.input_tokens or prompt.size,
            output_tokens=spend.output_tokens or tokens.in_text(written),
        )
    usage = replace(_priced(spend), model_ms=ms, is_estimated=is_estimated)
    return reply, replace(usage, trimmed=prompt.trimmed, exchanges=tuple(reply.exchanges))


def usage_of(failure: ModelFailure) -> Usage:
    if isinstance(failure, FailedCall):
        return failure.usage
    return replace(_priced(failure.spend), exchanges=tuple(failure.exchanges))


def _priced(spend: Spend) -> Usage:
    cached = min(spend.cached_tokens, spend.input_tokens)
    cost = (
        (spend.input_tokens - cached) * Decimal(str(settings.MODEL_INPUT_PRICE))
        + cached * Decimal(str(settings.MODEL_CACHED_PRICE))
        + spend.output_tokens * Decimal(str(settings.MODEL_OUTPUT_PRICE))
    )
    return Usage(spend.model_calls, spend.input_tokens, spend.output_tokens, cached, cost=cost / MILLION)


def _ms_since(started: float) -> int:
    return round((time.perf_counter() - started) * 1000)

"""A run's calls to the model, and what they cost."""

from dataclasses import asdict
from typing import Any

from agents.loop.scratchpad import Scratchpad
from agents.reasoners.base import Usage
from hrassist.llm import client
from hrassist.llm.replies import ModelFailure, Reply


def complete(pad: Scratchpad, messages: list[dict[str, Any]], tools: list[dict[str, Any]]) -> tuple[Reply, Usage]:
    """Raises `ModelFailure`; `usage_of` then gives what the failed call used."""
    reply = client.complete(messages, tools)
    return reply, Usage(**asdict(reply.spend))


def usage_of(failure: ModelFailure) -> Usage:
    return Usage(**asdict(failure.spend))

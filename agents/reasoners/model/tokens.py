"""Counting tokens without the model's tokenizer. The count leans high: too low a count loses the instructions."""

import json
import re
from typing import Any

PIECE = re.compile(r"[A-Z]?[a-z]{1,5}|[A-Z]{1,2}|[0-9]|[!-/:-@\[-`{-~]{1,2}|\s{2,4}|[\x00-\x1f]")
# What a chat template puts around each message and each tool.
FRAMING = 6


def in_text(text: str) -> int:
    # Beyond ASCII: one token for Greek, Cyrillic or Arabic letters, two for most Asian scripts, three for emoji.
    return len(PIECE.findall(text)) + len(text.encode(errors="replace")) - len(text)


def in_message(message: dict[str, Any]) -> int:
    return FRAMING + in_text(message.get("content") or "") + sum(map(in_tool, message.get("tool_calls", ())))


def in_tool(tool: dict[str, Any]) -> int:
    """A tool's schema, or a call of it."""
    return FRAMING + in_text(json.dumps(tool, ensure_ascii=False, separators=(",", ":")))


def in_prompt(messages: list[dict[str, Any]], tools: list[dict[str, Any]]) -> int:
    return sum(map(in_message, messages)) + sum(map(in_tool, tools))

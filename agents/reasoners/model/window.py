"""Fitting a prompt to the model's context window. Some servers silently drop the start of one that is too long."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.conf import settings

from agents.reasoners.model import tokens
from hrassist.ml.llm.replies import ModelFailure

Message = dict[str, Any]
Schema = dict[str, Any]

OPEN, CLOSE = "<data>", "</data>"
NEXT_PASSAGE = re.compile(r"\n\n(?=\[\d+\] )")
SHORTEST_OBSERVATION = 300
CUT = "\n(Cut short: the rest is not shown, so this is incomplete.)"


class Prompt:
    """Each way of trimming is a generator that makes one cut at a time, and names it."""

    def __init__(self, messages: list[Message], tools: list[Schema]) -> None:
        self.messages = [dict(message) for message in messages]
        self.size = tokens.in_prompt(messages, tools)
        self.trimmed = ""

    def drop_history(self) -> Iterator[str]:
        while turn := [at for at, message in enumerate(self.messages) if message.get("is_history")][:2]:
            self.size -= tokens.in_prompt(self.messages[turn[0] : turn[-1] + 1], [])
            del self.messages[turn[0] : turn[-1] + 1]
            yield "earlier turns left out"

    def drop_passages(self) -> Iterator[str]:
        searches = [message for message in self._observations() if message.get("is_search")]
        while searches:
            longest = max(searches, key=lambda message: len(_passages(message)))
            if len(passages := _passages(longest)) <= 1:
                return
            self._rewrite(longest, "\n\n".join(passages[:-1]))
            yield "passages left out"

    def shorten_observations(self) -> Iterator[str]:
        for _ in range(len(self.messages) * 50):
            longest = max(self._observations(), key=lambda message: len(message["content"]), default=None)
            if longest is None or len(text := _inside(longest).removesuffix(CUT)) <= SHORTEST_OBSERVATION:
                return
            is_first_cut = not _inside(longest).endswith(CUT)
            self._rewrite(longest, _start_of(text, len(text) * 3 // 4) + CUT)
            yield "observations shortened" if is_first_cut else ""

    def as_sent(self) -> list[Message]:
        """Without the keys for trimming, and never two user turns in a row: some chat templates insist."""
        sent: list[Message] = []
        for message in self.messages:
            if sent and sent[-1]["role"] == message["role"] == "user":
                sent[-1]["content"] += f"\n{message['content']}"
            else:
                sent.append({key: value for key, value in message.items() if key not in ("is_history", "is_search")})
        return sent

    def _observations(self) -> list[Message]:
        """Only a tool's results: a check must see its sources whole."""
        return [message for message in self.messages if "is_search" in message]

    def _rewrite(self, message: Message, text: str) -> None:
        self.size -= tokens.in_message(message)
        message["content"] = f"{OPEN}{text}{CLOSE}"
        self.size += tokens.in_message(message)


def room() -> int:
    """The tokens that a prompt may take: the window less an eighth for the reply."""
    return int(settings.MODEL_CONTEXT_TOKENS - min(settings.MODEL_CONTEXT_TOKENS // 8, settings.MODEL_MAX_REPLY_TOKENS))


def fit(messages: list[Message], tools: list[Schema]) -> Prompt:
    """The instructions, tools, question and every call with its result stay. Raises `ModelFailure` if they cannot."""
    prompt, limit = Prompt(messages, tools), room()
    if (before := prompt.size) <= limit:
        return prompt
    stages = [prompt.drop_history(), prompt.drop_passages(), prompt.shorten_observations()]
    cuts: Counter[str] = Counter()
    for cut in (cut for stage in stages for cut in stage):
        cuts[cut] += 1
        if prompt.size <= limit:
            listed = "; ".join(f"{name}: {count}" for name, count in cuts.items() if name)
            prompt.trimmed = f"Trimmed from about {before:,} to {prompt.size:,} tokens ({listed})."
            return prompt
    raise ModelFailure(
        f"The question and instructions do not fit the model's window of {settings.MODEL_CONTEXT_TOKENS:,} tokens "
        "(HRASSIST_MODEL_CONTEXT_TOKENS)."
    )


def _inside(message: Message) -> str:
    return str(message["content"]).removeprefix(OPEN).removesuffix(CLOSE)


def _passages(message: Message) -> list[str]:
    """The passages in a search's observation, best first."""
    return NEXT_PASSAGE.split(_inside(message))


def _start_of(text: str, length: int) -> str:
    """Cuts at the end of a line or else a word, since half a figure reads as another figure."""
    start = text[:length]
    for separator in ("\n", " "):
        if (end := start.rfind(separator)) > length // 2:
            return start[:end]
    return start.rstrip("0123456789.,")

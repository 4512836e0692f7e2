"""Fitting a prompt to the model's context window. Some servers silently drop the start of one that is too long."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from django.conf import settings

from agents.reasoners.model import tokens
from agents.reasoners.model.prefetch import SEARCH
from agents.reasoners.model.schemas import FINAL_ANSWER
from hrassist.ml.llm.replies import ModelFailure

Message = dict[str, Any]
Schema = dict[str, Any]

OPEN, CLOSE = "<data>", "</data>"
NEXT_PASSAGE = re.compile(r"\n\n(?=\[\d+\] )")
FEW_PASSAGES = 3
SHORTEST_OBSERVATION = 300
CUT = "\n(Cut short: the rest is not shown, so this is incomplete.)"


class Prompt:
    """Each way of trimming is a generator that makes one cut at a time, and names it."""

    def __init__(self, messages: list[Message], tools: list[Schema]) -> None:
        self.messages, self.tools = [dict(message) for message in messages], list(tools)
        self.size = tokens.in_prompt(messages, tools)
        self.trimmed = ""
        self._called = {call["id"]: _name(call) for message in messages for call in message.get("tool_calls", ())}

    def drop_history(self) -> Iterator[str]:
        while len(asked := [at for at, message in enumerate(self.messages) if message["role"] == "user"]) > 1:
            self.size -= tokens.in_prompt(self.messages[asked[0] : asked[1]], [])
            del self.messages[asked[0] : asked[1]]
            yield "earlier turns left out"

    def drop_passages(self, keep: int) -> Iterator[str]:
        searches = [message for message in self._observations() if self._called.get(message["tool_call_id"]) == SEARCH]
        while searches:
            longest = max(searches, key=lambda message: len(_passages(message)))
            if len(passages := _passages(longest)) <= keep:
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

    def drop_tools(self, needed: Collection[str]) -> Iterator[str]:
        kept = {SEARCH, FINAL_ANSWER, *self._called.values(), *needed}
        for tool in sorted(self.tools, key=tokens.in_tool, reverse=True):
            if _name(tool) not in kept and len(self.tools) > 1:
                self.tools.remove(tool)
                self.size -= tokens.in_tool(tool)
                yield "tools left out"

    def _observations(self) -> list[Message]:
        return [item for item in self.messages if item["role"] == "tool" and item["content"].startswith(OPEN)]

    def _rewrite(self, message: Message, text: str) -> None:
        self.size -= tokens.in_message(message)
        message["content"] = f"{OPEN}{text}{CLOSE}"
        self.size += tokens.in_message(message)


def room() -> int:
    """The tokens that a prompt may take: the window less an eighth for the reply."""
    return int(settings.MODEL_CONTEXT_TOKENS - min(settings.MODEL_CONTEXT_TOKENS // 8, settings.MODEL_MAX_REPLY_TOKENS))


def fit(messages: list[Message], tools: list[Schema], likely_tools: Collection[str] = ()) -> Prompt:
    """The instructions, the question and every call with its result stay. Raises `ModelFailure` if they cannot."""
    prompt, limit = Prompt(messages, tools), room()
    if (before := prompt.size) <= limit:
        return prompt
    stages = [prompt.drop_history()]
    # In a small window, tools that the question has no use for would crowd out the passages that answer it.
    if tokens.in_prompt([], tools) > limit // 3:
        stages += [prompt.drop_passages(keep=FEW_PASSAGES), prompt.drop_tools(likely_tools)]
    stages += [prompt.drop_passages(keep=1), prompt.shorten_observations(), prompt.drop_tools(())]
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


def _name(tool: Schema) -> str:
    return str(tool["function"]["name"])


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

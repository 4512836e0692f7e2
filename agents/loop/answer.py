"""Putting the parts' replies together as one answer with numbered sources."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from agents.loop.scratchpad import Scratchpad
from agents.models import Outcome
from agents.reasoners.base import Answer
from agents.tools.base import Citation, Result

MARK = re.compile(r"(?<!\\)\[(\d{1,4})\]")
NOTHING_RELIABLE = "I could not put together an answer that I can stand behind. Please ask HR."
# When parts end differently, the earliest of these describes the whole message.
PRECEDENCE = (Outcome.ESCALATED, Outcome.ANSWERED, Outcome.CLARIFY, Outcome.DENIED, Outcome.NOT_FOUND, Outcome.DECLINED)


class Ending(BaseModel):
    answer: str
    outcome: Outcome
    citations: list[Citation]


def compose(results: Sequence[Result]) -> Answer:
    outcome = min((result.outcome for result in results), key=PRECEDENCE.index)
    return Answer("\n\n".join(dict.fromkeys(result.reply for result in results)), outcome)


def from_tools(pad: Scratchpad, *closing: Result) -> Answer:
    """What the tools themselves said, for when the reasoner cannot finish."""
    replies = [result for result in pad.results if result.reply]
    useful = [result for result in replies if result.outcome != Outcome.NOT_FOUND] or replies[-1:]
    return compose([*useful, *closing] or [Result.say(Outcome.NOT_FOUND, NOTHING_RELIABLE)])


def finish(text: str, outcome: Outcome, sources: Sequence[Citation]) -> Ending:
    """Keep the sources that the text marks, numbered in the order of their first mention."""
    cited: list[Citation] = []

    def renumber(mark: re.Match[str]) -> str:
        source = sources[int(mark[1]) - 1]
        if source not in cited:
            cited.append(source)
        return f"[{cited.index(source) + 1}]"

    return Ending(answer=MARK.sub(renumber, text).strip(), outcome=outcome, citations=cited)

"""Putting the parts' replies together as one answer with numbered sources."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from agents.core.decision import Answer
from agents.core.scratchpad import Scratchpad, result_of
from agents.models import Outcome
from agents.tools import registry
from agents.tools.base import Citation, Result
from hrassist.text import sentences, words

CITATION_MARK = re.compile(r"(?<!\\)\[(\d{1,4})\]")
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
    # Passages fetched on a guess say nothing once another tool has spoken to the question.
    searches = [name for name, tool in registry.tools().items() if tool.is_search]
    guessed = [result_of(step) for step in pad.steps if step.data["memo"].get("is_opening") and step.action in searches]
    replies = [result for result in replies if result not in guessed] or replies
    useful = [result for result in replies if result.outcome != Outcome.NOT_FOUND] or replies[-1:]
    return compose([*useful, *closing] or [Result.say(Outcome.NOT_FOUND, NOTHING_RELIABLE)])


def finish(text: str, outcome: Outcome, sources: Sequence[Citation], *, by_model: bool = False) -> Ending:
    """Keep the sources that the text marks, numbered in the order of their first mention."""
    cited: list[Citation] = []

    def renumber(mark: re.Match[str]) -> str:
        source = sources[int(mark[1]) - 1]
        if source not in cited:
            cited.append(source)
        return f"[{cited.index(source) + 1}]"

    answer = CITATION_MARK.sub(renumber, text).strip()
    return Ending(
        answer=answer, outcome=outcome, citations=[_narrowed(item, answer) for item in cited] if by_model else cited
    )


def _narrowed(citation: Citation, answer: str) -> Citation:
    """A model cites whole passages. The quote becomes the sentence of it that the answer has most in common with."""
    said = set(words.content(answer))
    if said >= set(words.content(citation.quote)):
        return citation
    best = max(sentences.split(citation.passage), key=lambda item: len(said.intersection(words.content(item.text))))
    if best.text in citation.quote != citation.passage or len(said.intersection(words.content(best.text))) < 2:
        return citation
    url = re.sub(r"from=\d+&to=\d+", f"from={best.start}&to={best.end}", citation.url)
    return citation.model_copy(update={"quote": best.text, "url": url})

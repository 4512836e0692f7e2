"""Putting the parts' replies together as one answer with numbered sources."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from agents.core.decision import Answer
from agents.models import Outcome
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


def finish(text: str, outcome: Outcome, sources: Sequence[Citation], *, by_model: bool = False) -> Ending:
    """Keep the sources that the text cites, numbered in the order of their first mention."""
    cited: list[Citation] = []

    def renumber(number: re.Match[str]) -> str:
        source = sources[int(number[1]) - 1]
        if source not in cited:
            cited.append(source)
        return f"[{cited.index(source) + 1}]"

    answer = CITATION_MARK.sub(renumber, text).strip()
    return Ending(
        answer=answer, outcome=outcome, citations=[narrowed(item, answer) for item in cited] if by_model else cited
    )


def narrowed(citation: Citation, answer: str) -> Citation:
    """Narrows a model's citation of a whole passage to the sentence that has most in common with the answer."""
    said = set(words.content(answer))
    if said >= set(words.content(citation.quote)):
        return citation
    best = max(sentences.split(citation.passage), key=lambda item: len(said.intersection(words.content(item.text))))
    if best.text in citation.quote != citation.passage or len(said.intersection(words.content(best.text))) < 2:
        return citation
    url = re.sub(r"from=\d+&to=\d+", f"from={best.start}&to={best.end}", citation.url)
    return citation.model_copy(update={"quote": best.text, "url": url})

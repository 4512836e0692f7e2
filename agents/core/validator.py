"""The last check of every answer. Code worded it, or `agents.reasoners.model` has checked what a model wrote."""

from agents.core.answer import CITATION_MARK
from agents.core.decision import Answer, Problem
from agents.core.scratchpad import Scratchpad

MAX_REJECTED_ANSWERS = 2


def problems(draft: Answer, pad: Scratchpad) -> list[Problem]:
    if not draft.text.strip():
        return [Problem("the answer is empty", "write the answer")]
    found, sources = list(draft.problems), pad.sources
    for number in dict.fromkeys(map(int, CITATION_MARK.findall(draft.text))):
        if not 1 <= number <= len(sources):
            found.append(Problem("it cites a source that was not retrieved", f"[{number}]"))
        elif sources[number - 1].quote not in sources[number - 1].passage:
            found.append(Problem("a quote is not in its passage", f"[{number}]"))
    return list(dict.fromkeys(found))


def summary(found: list[Problem]) -> str:
    return "; ".join(dict.fromkeys(problem.kind for problem in found))

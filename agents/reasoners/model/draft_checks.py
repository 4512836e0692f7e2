"""What is checked of a model's draft beyond its figures: that it rests on something, and leaves no part out."""

import json
import re

from pydantic import BaseModel

from agents.core.answer import CITATION_MARK
from agents.core.decision import Answer, Usage
from agents.core.plan import PlannedPart
from agents.core.scratchpad import Scratchpad
from agents.core.steps import result_of
from agents.models import Outcome
from agents.reasoners.model import arguments, calls, messages
from agents.reasoners.model.prefetch import SEARCH
from agents.reasoners.model.schemas import function
from agents.reasoners.planning.planner import SOCIAL
from hrassist.errors import Refusal
from hrassist.ml.llm.replies import ModelFailure
from hrassist.text import sentences
from policies.search import thesaurus

Fault = tuple[str, str]
# The usual ways to state an entitlement in English, and the words that make a sentence something less than a claim.
ASSERTION = re.compile(
    r"\b(?:you|employees|staff|everyone)(?:(?: are| is|['’]re) (?:not )?(?:entitled|eligible|allowed)| gets?| receives?"
    r"| (?:can|may|must|cannot) (?:also )?(?:claim|carry|sell|expense|work|take (?!it|this|that)))"
    r"|\b(?:policy|handbook|company) (?:allows|permits|requires|offers|provides|pays|covers|forbids|says|states)\b",
    re.IGNORECASE,
)
HEDGE = re.compile(r"\?|\b(?:whether|if|what|how|when|which|find|found|nothing|silent|no (?:policy|handbook))\b", re.I)


class Verdict(BaseModel):
    skipped: list[int]


def faults(draft: Answer, pad: Scratchpad, parts: list[PlannedPart]) -> tuple[list[Fault], Usage]:
    is_an_answer = draft.outcome == Outcome.ANSWERED and not all(part.intents[0] in SOCIAL for part in parts)
    if (is_an_answer or _asserts(draft.text)) and not CITATION_MARK.search(draft.text) and not has_a_result(pad):
        advice = "cite a passage as [n], or use a tool, or drop the claim and give another outcome"
        return [("it rests on no source", advice)], Usage()
    if not is_an_answer or len(parts) < 2 or pad.rejected_answers or all(_touches(draft.text, part) for part in parts):
        return [], Usage()
    return _ask_about_parts(draft, pad, parts)


def _asserts(text: str) -> bool:
    clauses = sentences.split_message(text.replace(", but ", "\n"))
    return any(ASSERTION.search(clause) and not HEDGE.search(clause) for clause in clauses)


def has_a_result(pad: Scratchpad) -> bool:
    results = (result_of(step) for step in messages.own_steps(pad) if step.action != SEARCH)
    return any(result and result.outcome == Outcome.ANSWERED for result in results)


def _touches(text: str, part: PlannedPart) -> bool:
    stemmed = thesaurus.stemmed(text)
    concepts = thesaurus.concepts(part.question)
    return 2 * sum(concept.is_in(stemmed) for concept in concepts) >= len(concepts)


def _ask_about_parts(draft: Answer, pad: Scratchpad, parts: list[PlannedPart]) -> tuple[list[Fault], Usage]:
    """Asks the model which parts the draft skips. If that call fails, the draft goes on to the validator."""
    questions = {number: part.question for number, part in enumerate(parts, 1)}
    data = json.dumps({"parts": questions, "answer": draft.text}, ensure_ascii=False)
    asked = [
        {"role": "system", "content": messages.prompt("completeness").template},
        {"role": "user", "content": messages.fenced("data", data)},
    ]
    try:
        reply, usage = calls.complete(pad, asked, [function("report", "List the parts that were skipped.", Verdict)])
    except ModelFailure as failure:
        return [], calls.usage_of(failure)
    try:
        skipped = arguments.parse(reply.calls[0].arguments if reply.calls else reply.text).get("skipped")
    except Refusal:
        skipped = None
    numbers = [number for number in questions if isinstance(skipped, list) and number in skipped]
    return [("it leaves a part of the message out", questions[number]) for number in numbers], usage

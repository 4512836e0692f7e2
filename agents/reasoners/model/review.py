"""What is checked of a model's draft beyond its figures: that it rests on something, and leaves no part out."""

import json

from pydantic import BaseModel

from agents.loop.answer import MARK
from agents.loop.scratchpad import Scratchpad, result_of
from agents.models import Outcome
from agents.reasoners.base import Answer, Usage
from agents.reasoners.builtin.planner import SOCIAL, PlannedPart
from agents.reasoners.model import arguments, calls, messages
from agents.reasoners.model.openings import SEARCH
from agents.reasoners.model.schemas import function
from hrassist.errors import Refusal
from hrassist.llm.replies import ModelFailure
from policies.search import thesaurus

Fault = tuple[str, str]


class Verdict(BaseModel):
    skipped: list[int]


def faults(draft: Answer, pad: Scratchpad, parts: list[PlannedPart]) -> tuple[list[Fault], Usage]:
    if draft.outcome != Outcome.ANSWERED or all(part.intents[0] in SOCIAL for part in parts):
        return [], Usage()
    if not MARK.search(draft.text) and not _has_a_result(pad):
        return [("it rests on no source", "cite a passage as [n], or use a tool, or give another outcome")], Usage()
    if len(parts) < 2 or pad.rejected_answers or all(_touches(draft.text, part) for part in parts):
        return [], Usage()
    return _ask_about_parts(draft, pad, parts)


def _has_a_result(pad: Scratchpad) -> bool:
    results = (result_of(step) for step in messages.own_steps(pad) if step.action != SEARCH)
    return any(result and result.outcome == Outcome.ANSWERED for result in results)


def _touches(text: str, part: PlannedPart) -> bool:
    stemmed = thesaurus.stemmed(text)
    concepts = thesaurus.concepts(part.question)
    return 2 * sum(concept.is_in(stemmed) for concept in concepts) >= len(concepts)


def _ask_about_parts(draft: Answer, pad: Scratchpad, parts: list[PlannedPart]) -> tuple[list[Fault], Usage]:
    """In doubt, one short call. If it fails, the draft stands: all that it does say is checked anyway."""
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

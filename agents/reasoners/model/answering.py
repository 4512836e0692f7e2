"""From a model's draft to the answer: checked and written out or, failing that, in the sources' own words."""

from collections.abc import Collection
from typing import Any

from django.conf import settings

from agents.core import answer
from agents.core.decision import Answer, Decision
from agents.core.model_turn import ModelTurn
from agents.core.plan import Plan, Tier
from agents.core.scratchpad import Scratchpad
from agents.core.steps import RejectedDraft
from agents.core.validator import MAX_REJECTED_ANSWERS
from agents.models import Outcome, Step
from agents.reasoners.model import checking, steps
from agents.reasoners.model.claims import Draft
from agents.reasoners.planning.planner import SOCIAL
from agents.tools.base import Citation, Result
from agents.tools.markup import escape
from hrassist.ml.llm.replies import ModelFailure

OWN_WORDS = "I could not confirm my own wording, so here is what the documents say:"
# Of a longer passage, only the sentence nearest to the draft is shown.
WHOLE_PASSAGE_CHARACTERS = 700


def from_draft(text: str, outcome: Outcome | None, pad: Scratchpad, plan: Plan) -> Decision:
    """The answer, with its problems if it has any. Plain prose from a model names no outcome."""
    draft, fixed = Draft(text, pad), steps.always_shown(pad)
    # The model's words could then only be about what was done or proposed.
    if fixed and len(plan.parts) == 1 and not draft.passages and draft.results.keys() == fixed.keys():
        return in_tools_words(fixed.values(), pad, plan)
    check = checking.Check(list(draft.problems()))
    if not check.problems and settings.MODEL_CHECKS_CLAIMS:
        check = checking.check(draft, pad)
    outcome, thought = _outcome(draft, outcome, pad), "I have what I need to reply."
    if check.problems:
        is_last = not check.has_verdict or pad.rejected_answers + 1 >= MAX_REJECTED_ANSWERS
        state = ModelTurn(turn=len(pad.steps) + 1, is_last_draft=is_last)
        return Decision(thought, Answer(draft.text, outcome, tuple(check.problems)), state, check.usage)
    state = _last_state(draft.results.values(), draft.passages.values(), pad, plan)
    return Decision(thought, Answer(draft.written(), outcome), state, check.usage)


def in_tools_words(results: Collection[Result], pad: Scratchpad, plan: Plan) -> Decision:
    thought = "The employee should see this in the tool's own words."
    return Decision(thought, answer.compose(list(results)), _last_state(results, (), pad, plan))


def in_sources_words(rejected: Step, pad: Scratchpad, plan: Plan) -> Decision:
    """What the rejected draft rested on. Raises `ModelFailure` if that was nothing."""
    draft = Draft(RejectedDraft.model_validate(rejected.data).draft, pad)
    results = list(draft.results.values())
    if draft.passages:
        # With only the model's word that a passage answers, it is no more than the nearest.
        best = {result.memory.get("chunk") for result in pad.results if result.outcome == Outcome.ANSWERED}
        is_answer = any(item.chunk_id in best for item in draft.passages.values())
        quotes = [f"{_quoted(item, draft.text)} [{number}]" for number, item in draft.passages.items()]
        reply = "\n\n".join([OWN_WORDS, *quotes])
        results.insert(0, Result.say(Outcome.ANSWERED if is_answer else Outcome.NOT_FOUND, reply))
    if not results:
        raise ModelFailure("The model's answer did not pass the checks, and cited nothing to show in its place.")
    state = _last_state(draft.results.values(), draft.passages.values(), pad, plan)
    return Decision("No draft passed the checks, so I give the sources' own words.", answer.compose(results), state)


def _quoted(source: Citation, draft: str) -> str:
    text = source.passage if len(source.passage) <= WHOLE_PASSAGE_CHARACTERS else answer.narrowed(source, draft).quote
    return "\n".join(f"> {escape(line.replace(' | ', ', '))}" for line in text.splitlines() if line.strip())


def _outcome(draft: Draft, named: Outcome | None, pad: Scratchpad) -> Outcome:
    """An answer that only shows results ends as they did, whatever the model calls it."""
    if draft.passages:
        return named or Outcome.ANSWERED
    if draft.results and named in (None, Outcome.ANSWERED):
        return answer.compose(list(draft.results.values())).outcome
    worded = steps.worded(pad)
    outcomes = [worded[step.number].outcome for step in steps.chosen(pad) if step.number in worded]
    return named or min(outcomes, key=answer.PRECEDENCE.index, default=Outcome.ANSWERED)


def _last_state(results: Collection[Result], passages: Collection[Citation], pad: Scratchpad, plan: Plan) -> ModelTurn:
    """With what the next message may follow up on, for the ranker and for either reasoner."""
    part = plan.parts[-1]
    intent = part.intents[0] if part.tier == Tier.SURE else None
    memory: dict[str, Any] = dict(plan.earlier) if part.leans or intent in SOCIAL else {}
    if intent not in SOCIAL:
        memory |= {"asked": [part.text, *memory.get("asked", ())[-1:]], "intent": intent}
    if passages:
        memory |= {"question": part.text, "chunk": next(iter(passages)).chunk_id}
    for result in results:
        memory |= result.memory
    return ModelTurn(turn=len(pad.steps) + 1, memory=memory)

"""Decides what a run's next step is, and carries it out. Plain code: a reasoner only proposes."""

import json
from dataclasses import replace

from django.conf import settings

from agents import reasoners
from agents.approved import answering as approved
from agents.core import answer, validator
from agents.core.decision import Answer, Decision, Note
from agents.core.scratchpad import ANSWER, SCREEN, Scratchpad
from agents.loop import screen, settling
from agents.loop.moves import ConfirmedAction, Move, storable
from agents.models import Exchange, Outcome, Run, Step
from agents.skills import following
from agents.tools import cases, registry
from agents.tools.base import Call, Offer, Result
from hrassist import generations
from hrassist.company import switches

MAX_REJECTED_ANSWERS = 2


@switches.read_once()
@generations.read_once()
def next_move(pad: Scratchpad) -> Move | ConfirmedAction:
    is_screened = len(pad.steps) == 1 and pad.results[0].outcome != Outcome.ESCALATED
    if is_screened and (confirmed := settling.in_words(pad)):
        return confirmed
    decision = _decide(pad)
    move = _carry_out(decision, pad)
    for exchange in decision.usage.exchanges:
        texts = {"sent": json.dumps(exchange.sent, ensure_ascii=False), "received": exchange.received}
        move.exchanges.append(Exchange(step=move.step, ms=exchange.ms, error=exchange.error, **storable(texts)))
    return move


def _carry_out(decision: Decision, pad: Scratchpad) -> Move:
    step = Step(
        run=pad.run,
        number=len(pad.steps) + 1,
        thought=storable(decision.thought),
        data={"memo": storable(decision.memo)},
        currency=settings.MODEL_CURRENCY if decision.usage.cost else "",
        **{name: value for name, value in vars(decision.usage).items() if name != "exchanges"},
    )
    match decision.action:
        case Answer() as draft:
            return _conclude(pad, step, draft)
        case Call(tool=name, arguments=arguments):
            step.agent = registry.agent_of(name)
            result = registry.call(name, arguments, pad.context)
        case Note(agent=agent, action=name, arguments=arguments, result=result):
            step.agent = agent
    step.action, step.action_input = storable(name)[:60], storable(arguments)
    return Move.observing(step, result)


def _decide(pad: Scratchpad) -> Decision:
    if not pad.steps:
        thought, result = screen.screen(pad.run.text, pad.context)
        return Decision(thought, Note(SCREEN, SCREEN, {}, result))
    if pad.results[0].outcome == Outcome.ESCALATED:
        return Decision("This is for a person, not for me: I give the contacts.", answer.compose(pad.results[:1]))
    if len(pad.steps) + 1 >= settings.MAX_STEPS:
        stopped = Result.say(Outcome.NOT_FOUND, "I reached my step limit before finishing. Try one question at a time.")
        return Decision("The step limit is reached: I report what the tools showed.", answer.from_tools(pad, stopped))
    if pad.rejected_answers >= MAX_REJECTED_ANSWERS:
        return Decision("No draft passed the checks: I report what the tools showed.", answer.from_tools(pad))
    return approved.decide(pad) or following.decide(pad) or reasoners.decide(pad)


def _conclude(pad: Scratchpad, step: Step, draft: Answer) -> Move:
    step.agent, step.action = "validator", ANSWER
    step.action_input = {"outcome": draft.outcome}
    draft, offers = _with_offers(draft, pad)
    problems = validator.problems(draft, pad)
    if not problems:
        step.observation = "Checked: every figure, name and quote traces to an observation or to the question."
        ending = answer.finish(storable(draft.text), draft.outcome, pad.sources, by_model="turn" in step.data["memo"])
        return Move(step, ending=ending, offers=offers or _a_person(ending, pad))
    # Employees can read observations, so the draft and what was wrong in it are kept in `data` alone.
    step.observation = f"Rejected: {validator.summary(problems)}."
    step.data |= storable({"draft": draft.text, "problems": [str(problem) for problem in problems]})
    if pad.rejected_answers >= MAX_REJECTED_ANSWERS or step.number >= settings.MAX_STEPS:
        ending = answer.finish(answer.NOTHING_RELIABLE, Outcome.NOT_FOUND, [])
        return Move(step, ending=ending, offers=_a_person(ending, pad))
    return Move(step)


def _with_offers(draft: Answer, pad: Scratchpad) -> tuple[Answer, list[Offer]]:
    """Nobody confirms a paraphrase: an offer stands only beside its tool's own words, which are added if missing."""
    offering = {result.reply: result.offer for result in pad.results if result.offer}
    if pad.run.reasoner == Run.Reasoner.MODEL:
        latest = {offer.action: reply for reply, offer in offering.items()}
        missing = [reply for reply in latest.values() if reply not in draft.text]
        draft = replace(draft, text="\n\n".join([draft.text, *missing]))
    return draft, [offer for reply, offer in offering.items() if reply in draft.text]


def _a_person(ending: answer.Ending, pad: Scratchpad) -> list[Offer]:
    if ending.outcome not in (Outcome.NOT_FOUND, Outcome.ESCALATED):
        return []
    return [cases.offer(is_confidential=pad.run.conversation.is_confidential)]

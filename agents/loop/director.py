"""Decides what a run's next step is, and carries it out. Plain code: a reasoner only proposes."""

import json

from django.conf import settings

from agents.core import answer, hooks, validator
from agents.core.cards import Card
from agents.core.decision import Answer, Decision, Note
from agents.core.model_turn import ModelTurn
from agents.core.plan import PartState
from agents.core.scratchpad import Scratchpad
from agents.core.steps import EditState, OwnStep, RejectedDraft, StepState, result_of
from agents.core.validator import MAX_REJECTED_ANSWERS
from agents.loop import editing, settling
from agents.loop.moves import ConfirmedAction, Move, storable
from agents.models import Exchange, Outcome, Run, Step
from agents.reasoners import dispatch
from agents.tools import registry
from agents.tools.base import Call, Offer, Result
from hrassist.system import generations, switches


@switches.read_once()
@generations.read_once()
def next_move(pad: Scratchpad) -> Move | ConfirmedAction:
    """Work out the run's next step: get a decision, then call its tool or check its draft. The runner stores it."""
    is_screened = [step.action for step in pad.steps] == [OwnStep.SCREEN]
    if is_screened and pad.results[0].outcome != Outcome.ESCALATED and (confirmed := settling.reply_to_proposal(pad)):
        return confirmed
    decision = _decide(pad)
    move = _carry_out(decision, pad)
    if move.ending and pad.results[0].footnote:
        move.ending.answer += f"\n\n{pad.results[0].footnote}"
    for exchange in decision.usage.exchanges:
        texts = {"sent": json.dumps(exchange.sent, ensure_ascii=False), "received": exchange.received}
        move.exchanges.append(Exchange(step=move.step, ms=exchange.ms, error=exchange.error, **storable(texts)))
    return move


def _carry_out(decision: Decision, pad: Scratchpad) -> Move:
    step = Step(
        run=pad.run,
        number=len(pad.steps) + 1,
        thought=storable(decision.thought),
        data={"memo": storable(decision.state.as_stored())},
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
    if isinstance(decision.state, ModelTurn) and decision.state.is_prefetched:
        return Move.fetching(step, result)
    is_trial = isinstance(decision.state, PartState) and decision.state.is_trial
    return Move.trying(step, result) if is_trial else Move.observing(step, result)


def _decide(pad: Scratchpad) -> Decision:
    """Who decides, in order: the screens, the run's limits, an edited card, and then a reasoner."""
    if not pad.steps:
        return _screen(pad)
    if pad.results[0].outcome == Outcome.ESCALATED:
        # The conversation is confidential from here on, and "who would see it?" may follow.
        state = StepState(memory={"asked": [pad.run.text]})
        return Decision(
            "This is for a person, not for me: I give the contacts.", answer.compose(pad.results[:1]), state
        )
    if len(pad.steps) + 1 >= settings.MAX_STEPS:
        stopped = Result.say(Outcome.NOT_FOUND, "I reached my step limit before finishing. Try one question at a time.")
        return Decision("The step limit is reached: I report what the tools showed.", _from_tools(pad, stopped))
    # A model's reasoner has its own last resort.
    if pad.rejected_answers >= MAX_REJECTED_ANSWERS and not ModelTurn.of(pad.steps[-1]):
        return Decision("No draft passed the checks: I report what the tools showed.", _from_tools(pad))
    if edit := EditState.of(pad.steps[0]):
        return editing.decide(pad, edit)
    return dispatch.decide(pad)


def _screen(pad: Scratchpad) -> Decision:
    """The first step, whose result is escalated when the message must go no further."""
    found = (screen(pad.run.text, pad.context) for screen in hooks.screens)
    result = next(filter(None, found), Result(observation="An ordinary request."))
    if result.footnote:
        # The loop saves these with the step.
        pad.run.is_private, pad.run.reasoner = True, Run.Reasoner.BUILTIN
    thought = "First I check whether this needs a person, as harassment, violence, wrongdoing or self-harm would."
    return Decision(thought, Note("screen", OwnStep.SCREEN, {}, result))


def _from_tools(pad: Scratchpad, *closing: Result) -> Answer:
    """What the tools themselves said, for when the reasoner cannot finish."""
    # What was only tried for a choice's preview answers nothing.
    meant = (step for step in pad.steps if not ((part := PartState.of(step)) and part.is_trial))
    replies = [result for step in meant if (result := result_of(step)) and result.reply]
    # Passages fetched on a guess say nothing once another tool has spoken to the question.
    searches = [name for name, tool in registry.tools().items() if tool.is_search]
    prefetched = [step for step in pad.steps if (state := ModelTurn.of(step)) and state.is_prefetched]
    guessed = [result_of(step) for step in prefetched if step.action in searches]
    replies = [result for result in replies if result not in guessed] or replies
    useful = [result for result in replies if result.outcome != Outcome.NOT_FOUND] or replies[-1:]
    return answer.compose([*useful, *closing] or [Result.say(Outcome.NOT_FOUND, answer.NOTHING_RELIABLE)])


def _conclude(pad: Scratchpad, step: Step, draft: Answer) -> Move:
    """Validate a draft. It ends the run or, if rejected, is stored as a step so that the reasoner can try again."""
    step.agent, step.action = "validator", OwnStep.ANSWER
    step.action_input = {"outcome": draft.outcome}
    problems = validator.problems(draft, pad)
    if not problems:
        step.observation = "Checked: the answer rests on what the steps above showed, and each source was read."
        ending = answer.finish(storable(draft.text), draft.outcome, pad.sources, by_model=bool(ModelTurn.of(step)))
        card = _choose_card(draft, pad, step)
        offering = ((item.number, result_of(item)) for item in pad.steps)
        if numbers := [at for at, result in offering if result and result.choices and result.reply in draft.text]:
            step.data["choice_steps"] = numbers
        # Nobody confirms a paraphrase: an offer stands only beside its tool's own words.
        offers = list(
            {item.reply: item.offer for item in pad.results if item.offer and item.reply in draft.text}.values()
        )
        return Move(step, ending=ending, offers=offers or _offers_of_help(ending, pad), card=card)
    # Employees can read observations, so the draft and what was wrong in it are kept in `data` alone.
    step.observation = f"Rejected: {validator.summary(problems)}."
    step.data |= storable(RejectedDraft(draft=draft.text, problems=list(map(str, problems))).model_dump())
    if pad.rejected_answers >= MAX_REJECTED_ANSWERS or step.number >= settings.MAX_STEPS:
        ending = answer.finish(answer.NOTHING_RELIABLE, Outcome.NOT_FOUND, [])
        return Move(step, ending=ending, offers=_offers_of_help(ending, pad))
    return Move(step)


def _choose_card(draft: Answer, pad: Scratchpad, last: Step) -> Card | None:
    """The latest card whose result is in the answer."""
    for step in reversed(pad.steps):
        if (result := result_of(step)) and result.card and result.reply in draft.text:
            last.data["card_step"] = step.number
            return result.card
    return None


def _offers_of_help(ending: answer.Ending, pad: Scratchpad) -> list[Offer]:
    if ending.outcome not in (Outcome.NOT_FOUND, Outcome.ESCALATED) and not any(item.needs_hr for item in pad.results):
        return []
    return [offer(pad.run) for offer in hooks.offers_of_help]

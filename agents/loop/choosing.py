"""The turn that takes a choice, by a tap or in words. Its plan is given, so nothing is read or ranked again."""

from typing import NamedTuple

from agents.core.candidates import Choice
from agents.core.plan import Plan, PlannedPart, Tier, plan_in
from agents.core.steps import OwnStep, choices_of
from agents.loop import choices, moves
from agents.models import Conversation, Outcome, Proposal, Run, Step, is_locked_turn
from agents.tools.base import Result


class Taken(NamedTuple):
    offered_in: Run
    choice: Choice


def named_in(text: str, conversation: Conversation) -> Taken | None:
    """The choice that a message such as "the second one" takes from the latest offer."""
    if (place := choices.place_in(text)) is None:
        return None
    turns = conversation.runs.exclude(is_locked_turn())
    if (last := turns.last()) is None:
        return None
    # Several can be taken, one after another, unless the last one asked something back.
    plan = plan_in(last.steps.all()) if last.outcome != Outcome.CLARIFY else None
    run = turns.filter(pk=plan.chosen_from).first() if plan and plan.chosen_from else last
    if run is None or not (offered := choices_of(run)):
        return None
    waiting = last.proposals.filter(status=Proposal.Status.OPEN)
    if place == choices.ONLY:
        is_meant = len(offered) == 1 and run == last and run.outcome == Outcome.CLARIFY and not waiting
        return Taken(run, offered[0]) if is_meant else None
    # A meeting's times are numbered too. The offer of a case is not.
    if place > len(offered) or any(len(item.options) > 1 for item in waiting.exclude(kind=Proposal.CASE)):
        return None
    return Taken(run, offered[-1 if place == choices.LAST else place - 1])


def begin(run: Run, taken: Taken) -> None:
    """Store the plan as the first step. Call it in the transaction that made the run."""
    choice = taken.choice
    part = PlannedPart(
        text=choice.text,
        leans=bool(choice.earlier),
        before=" ".join(choice.earlier.get("asked", ())),
        understood=choice.understood,
        candidates=[choice.candidate],
        tier=Tier.SURE,
    )
    plan = Plan(parts=[part], earlier=choice.earlier, chosen_from=str(taken.offered_in.pk))
    run.reasoner, run.is_private = Run.Reasoner.BUILTIN, taken.offered_in.is_private
    thought = "The employee chose this, so there is nothing to interpret."
    step = Step(run=run, number=1, agent="director", thought=thought, action=OwnStep.PLAN)
    step.action_input, step.data = {"parts": [choice.text]}, {"memo": moves.storable(plan.as_stored())}
    move = moves.Move.observing(step, Result(observation=f"Chosen for “{choice.text}”: {choice.label}."))
    move.store_as_first()

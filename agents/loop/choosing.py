"""The turn that a tapped choice makes. Its plan is given, so nothing is read or ranked again."""

from agents.core.candidates import Choice
from agents.core.plan import Plan, PlannedPart, Tier
from agents.core.steps import OwnStep
from agents.loop import moves
from agents.models import Run, Step
from agents.tools.base import Result


def begin(run: Run, choice: Choice) -> None:
    """Store the plan as the first step. Call it in the transaction that made the run."""
    part = PlannedPart(
        text=choice.text,
        leans=bool(choice.earlier),
        before=" ".join(choice.earlier.get("asked", ())),
        understood=choice.understood,
        candidates=[choice.candidate],
        tier=Tier.SURE,
    )
    thought = "The employee chose this, so there is nothing to interpret."
    step = Step(run=run, number=1, agent="director", thought=thought, action=OwnStep.PLAN)
    step.action_input = {"parts": [choice.text]}
    step.data = {"memo": moves.storable(Plan(parts=[part], earlier=choice.earlier).as_stored())}
    move = moves.Move.observing(step, Result(observation=f"Chosen for “{choice.text}”: {choice.label}."))
    Run.objects.filter(pk=run.pk).update(**move.changes)
    move.store()
    run.steps_done = 1

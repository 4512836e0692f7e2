from django import template

from agents.core.plan import plan_in
from agents.models import Outcome, Run
from agents.oversight.skills.drafting import MIN_STEPS
from agents.oversight.skills.following import INTENT
from agents.tools import registry

register = template.Library()


@register.filter
def could_be_a_skill(run: Run) -> bool:
    """A first look, from prefetched steps. Saving checks the rest."""
    if run.outcome != Outcome.ANSWERED or run.conversation.is_confidential:
        return False
    if (plan := plan_in(run.steps.all())) is None or any(INTENT in part.intents for part in plan.parts):
        return False
    return sum(step.action in registry.skill_steps() for step in run.steps.all()) >= MIN_STEPS

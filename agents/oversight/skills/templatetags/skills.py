from django import template

from agents.models import Outcome, Run
from agents.oversight.skills.drafting import MIN_STEPS
from agents.oversight.skills.state import SkillState
from agents.tools import registry

register = template.Library()


@register.filter
def could_be_a_skill(run: Run) -> bool:
    """A first look, from prefetched steps. Saving checks the rest."""
    if run.outcome != Outcome.ANSWERED or run.conversation.is_confidential:
        return False
    planned = [step for step in run.steps.all() if not SkillState.of(step)]
    return sum(step.action in registry.skill_steps() for step in planned) >= MIN_STEPS

"""The calculator agent: exact arithmetic, and the handbook's own formulas applied to a record.

Its intent and its `find_rule` tool read prose, so `agents.reasoners.builtin.prefill.sums` adds them at start-up.
"""

from django.utils.translation import gettext_lazy as _

from agents.core.cards import CardKind
from agents.tools.base import Agent, Privacy, SkillStep, Tool
from agents.tools.calculator import card
from agents.tools.calculator.rules import apply_rule
from agents.tools.calculator.sums import calculate

AGENT = Agent(
    name="calculator",
    label=_("Calculator"),
    topic=_("Calculations"),
    privacy=Privacy.OPEN,
    persona="Works sums out exactly, taking every formula from a policy clause and showing the working.",
    tools=[
        Tool(
            apply_rule,
            label=_("Calculated with a rule"),
            privacy=Privacy.FIGURES,
            skill_step=SkillStep(_("Apply the formula"), "calculation"),
            operands=("figures",),
            card=CardKind("sum", _("What went into it"), "calculation", "chat/sum_card.html", amend=card.amend),
        ),
        Tool(
            calculate,
            label=_("Did a sum"),
            privacy=Privacy.FIGURES,
            skill_step=SkillStep(_("Work out a sum"), "calculation"),
            operands=("expression",),
        ),
    ],
)

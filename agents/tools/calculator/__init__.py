"""The calculator agent: exact arithmetic, and the handbook's own formulas applied to a record."""

from django.utils.translation import gettext_lazy as _

from agents.core.cards import CardKind
from agents.tools.base import Agent, Privacy, SkillStep, Tool
from agents.tools.calculator import card
from agents.tools.calculator.finding import find_rule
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
            find_rule,
            label=_("Looked for a rule to calculate with"),
            privacy=Privacy.FIGURES,
            skill_step=SkillStep(_("Find the formula in the policies")),
            hidden=("chosen",),
        ),
        Tool(
            apply_rule,
            label=_("Calculated with a rule"),
            privacy=Privacy.FIGURES,
            skill_step=SkillStep(_("Apply the formula")),
            operands=("figures",),
            card=CardKind("sum", _("What went into it"), "sum", "chat/sum_card.html", amend=card.amend),
        ),
        Tool(
            calculate,
            label=_("Did a sum"),
            privacy=Privacy.FIGURES,
            skill_step=SkillStep(_("Work out a sum")),
            operands=("expression",),
        ),
    ],
)

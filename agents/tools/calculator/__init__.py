"""The calculator agent: exact arithmetic, and the handbook's own formulas applied to a record."""

from django.utils.translation import gettext_lazy as _

from agents.tools.base import Agent, Intent, Privacy, SkillStep, Tool, examples
from agents.tools.calculator.evidence import evidence
from agents.tools.calculator.next_action import work_out
from agents.tools.calculator.rules import apply_rule, find_rule
from agents.tools.calculator.sums import calculate, plain_sum

__all__ = ["AGENT", "plain_sum"]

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
            skill_step=SkillStep(_("Find the formula in the policies"), "calculation"),
            hidden=("earlier", "last"),
        ),
        Tool(
            apply_rule,
            label=_("Calculated with a rule"),
            privacy=Privacy.FIGURES,
            skill_step=SkillStep(_("Apply the formula"), "calculation"),
            operands=("figures",),
        ),
        Tool(
            calculate,
            label=_("Did a sum"),
            privacy=Privacy.FIGURES,
            skill_step=SkillStep(_("Work out a sum"), "calculation"),
            operands=("expression",),
        ),
    ],
    intents=[
        Intent(
            "calculation",
            "a sum to work out",
            examples("calculation"),
            work_out,
            fallbacks=("own_record", "policy"),
            evidence=evidence,
        )
    ],
)

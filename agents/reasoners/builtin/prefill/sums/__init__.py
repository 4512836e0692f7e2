"""Reads a sum: which formula, whose record, and where each figure goes.

Importing this gives the calculator agent its intent and the `find_rule` tool. Start at `next_action.work_out`.
"""

from django.utils.translation import gettext_lazy as _

from agents.reasoners.builtin.prefill.sums.evidence import evidence
from agents.reasoners.builtin.prefill.sums.finding import find_rule
from agents.reasoners.builtin.prefill.sums.next_action import work_out
from agents.tools import registry
from agents.tools.base import Intent, Privacy, SkillStep, Tool, examples

registry.extend(
    "calculator",
    tools=[
        Tool(
            find_rule,
            label=_("Looked for a rule to calculate with"),
            privacy=Privacy.FIGURES,
            skill_step=SkillStep(_("Find the formula in the policies"), "calculation"),
            hidden=("earlier", "last"),
        ),
    ],
    intents=[
        Intent(
            "calculation",
            "a sum to work out",
            (),
            work_out,
            fallbacks=("own_record", "policy"),
            evidence=evidence,
        )
    ],
)

"""The calculator agent: exact arithmetic, and the handbook's own formulas applied to a record."""

from agents.tools.base import Agent, Intent, Tool, examples
from agents.tools.calculator.evidence import evidence
from agents.tools.calculator.rules import apply_rule, find_rule
from agents.tools.calculator.sums import calculate, plain_sum
from agents.tools.calculator.tactic import work_out

__all__ = ["AGENT", "plain_sum"]

AGENT = Agent(
    name="calculator",
    persona="Works sums out exactly, taking every formula from a policy clause and showing the working.",
    tools=[
        Tool(find_rule, hidden=("earlier", "last")),
        Tool(apply_rule, operands=("figures",)),
        Tool(calculate, operands=("expression",)),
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

"""Plain arithmetic, which needs no policy and no record."""

from agents.models import Outcome
from agents.tools.base import Result, ToolContext
from hrassist.text import numbers
from hrassist.text.arithmetic import Expression


def calculate(context: ToolContext, expression: str) -> Result:
    """Work out arithmetic exactly: numbers, + - * / ^ %, brackets, min, max, round, floor, ceil."""
    parsed = Expression(expression)
    value = parsed.evaluate()
    shown = numbers.plain(value, 6)
    sign = "=" if numbers.rounded(value, 6) == value else "≈"
    memory = {"value": numbers.plain(value, 6, grouped=False)}
    return Result.say(Outcome.ANSWERED, f"{parsed.show({})} {sign} **{shown}**", memory=memory)

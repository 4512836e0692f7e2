"""A rule in plain words, and the check on a formula that HR has typed."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from hrassist.errors import Refusal
from hrassist.text import numbers
from hrassist.text.arithmetic import Expression
from policies.models import Rule
from policies.rules.variables import Variable, variables_of


def describe(rule: Rule) -> str:
    """The formula with each name in words. Empty for a rule that has no formula."""
    if not rule.expression:
        return ""
    words = {name: in_words(variable) for name, variable in variables_of(rule).items()}
    text = Expression(rule.expression).show(words)
    if rule.unit and rule.unit != Rule.Unit.MONEY:
        text += f", in {rule.unit}"
    return text + (f", each {rule.period.replace('_', ' ')}" if rule.period else "")


def in_words(variable: Variable) -> str:
    if variable.source == "constant":
        value = Fraction(variable.value)
        if variable.unit == "money":
            return f"{numbers.plain(value)} {variable.currency}".strip()
        return numbers.quantity(value, variable.unit)
    if variable.source == "table":
        return f"{variable.label} by {variable.named_in[0].lower()}"
    return variable.label


def check(expression: str, variables: Mapping[str, Any]) -> None:
    """Raises a Refusal unless the expression is arithmetic over these variables' names."""
    if not expression.strip():
        raise Refusal("Write the formula, such as annual_pay / 52.")
    parsed = Expression(expression)
    if unknown := [name for name in parsed.names if name not in variables]:
        raise Refusal(f"The formula uses “{unknown[0]}”, which is not one of: {', '.join(sorted(variables))}.")
    # Unlike values, so that only a division that always fails is refused.
    parsed.evaluate({name: Fraction(1009 + 97 * place) for place, name in enumerate(parsed.names)})

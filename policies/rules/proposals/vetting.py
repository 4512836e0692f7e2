"""What a model's proposal must satisfy to become a draft."""

import ast
import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, Any, Literal

from babel.numbers import is_currency
from pydantic import BaseModel, Field, StringConstraints

from hrassist.errors import Refusal
from hrassist.text import numbers, words
from hrassist.text.arithmetic import Expression
from policies.models import Rule
from policies.rules import eligibility
from policies.rules.proposals.clauses import Clause
from policies.rules.variables import Variable, stored
from policies.rules.wording import check

PERCENT = re.compile(r"\s?(?:%|per ?cent\b)", re.IGNORECASE)
CURRENCY_BEFORE = re.compile(r"([$€£¥₹₱]|\b[A-Z]{3})\s?$")
CURRENCY_AFTER = re.compile(r"\s?([$€£¥₹₱]|[A-Z]{3}\b)")

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100, pattern=r"^[^\x00]*$")]


class DeclaredFigure(BaseModel):
    name: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")
    label: Label
    unit: Literal["money", "hours", "days", "nights", "weeks", "months", "miles", "kilometres", ""] = ""


class Proposal(BaseModel):
    number: int
    clause: str
    title: Label = Field(description="What an employee would call it.")
    expression: str
    unit: Literal["money", "days", "hours", "weeks", "months"]
    period: Literal["", "week", "month", "year"] = Field("", description="Only if the result recurs.")
    figures: list[DeclaredFigure] = Field([], max_length=5)


def to_rule(proposal: Proposal, clause: Clause, standard: Mapping[str, dict[str, Any]]) -> Rule:
    """An unsaved draft. Raises a Refusal that says what is wrong with the proposal."""
    if proposal.clause != clause.text:
        raise Refusal("The clause was not quoted word for word.")
    declared = {each.name: Variable(source="figure", label=each.label, unit=each.unit) for each in proposal.figures}
    # A declared figure never shadows a value from the record.
    usable = stored(declared) | dict(standard)
    check(proposal.expression, usable)
    parsed = Expression(proposal.expression)
    if not parsed.names:
        raise Refusal("The formula is a fixed amount.")
    _refuse_foreign_numbers(parsed.tree, parsed, clause.chunk.text)
    money = _NameMoney(parsed, clause.chunk.text)
    expression = ast.unparse(money.visit(parsed.tree))
    usable |= stored(money.variables)
    check(expression, usable)
    return Rule(
        chunk=clause.chunk,
        by_model=True,
        title=proposal.title,
        clause=clause.text,
        expression=expression,
        variables={name: usable[name] for name in Expression(expression).names},
        unit=proposal.unit,
        period=proposal.period,
        conditions=eligibility.conditions_for(clause.chunk, clause.text),
    )


def _value(parsed: Expression, node: ast.expr) -> Fraction:
    """Of a part that holds no names. `evaluate` wants a value for each name all the same."""
    return parsed.evaluate(dict.fromkeys(parsed.names, Fraction(1)), node)


def _refuse_foreign_numbers(tree: ast.expr, parsed: Expression, passage: str) -> None:
    figures = numbers.find(passage)
    shares = {figure.value / 100 for figure in figures if PERCENT.match(passage, figure.end)}
    stated = shares | {value for figure in figures for value in figure.readings}
    stated |= {numbers.MULTIPLES[key] for key in words.keys(passage) if key in numbers.MULTIPLES}
    waiting: list[ast.AST] = [tree]
    while waiting:
        match node := waiting.pop():
            case ast.BinOp(ast.Constant(), ast.Div(), ast.Constant(100)) if _value(parsed, node) in shares:
                pass
            case ast.Constant() if (value := _value(parsed, node)) not in stated:
                raise Refusal(f"The number {numbers.plain(value)} is not in the passage.")
            case _:
                waiting.extend(ast.iter_child_nodes(node))


class _NameMoney(ast.NodeTransformer):
    """Gives an amount its currency, which a bare number would lose to that of the employee's pay."""

    def __init__(self, parsed: Expression, passage: str) -> None:
        self.parsed = parsed
        self.variables: dict[str, Variable] = {}
        self.currencies: dict[Fraction, set[str]] = {}
        for figure in numbers.find(passage):
            before = CURRENCY_BEFORE.search(passage, max(figure.start - 5, 0), figure.start)
            symbols = [match[1] for match in (before, CURRENCY_AFTER.match(passage, figure.end)) if match]
            currency = next((symbol for symbol in symbols if len(symbol) == 1 or is_currency(symbol)), "")
            self.currencies.setdefault(figure.value, set()).add(currency)

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        value = _value(self.parsed, node)
        found = self.currencies.get(value, set())
        if not any(found):
            return node
        if len(found) > 1:
            raise Refusal(f"The number {numbers.plain(value)} has more than one meaning in the passage.")
        name = f"stated_amount_{len(self.variables) + 1}"
        if name in self.parsed.names:
            raise Refusal(f"The name “{name}” is reserved.")
        self.variables[name] = Variable(
            source="constant", label="amount in the policy", unit="money", value=str(value), currency=min(found)
        )
        return ast.Name(name)

"""Pieces of a formula, and the arithmetic that joins them while keeping track of units."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction

from hrassist.text import numbers
from policies.rules.variables import GENERAL, Variable

# Dividing pay for one period by a number in this range gives pay for another.
DIVISORS = (
    ("year", 12, 12, "month"),
    ("year", 52, 53, "week"),
    ("year", 200, 366, "day"),
    ("year", 1500, 2600, "hour"),
    ("month", 20, 31, "day"),
    ("month", 140, 240, "hour"),
    ("week", 5, 7, "day"),
    ("week", 30, 48, "hour"),
    ("day", 6, 12, "hour"),
)
PAY_NAMES = {
    "year": "annual_pay",
    "month": "monthly_pay",
    "week": "weekly_pay",
    "day": "daily_rate",
    "hour": "hourly_rate",
    "": "pay",
}


@dataclass(frozen=True)
class Term:
    expression: str
    variables: dict[str, Variable] = field(default_factory=dict)
    # "money", a plural such as "days", or nothing for a plain factor.
    unit: str = ""
    # What it is a rate for: "hour", "year".
    per: str = ""
    # Set for a figure that stands in the text.
    value: Fraction | None = None
    # The name under which other formulas use it.
    defines: str = ""

    @property
    def is_bare(self) -> bool:
        return self.expression in self.variables

    @property
    def count(self) -> str | None:
        """The name of the quantity that a rate is multiplied by."""
        return next((name for name, item in self.variables.items() if item.source in ("leave", "figure")), None)

    @property
    def uses_pay(self) -> bool:
        return any(item.source in ("pay", "term") for item in self.variables.values())

    def with_variable(self, name: str, **changes: object) -> "Term":
        return replace(self, variables={**self.variables, name: self.variables[name].model_copy(update=changes)})


def literal(value: Fraction) -> str:
    return str(value.numerator) if value.denominator == 1 else numbers.plain(value, 10, grouped=False)


def named(name: str, variable: Variable, per: str = "") -> Term:
    unit = "money" if variable.source == "pay" else variable.unit
    return Term(name, {name: variable}, "" if unit == "percent" else unit, per)


def pay(period: str, label: str = "") -> Term:
    name = PAY_NAMES[period]
    variable = GENERAL.get(name, Variable(source="pay", label="pay"))
    return named(name, variable.model_copy(update={"label": label or variable.label}), period)


def figure(unit: str, label: str = "") -> Term:
    name = {"money": "amount", "percent": "percentage"}.get(unit, unit)
    return named(name, Variable(source="figure", label=label or name, unit=unit))


def constant(name: str, source: Term, quote: str = "", beside: Term | None = None) -> Term:
    """A figure from the text under a name, one that `beside` does not use yet."""
    taken = beside.variables if beside else {}
    name = next(option for n in range(1, 99) if (option := name if n == 1 else f"{name}_{n}") not in taken)
    currency = next((item.currency for item in source.variables.values()), "")
    value = literal(source.value or Fraction(0))
    variable = Variable(source="constant", label=name, unit=source.unit, value=value, currency=currency, quote=quote)
    return replace(named(name, variable, source.per), value=source.value)


def joined(template: str, *parts: Term, unit: str | None = None, per: str | None = None) -> Term:
    """The parts in a template such as "min({}, {})", with the first one's unit unless told otherwise."""
    variables = {name: variable for part in parts for name, variable in part.variables.items()}
    first, expression = parts[0], template.format(*(part.expression for part in parts))
    return Term(expression, variables, first.unit if unit is None else unit, first.per if per is None else per)


def times(left: Term, right: Term) -> Term:
    unit = "money" if "money" in (left.unit, right.unit) else left.unit or right.unit
    per = left.per or right.per
    if any((part.count and part.unit not in ("", "money")) or _is_service(part) for part in (left, right)):
        per = ""
    elif (per, right.value) in (("month", 12), ("week", 52)):
        per = "year"
    return joined("{} * {}", left, right, unit=unit, per=per)


def over(left: Term, right: Term) -> Term:
    fitting = [row for row in DIVISORS if right.value and row[1] <= right.value <= row[2]]
    if fitting and "pay" in left.variables and not left.variables["pay"].unit:
        # The divisor tells which pay is meant: nobody divides a year's salary by 22.
        left = replace(left.with_variable("pay", unit=fitting[0][0]), per="" if left.count else fitting[0][0])
    per = next((row[3] for row in fitting if row[0] == left.per), "")
    slot = "{}" if re.fullmatch(r"[\w.%]+", right.expression) else "({})"
    return joined(f"{{}} / {slot}", left, right, per=per)


def _is_service(term: Term) -> bool:
    return any(item.source == "service" for item in term.variables.values())

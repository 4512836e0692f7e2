"""Applies a rule to an employee's record. The caller has checked that the viewer may see `needs(rule)`."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from hrassist import numbers
from hrassist.arithmetic import Expression
from hrassist.employees.fields import Field, fields
from hrassist.employees.linking import leave_fields_in
from hrassist.employees.models import Employee
from hrassist.employees.reports import value_of
from policies.models import Rule
from policies.rules.variables import Variable

# Only conversions that hold everywhere: hours and working days in a year differ by company.
TIMES_A_YEAR = {"year": 1, "month": 12, "half_month": 24, "fortnight": 26, "week": 52}


class CannotApply(Exception):
    """The message names the figure that is missing."""


@dataclass(frozen=True)
class Calculation:
    result: str
    working: str


def variables_of(rule: Rule) -> dict[str, Variable]:
    return {name: Variable.model_validate(stored) for name, stored in rule.variables.items()}


def field_for(variable: Variable) -> Field | None:
    if variable.source == "pay":
        return fields()["pay"]
    named = next(filter(None, map(leave_fields_in, variable.named_in)), [])
    return named[0] if len(named) == 1 else None


def needs(rule: Rule) -> list[Field]:
    return list(filter(None, map(field_for, variables_of(rule).values())))


def apply(rule: Rule, employee: Employee, figures: Mapping[str, Decimal], viewer: object = None) -> Calculation:
    """`figures` stand in for leave balances: "if I sold ten days"."""
    values, shown = {}, {}
    for name, variable in variables_of(rule).items():
        if variable.source == "pay":
            values[name], shown[name] = _pay(variable, employee)
        else:
            values[name], shown[name] = _leave(variable, employee, figures.get(name))
    expression = Expression(rule.expression)
    result = numbers.money(expression.evaluate(values), employee.pay_currency)
    return Calculation(result, f"{expression.show(shown)} = {result}")


def _pay(variable: Variable, employee: Employee) -> tuple[Fraction, str]:
    if employee.pay is None:
        raise CannotApply("the record holds no pay")
    shown = numbers.money(employee.pay, employee.pay_currency)
    if not variable.unit or not employee.pay_period or variable.unit == employee.pay_period:
        return Fraction(employee.pay), f"{shown} {variable.label}"
    if variable.unit not in TIMES_A_YEAR or employee.pay_period not in TIMES_A_YEAR:
        raise CannotApply(f"the clause needs the {variable.label}, and the record holds pay for another period")
    factor = Fraction(TIMES_A_YEAR[employee.pay_period], TIMES_A_YEAR[variable.unit])
    steps = [f" {sign} {count}" for sign, count in (("×", factor.numerator), ("÷", factor.denominator)) if count != 1]
    return Fraction(employee.pay) * factor, f"({shown} {employee.get_pay_period_display()}{''.join(steps)})"


def _leave(variable: Variable, employee: Employee, given: Decimal | None) -> tuple[Fraction, str]:
    field = field_for(variable)
    unit = variable.unit or (field.unit if field else "days")
    balance = value_of(employee, field) if field else None
    if given is not None:
        if field and field.unit == unit and isinstance(balance, Decimal) and given > balance:
            raise CannotApply(f"the balance is only {numbers.quantity(balance, unit)}")
        return Fraction(given), numbers.quantity(given, unit)
    if field is None or not isinstance(balance, Decimal):
        raise CannotApply("the record holds no balance for this leave")
    if field.unit != unit:
        raise CannotApply(f"the clause counts {unit}, and the balance is in {field.unit}")
    return Fraction(balance), f"{numbers.quantity(balance, unit)} of {field.header}"

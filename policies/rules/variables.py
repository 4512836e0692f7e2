"""What the names in a formula stand for."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel

from hrassist.employees.fields import Kind, fields
from policies.models import Rule

Source = Literal["pay", "leave", "field", "service", "figure", "table", "term", "constant"]


class Variable(BaseModel):
    """Where a name in a formula gets its value. It is tied to a column only when used, as files come in any order."""

    source: Source
    # The clause's own words for it.
    label: str
    # For pay: the period that the clause names, if it does. Otherwise "money", "percent", "days", "miles" and so on.
    unit: str = ""
    # For leave: the texts that may say which sort is meant, nearest first. For a table: its row headers' header.
    named_in: list[str] = []
    # For a field or leave: the record's field, where HR chose it. For a term: the name that another rule defines.
    key: str = ""
    # For a constant: its value. For a figure: the value to use if the employee gives none.
    value: str = ""
    # For money written in the policy: its currency code or sign.
    currency: str = ""
    # For a table: each row's header, its value, and the row as it stands in the document.
    rows: list[tuple[str, str, str]] = []
    # For a count: only what lies beyond this is paid, as with the hours of a week.
    beyond: str = ""
    # For leave: how much of the balance must remain.
    kept: str = ""
    # The sentence that gives it, where that is not the rule's clause.
    quote: str = ""


def variables_of(rule: Rule) -> dict[str, Variable]:
    return {name: Variable.model_validate(stored) for name, stored in rule.variables.items()}


def stored(variables: Mapping[str, Variable]) -> dict[str, dict[str, Any]]:
    """The form in which `Rule.variables` holds them."""
    return {name: variable.model_dump(mode="json", exclude_defaults=True) for name, variable in variables.items()}


GENERAL = {
    "annual_pay": Variable(source="pay", label="annual pay", unit="year"),
    "monthly_pay": Variable(source="pay", label="monthly pay", unit="month"),
    "weekly_pay": Variable(source="term", label="weekly pay", unit="money", key="weekly_pay"),
    "daily_rate": Variable(source="term", label="daily rate", unit="money", key="daily_rate"),
    "hourly_rate": Variable(source="term", label="hourly rate", unit="money", key="hourly_rate"),
    "hours_per_day": Variable(source="term", label="hours in a working day", unit="hours", key="hours_per_day"),
    "years_of_service": Variable(source="service", label="completed years of service", unit="years"),
    "months_of_service": Variable(source="service", label="months of service", unit="months"),
    "amount": Variable(source="figure", label="amount", unit="money"),
    "percentage": Variable(source="figure", label="percentage", unit="percent"),
} | {
    unit: Variable(source="figure", label=unit, unit=unit)
    for unit in ("hours", "days", "nights", "weeks", "months", "miles", "kilometres")
}


def standard_variables() -> dict[str, dict[str, Any]]:
    """What a hand-written rule may use, as `Rule.variables` holds it: general names and this company's columns."""
    found = dict(GENERAL)
    for field in fields().values():
        name = field.key.replace("-", "_")
        if field.kind == Kind.LEAVE:
            variable = Variable(source="leave", label=field.label, unit=field.unit, key=field.key)
            name = f"{name.removesuffix('_balance')}_balance"
        elif field.kind == Kind.NUMBER:
            variable = Variable(source="field", label=field.label, unit=field.unit, key=field.key)
        else:
            continue
        found.setdefault(name if name.isidentifier() else f"column_{name}", variable)
    return stored(found)

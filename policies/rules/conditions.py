"""A condition of a rule, in the clause's own words. It meets the company's values only when it is applied."""

import re
from datetime import date
from typing import Literal, Self

from dateutil.relativedelta import relativedelta
from pydantic import BaseModel, ConfigDict, Field, model_validator

from hrassist.text import numbers

Subject = Literal["status", "service", "grade", "unit", "location", "position", "hire_date", "manager", "other"]
Operator = Literal["is", "is_not", "at_least", "above", "at_most", "below", "also"]

FIELDS: dict[Subject, str] = {
    "status": "employment status",
    "service": "length of service",
    "grade": "grade",
    "unit": "unit",
    "location": "location",
    "position": "position",
    "hire_date": "hire date",
    "manager": "manages people",
    "other": "something else",
}
OPERATORS: dict[Operator, str] = {
    "is": "is",
    "is_not": "is not",
    "at_least": "is at least",
    "above": "is above",
    "at_most": "is at most",
    "below": "is below",
    "also": "may also be",
}
DATE_OPERATORS = {"at_least": "on or after", "above": "after", "at_most": "on or before", "below": "before"}
OPPOSITES: dict[Operator, Operator] = {"is": "is_not", "at_least": "below", "above": "at_most"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}
SPAN = re.compile(r"(\d{1,3}(?:\.\d{1,4})?) ?(day|week|month|year)s?\b(.*)", re.I)


class Condition(BaseModel):
    """All of a rule's conditions must hold, except that of those which share an `either` number, one is enough."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True)

    field: Subject
    # "also" names a status that qualifies whatever the other conditions on status say.
    op: Operator = "is"
    # "probationary or temporary", "12 months", "4 to 6", "2024-10-01", or "10-01" for that day of the current year.
    value: str = Field("", max_length=500)
    either: int = Field(0, ge=0)
    # The sentence it comes from, verbatim, if that is not the rule's own clause.
    clause: str = ""
    # Grades that have no natural order, lowest first, from the document's table.
    ladder: list[str] = []

    @model_validator(mode="after")
    def _can_be_applied(self) -> Self:
        compares = self.op in DATE_OPERATORS
        if not self.value and self.field != "manager":
            raise ValueError("A condition needs a value.")
        if self.field in ("service", "hire_date") and not compares:
            raise ValueError(f"The {FIELDS[self.field]} needs a comparison, such as “at least”.")
        if (compares and self.field not in ("service", "hire_date", "grade")) or (
            self.op == "also" and self.field != "status"
        ):
            raise ValueError(f"“{OPERATORS[self.op]}” does not apply to “{FIELDS[self.field]}”.")
        if self.field == "service" and not SPAN.fullmatch(self.value):
            raise ValueError("Write a length of service like “6 months” or “2 years”.")
        if self.field == "hire_date" and cut_off(self.value, 2000) is None:
            raise ValueError("Write a hire date as YYYY-MM-DD, or as MM-DD for that day of the current year.")
        return self

    def negated(self) -> "Condition":
        return self.model_copy(update={"op": OPPOSITES.get(self.op, self.op)})


def span(value: str) -> tuple[relativedelta, str]:
    """A length of service, and any words on when it is measured."""
    match = SPAN.fullmatch(value)
    assert match is not None
    count, unit = float(match[1]), match[2].lower()
    if unit in ("day", "week"):
        return relativedelta(days=round(count * (7 if unit == "week" else 1))), match[3].strip()
    return relativedelta(months=round(count * (12 if unit == "year" else 1))), match[3].strip()


def cut_off(value: str, year: int) -> date | None:
    try:
        return date.fromisoformat(f"{year}-{value}" if len(value) == 5 else value)
    except ValueError:
        return None


def describe(condition: Condition) -> str:
    """In plain words: "length of service is at least 12 months"."""
    is_negative = condition.op == "is_not"
    if condition.field == "manager":
        return "is not a manager" if is_negative else "is a manager"
    if condition.field == "other":
        return f"{'not ' * is_negative}“{condition.value}”"
    if condition.field == "hire_date" and (day := cut_off(condition.value, 2000)):
        shown = numbers.day(day) if len(condition.value) > 5 else f"{day.day} {day:%B} of the current year"
        return f"hired {DATE_OPERATORS[condition.op]} {shown}"
    if (condition.field, condition.value, is_negative) == ("status", "probation", True):
        return "is past probation"
    return f"{FIELDS[condition.field]} {OPERATORS[condition.op]} {condition.value}"

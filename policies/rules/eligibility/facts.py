"""The facts of a record that a passage turns on. No reading of its conditions goes into them."""

import re
from collections.abc import Sequence

from django.utils import timezone

from hrassist.employees.fields import Field, fields
from hrassist.employees.models import Employee
from hrassist.text import numbers, written_dates
from policies.rules.eligibility import judging, phrases, statuses

JOINING = re.compile(r"\b(?:hired?|join(?:ed|ing)|started|employed|commenc\w+)\b", re.IGNORECASE)


def fields_named(text: str) -> list[Field]:
    """The fields behind each status, grade, length of service or date of joining that the text mentions."""
    found, _ = phrases.find(text, describes_people=True)
    subjects = [condition.field for item in found for condition in item.conditions if condition.field != "manager"]
    is_dated = JOINING.search(text) and written_dates.find(text)
    return judging.fields_behind([*subjects, *["hire_date"] * bool(is_dated)])


def facts_of(employee: Employee, needs: Sequence[Field]) -> list[str]:
    """Each to follow "your" or a name. An empty field gives none."""
    keys, found = [field.key for field in needs], []
    for key in keys:
        if key == "status" and (status := statuses.written(employee)):
            found.append(f"employment status is {status}")
        elif key == "hire_date" and employee.hire_date:
            found.append(judging.service_fact(employee.hire_date))
        elif key == "confirmation_date" and (ends := employee.confirmation_date) and ends > timezone.localdate():
            found.append(f"probation ends on {numbers.day(ends)}")
        elif key in ("grade", "unit", "location", "position") and getattr(employee, key):
            found.append(f"{fields()[key].label} is {getattr(employee, key)}")
    return found

"""The facts of a record that a passage turns on. No reading of its conditions goes into them."""

import re
from collections.abc import Sequence

from django.utils import timezone

from hrassist.employees.fields import Field, fields
from hrassist.employees.models import Employee
from hrassist.text import numbers, written_dates
from policies.rules.eligibility import judging, phrases, statuses

MENTIONS = {
    "status": rf"{phrases.STATUS.pattern}|\b(?:probation|confirmation|regulari[sz]|(?:introductory|trial) period)",
    "service": rf"\b(?:after|first|worked|employed|served|completed)\b(?: [\w']+){{0,6}}? {phrases.LENGTH}"
    r"|\b(?:day|week|month|year)s?\S* (?:of )?(?:\w+ )?(?:service|employment|tenure|seniority)\b",
    "grade": r"\b(?:grade|band|level)s?:? (?-i:[A-Z\d])|\b(?:and|or) above\b",
}
JOINING = re.compile(r"\b(?:hired?|join(?:ed|ing)|started|employed|commenc\w+)\b", re.IGNORECASE)


def subjects_in(text: str) -> list[str]:
    """Which of status, service, grade and date of joining the text mentions, in any wording."""
    subjects = [subject for subject, pattern in MENTIONS.items() if re.search(pattern, text, re.IGNORECASE)]
    return subjects + ["hire_date"] * bool(JOINING.search(text) and written_dates.find(text))


def fields_named(text: str) -> list[Field]:
    """The fields behind those subjects, and behind each of the company's units and locations that the text names."""
    places = [key for name in re.findall(r"[A-Z]\w+(?: [A-Z]\w+)*", text) for key, _ in judging.values_named(name)]
    return judging.fields_behind([*subjects_in(text), *(key for key in places if key in ("unit", "location"))])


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

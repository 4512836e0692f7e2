"""Whom the demo offers at sign-in."""

from dataclasses import dataclass

from django.conf import settings
from django.utils.translation import gettext as _

from hrassist.employees.models import Employee

HR_EMPLOYEE_ID = "L1003"


@dataclass(frozen=True)
class Person:
    employee_id: str
    name: str
    position: str
    note: str


def is_serving() -> bool:
    """Whether this process was started with `--demo`. Nothing in the database or the environment turns it on."""
    return settings.SERVING_DEMO


def people() -> list[Person]:
    """The demo employees offered at sign-in, each of whom shows another side of the product."""
    notes = {
        "L1014": _("An employee: ask about leave, pay and policies"),
        "L1006": _("A manager: sees the team's leave, but not their pay"),
        HR_EMPLOYEE_ID: _("HR: reviews transcripts and uploads policies"),
        "L1013": _("A new joiner, still on probation"),
        "L1016": _("Works in the Berlin office"),
    }
    found = Employee.objects.in_bulk(notes, field_name="employee_id")
    return [Person(key, found[key].name, found[key].position, note) for key, note in notes.items() if key in found]

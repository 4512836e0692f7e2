from django import template

from hrassist.changes.models import Change
from hrassist.employees.models import Employee

register = template.Library()

SHOWN = 20


@register.simple_tag
def changes_of(employee: Employee) -> list[Change]:
    """The latest, for the employee's own profile."""
    return list(Change.objects.filter(employee=employee).exclude(status=Change.Status.REPLACED)[:SHOWN])

from django.utils.translation import gettext as _

from hrassist.employees.models import Employee
from hrassist.errors import Refusal


def find_employee(employee_id: str) -> Employee:
    """The employee with this id. Another case will do, unless that could mean two people."""
    employee_id = employee_id.strip()
    if "\0" not in employee_id and employee_id == employee_id.encode(errors="replace").decode():
        employees = Employee.objects.select_related("user")
        for lookup in ("employee_id", "employee_id__iexact"):
            if len(found := employees.filter(**{lookup: employee_id})[:2]) == 1:
                return found[0]
    raise Refusal(_("No employee has the id %r.") % employee_id[:80])

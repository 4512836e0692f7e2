"""Who decides a request."""

from django.db.models.expressions import RawSQL

from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.schedule.leave.models import LeaveRequest


def line_above(employee_pk: int, managers: dict[int, int | None]) -> list[int]:
    """The managers above an employee, nearest first. It ends before one who has left, as access to records does."""
    line = [employee_pk]
    while (above := managers.get(line[-1])) is not None and above in managers and above not in line:
        line.append(above)
    return line[1:]


def reporting_lines(employee_pk: int | None = None) -> dict[int, int | None]:
    """The manager of everyone who works here, or only of one employee and those above them."""
    people = Employee.objects.exclude(state=Employee.State.LEFT)
    if employee_pk is not None:
        upwards = (
            "WITH RECURSIVE above(id, manager_id) AS (SELECT id, manager_id FROM employees_employee WHERE id = %s"
            " UNION SELECT e.id, e.manager_id FROM employees_employee e JOIN above ON e.id = above.manager_id)"
            " SELECT id FROM above"
        )
        people = people.filter(pk__in=RawSQL(upwards, [employee_pk]))
    return dict(people.values_list("pk", "manager"))


def first_for(employee: Employee) -> Employee | None:
    """The manager who gets this employee's requests first. None means that HR does."""
    return Employee.objects.filter(reports=employee).exclude(state=Employee.State.LEFT).exclude(pk=employee.pk).first()


def may_decide(user: User, request: LeaveRequest) -> bool:
    """HR, and the managers that the request has reached. Never the person who is asking."""
    viewer = Viewer.of(user)
    if not user.is_active or (viewer.employee and viewer.employee.pk == request.employee_id):
        return False
    if viewer.is_hr_for(request.employee):
        return True
    if viewer.employee is None:
        return False
    line = line_above(request.employee_id, reporting_lines(request.employee_id))
    if request.approver_id is not None:
        line = line[: line.index(request.approver_id) + 1 if request.approver_id in line else 1]
    return viewer.employee.pk in line

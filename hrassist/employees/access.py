"""Who sees what. Tools, pages, API and admin all ask here."""

from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from django.db.models import Q
from django.db.models.expressions import RawSQL

if TYPE_CHECKING:
    from hrassist.accounts.limits import Limit
    from hrassist.accounts.models import User
    from hrassist.employees.models import Employee


class Level(IntEnum):
    """How closely a piece of data is held. Filtering, sorting or counting by it counts as seeing it."""

    DIRECTORY = 1  # everyone
    TEAM = 2  # the person, the managers above them, and HR
    PRIVATE = 3  # the person and HR


def below(manager_pk: int) -> RawSQL:
    """A subquery for everyone under a manager, at any depth. UNION ends the walk even if the lines form a loop.

    The walk stops at someone who has left: their reporting line is out of date, so it grants nobody access.
    """
    return RawSQL(
        "WITH RECURSIVE team(id) AS (SELECT id FROM employees_employee WHERE manager_id = %s AND state <> 'left'"
        " UNION SELECT e.id FROM employees_employee e JOIN team ON e.manager_id = team.id WHERE e.state <> 'left')"
        " SELECT id FROM team",
        [manager_pk],
    )


def formerly_below(manager_pk: int) -> RawSQL:
    """A subquery for those who left the manager's team at any depth, also after their own manager left it."""
    return RawSQL(
        "WITH RECURSIVE team(id, state) AS (SELECT id, state FROM employees_employee WHERE manager_id = %s"
        " UNION SELECT e.id, e.state FROM employees_employee e JOIN team ON e.manager_id = team.id"
        " WHERE team.state <> 'left' OR e.state = 'left') SELECT id FROM team WHERE state = 'left'",
        [manager_pk],
    )


@dataclass(frozen=True)
class Viewer:
    """The signed-in person. `employee` is None for an account without a record."""

    user: "User"
    employee: "Employee | None"

    @classmethod
    def of(cls, user: "User") -> "Viewer":
        return cls(user, getattr(user, "employee", None))

    @property
    def is_hr(self) -> bool:
        return self.user.is_hr

    @property
    def is_reviewer(self) -> bool:
        return self.user.is_reviewer

    @property
    def limit(self) -> "Limit | None":
        return self.user.hr_limit

    def looks_after(self, path: str = "") -> Q:
        """The condition on employees, which `path` leads to, for whom the viewer is HR."""
        nobody = Q(pk__in=[])
        if not (self.user.is_active and self.is_reviewer):
            return nobody
        return self.limit.covers(path) if self.limit else ~nobody

    def is_hr_for(self, employee: "Employee") -> bool:
        if self.limit is None:
            return self.is_hr
        return type(employee).objects.filter(self.looks_after(), pk=employee.pk).exists()

    def may_see(self, level: Level) -> Q:
        """The condition on employees whose data of this level the viewer may see."""
        seen = self._without_limited_role(level)
        return seen | self.looks_after() if self.limit else seen

    def former_team(self) -> Q:
        """The condition on those who left the viewer's team. It opens their spending, and nothing else."""
        if not self.user.is_active or self.employee is None or self.employee.state == "left":
            return Q(pk__in=[])
        return Q(pk__in=formerly_below(self.employee.pk))

    def _without_limited_role(self, level: Level) -> Q:
        nobody = Q(pk__in=[])
        if not self.user.is_active:
            return nobody
        if self.is_hr:
            return ~nobody
        if level == Level.DIRECTORY:
            return ~Q(state="left")
        if self.employee is None or self.employee.state == "left":
            return nobody
        own = Q(pk=self.employee.pk)
        return own | Q(pk__in=below(self.employee.pk)) if level == Level.TEAM else own

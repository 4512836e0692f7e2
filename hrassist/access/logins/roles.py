"""What the role services check: limits, combinations, and whose account limited HR may manage."""

from collections.abc import Iterator, Sequence
from functools import partial

from django.db.models.expressions import RawSQL
from django.utils.translation import gettext as _

from hrassist.accounts.limits import Limit
from hrassist.accounts.models import Role, RoleGrant, User
from hrassist.employees.models import Employee
from hrassist.employees.renaming import Mention
from hrassist.errors import Refusal

MAX_NAMES = 100
SHOWN_NAMES = 20
ACTING_ROLES = (Role.HR, Role.CONFIDENTIAL_HR)


def on_record(field: str) -> list[str]:
    """The locations or the units in the employee records."""
    return sorted(Employee.objects.exclude(**{field: ""}).values_list(field, flat=True).distinct(), key=str.casefold)


def limit_of(locations: Sequence[str], units: Sequence[str], *, kept: Limit | None = None) -> Limit | None:
    """A role's limit to these locations and units, or None if none is named.

    In the records' own spelling. A name that `kept` has is accepted even if nobody works there any more.
    """
    if len(locations) + len(units) > MAX_NAMES:
        raise Refusal(_("A role can be limited to at most %d locations and units.") % MAX_NAMES)
    kept = kept or Limit()
    limit = Limit(_spelled("location", locations, kept.locations), _spelled("unit", units, kept.units))
    return limit if locations or units else None


def _spelled(field: str, wanted: Sequence[str], kept: Sequence[str]) -> tuple[str, ...]:
    known = on_record(field) if wanted else []
    spellings = {name.casefold(): name for name in (*kept, *known)}
    for name in wanted:
        if name.strip().casefold() not in spellings:
            text = (
                _("No employee has the location “%(name)s”. The locations include: %(known)s.")
                if field == "location"
                else _("No employee has the unit “%(name)s”. The units include: %(known)s.")
            )
            raise Refusal(text % {"name": name[:200], "known": ", ".join(known[:SHOWN_NAMES]) or _("none")})
    return tuple(sorted({spellings[name.strip().casefold()] for name in wanted}))


def check_combination(user: User, role: str) -> None:
    clashing = ACTING_ROLES if role == Role.AUDITOR else (Role.AUDITOR,) if role in ACTING_ROLES else ()
    if RoleGrant.objects.filter(user=user, role__in=clashing).exists():
        raise Refusal(_("%s cannot be both an auditor and HR; take the other role away first.") % user)


def lies_within(user: User, limit: Limit) -> bool:
    """Whether signing in as the user would show nothing from outside the limit."""
    employee = Employee.objects.filter(limit.covers(), user=user).first()
    if employee is None or RoleGrant.objects.filter(user=user).exists():
        return False
    return not Employee.objects.filter(pk=employee.pk).filter(pk__in=managing_beyond(limit)).exists()


def managing_beyond(limit: Limit) -> RawSQL:
    """A subquery for the managers inside the limit who have someone outside it below them, and all above those."""
    inside = Employee.objects.filter(limit.covers()).values("pk")
    first = Employee.objects.filter(manager__in=inside).exclude(limit.covers()).values("manager_id")
    sql, parameters = first.query.sql_with_params()
    return RawSQL(
        f"WITH RECURSIVE line(id) AS ({sql} UNION SELECT e.manager_id FROM employees_employee e"
        " JOIN line ON e.id = line.id WHERE e.manager_id IS NOT NULL) SELECT id FROM line",
        parameters,
    )


def mentions(field: str) -> Iterator[Mention]:
    """The locations or units that HR roles are limited to, for an import that renames one."""
    for grant in RoleGrant.objects.filter(role=Role.HR).select_related("user") if field != "status" else ():
        label = _("the HR role of %s") % grant.user
        yield Mention(f"role:{grant.pk}", label, getattr(grant, f"{field}s"), partial(_save_limit, grant, f"{field}s"))


def _save_limit(grant: RoleGrant, part: str, names: list[str]) -> None:
    RoleGrant.objects.filter(pk=grant.pk).update(**{part: names})

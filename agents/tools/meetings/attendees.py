"""The employees behind a meeting's ids and names. It uses directory data alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from agents.core.cards import FieldError
from hrassist.accounts.models import Role
from hrassist.employees.access import Level, Viewer
from hrassist.employees.directory import directory
from hrassist.employees.models import Employee
from hrassist.employees.query import ME
from hrassist.errors import Refusal
from hrassist.schedule.meetings import services

MAX_POOL = 20
HR_UNIT = r"^(hr|human resources|personnel|people|people (team|ops|operations|(and|&) culture))( department| team)?$"


@dataclass
class Party:
    """Everyone in `required`, and any one of `pool`."""

    required: list[Employee] = field(default_factory=list)
    pool: list[Employee] = field(default_factory=list)
    pool_name: str = ""


def staff(viewer: Viewer) -> QuerySet[Employee]:
    return Employee.objects.visible_to(viewer, Level.DIRECTORY).order_by("name", "pk")


def in_hr(viewer: Viewer) -> QuerySet[Employee]:
    return staff(viewer).filter(Q(unit__iregex=HR_UNIT) | Q(user__role_grants__role=Role.HR)).distinct()


def fitting(viewer: Viewer, reference: str) -> list[Employee]:
    """Those who have this id, name or address or, failing that, this job title."""
    if reference.lower() == ME and viewer.employee:
        return [viewer.employee]
    if pks := directory().find(reference) if "@" not in reference else []:
        return list(staff(viewer).filter(pk__in=pks[: services.MAX_ATTENDEES]))
    found = staff(viewer).filter(Q(email__iexact=reference) | Q(position__iexact=reference))
    return list(found[: services.MAX_ATTENDEES]) if reference else []


def party(viewer: Viewer, people: Sequence[Employee], one_of: Sequence[Employee], *, with_hr: bool) -> Party:
    """Without the asker. Raises `FieldError`."""
    if with_hr and one_of:
        raise FieldError("one_of", "I can pick one person from one group. Please name the others.")
    group = in_hr(viewer)[: MAX_POOL + 1] if with_hr else one_of
    pool = [person for person in group if person != viewer.employee][:MAX_POOL]
    if (with_hr or one_of) and not pool:
        raise FieldError("people", "I found nobody else in that group. Please name a person.")
    required = [person for person in dict.fromkeys(people) if person != viewer.employee]
    pool = [] if set(pool) & set(required) else pool
    try:
        services.check_headcount(1 + len(required) + bool(pool))
    except Refusal as refusal:
        raise FieldError("people", str(refusal)) from None
    return Party(required, pool, "someone in HR" if with_hr else "one of that group")

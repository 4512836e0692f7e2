"""The company's name and notice, and whom the assistant is open to."""

from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext as _

from hrassist.access.company.models import Profile
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal


class Paused(Refusal):
    """HR has paused the assistant."""


class NotInPilot(Refusal):
    """The assistant is not yet open to this person."""


def current() -> Profile:
    return Profile.objects.first() or Profile(pk=1)


def admitted_employees(profile: Profile | None = None) -> QuerySet[Employee]:
    profile = profile or current()
    present = Employee.objects.exclude(state=Employee.State.LEFT)
    if not profile.is_pilot:
        return present
    named = Profile.pilot_people.through.objects.values("employee")
    return present.filter(Q(location__in=profile.pilot_locations) | Q(unit__in=profile.pilot_units) | Q(pk__in=named))


def admits(user: User, profile: Profile | None = None) -> bool:
    """Whether the pilot, if there is one, includes this user. HR always is, so that it can try the assistant first."""
    profile = profile or current()
    return not profile.is_pilot or user.is_reviewer or admitted_employees(profile).filter(user=user).exists()


def obstacle(user: User) -> Refusal | None:
    """Why this person cannot ask or confirm anything now. Cases, approvals and reporting a concern stay open."""
    profile = current()
    if profile.is_paused:
        return Paused(profile.pause_message or _("HR has paused the assistant. Please ask HR directly for now."))
    if not admits(user, profile):
        return NotInPilot(_("The assistant is open to a pilot group only for now. Please ask HR directly."))
    return None


def require_open(user: User) -> None:
    if refusal := obstacle(user):
        raise refusal


def template_context(request: HttpRequest) -> dict[str, object]:
    return {"company": SimpleLazyObject(current)}

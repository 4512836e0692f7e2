"""Ending and restoring access. An account works unless its employee has left or someone suspended it."""

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from hrassist.access.logins import services
from hrassist.accounts.models import PasswordLink, Role, User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit
from hrassist.system.audit.models import AuditEntry

LEFT = Employee.State.LEFT
LAST_ADMINISTRATOR_LEFT = "account.last_administrator_left"
HOW_TO_APPOINT = gettext_lazy(
    "Whoever runs the server appoints the next with “hrassist grant_role ID administrator”, and gives them a password"
    " with “hrassist password_link ID”."
)


def lacks_administrator() -> bool:
    """Whether the last administrator has left, and nobody has taken over."""
    return services.needs_first_administrator() and AuditEntry.objects.filter(event=LAST_ADMINISTRATOR_LEFT).exists()


def leavers_with_access() -> QuerySet[User]:
    return User.objects.filter(employee__state=LEFT, has_left=False)


@transaction.atomic
def follow_records(*, actor: User | None) -> list[str]:
    """Switch leavers' accounts off and returners' on. Returns a notice if the last administrator went."""
    for user in User.objects.filter(has_left=True, employee__isnull=False).exclude(employee__state=LEFT):
        User.objects.filter(pk=user.pk).update(has_left=False, is_active=Q(suspended=False))
        audit.record("account.returned", actor=actor, subject=user)
    notices = []
    for user in leavers_with_access().prefetch_related("role_grants").order_by("pk"):
        roles = [grant.role for grant in user.role_grants.all()]
        if Role.ADMINISTRATOR in roles and services.is_last_administrator(user):
            audit.record(LAST_ADMINISTRATOR_LEFT, actor=actor, subject=user)
            notices.append(_("%s was the last administrator.") % user + f" {HOW_TO_APPOINT}")
        # Someone who comes back may have another job, and a file must not hand out roles.
        user.role_grants.all().delete()
        _end_access(user, has_left=True)
        audit.record("account.left", actor=actor, subject=user, roles=roles)
    return notices


@transaction.atomic
def suspend(user: User, *, actor: User) -> None:
    """Switch the account off until someone lifts the suspension. No import does."""
    _check_may_suspend(user, actor)
    if user == actor:
        raise Refusal(_("You cannot suspend your own account."))
    if services.is_last_administrator(user):
        raise Refusal(_("%s is the only administrator who can sign in; appoint another first.") % user)
    if User.objects.filter(pk=user.pk, suspended=False).exists():
        _end_access(user, suspended=True)
        audit.record("account.suspended", actor=actor, subject=user)


@transaction.atomic
def lift_suspension(user: User, *, actor: User) -> None:
    _check_may_suspend(user, actor)
    if User.objects.filter(pk=user.pk, suspended=True).update(suspended=False, is_active=Q(has_left=False)):
        audit.record("account.suspension_lifted", actor=actor, subject=user)


def _check_may_suspend(user: User, actor: User) -> None:
    if not services.may_manage(actor, user):
        raise Refusal(
            _("Only an administrator can suspend or restore an administrator, confidential HR or an auditor.")
            if actor.is_hr
            else _("Your HR role covers only %s, and this account reaches further.") % actor.hr_limit
            if actor.hr_limit
            else _("Only HR or an administrator can suspend or restore an account.")
        )


def _end_access(user: User, **reason: bool) -> None:
    User.objects.filter(pk=user.pk).update(is_active=False, session_epoch=F("session_epoch") + 1, **reason)
    user.api_tokens.all().delete()
    PasswordLink.objects.filter(Q(user=user) | Q(issued_by=user)).delete()

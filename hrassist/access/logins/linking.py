"""Which account belongs to which record, and what the account takes over from it."""

from django.db import transaction
from django.db.models import ForeignObjectRel
from django.utils.translation import gettext as _

from hrassist.access.logins import services
from hrassist.accounts.models import ApiToken, Attempts, PasswordLink, Role, RoleGrant, User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit


def follow_record(employee: Employee, *, actor: User | None) -> None:
    """Every imported change of name or address reaches the account here, in the import's transaction."""
    if (user := employee.user) is None:
        return
    if user.email.casefold() != employee.email.casefold():
        audit.record("account.address_changed", actor=actor, subject=user, old=user.email, new=employee.email)
    user.name, user.email = employee.name, employee.email
    user.save(update_fields=["name", "email"])


def follow_id(user: User, old: str, new: str) -> None:
    """A username that is the employee id changes with it, since the old id may go to someone else."""
    if user.username.casefold() == old.casefold():
        User.objects.filter(pk=user.pk).update(username=services.free_username(new))


@transaction.atomic
def link(user: User, employee: Employee, *, actor: User) -> None:
    """Link an account that has no record to this employee.

    An account that the employee has must be unused, and goes.
    """
    if Role.ADMINISTRATOR not in actor.roles:
        raise Refusal(_("Only an administrator can link an account to a record."))
    employee = Employee.objects.select_for_update(no_key=True).get(pk=employee.pk)
    user = User.objects.select_for_update(no_key=True).get(pk=user.pk)
    if employee.user == user:
        return
    if hasattr(user, "employee"):
        raise Refusal(_("The account %s already has a record.") % user.username)
    if employee.state == Employee.State.LEFT or not user.is_active:
        raise Refusal(_("Someone who has left, or whose account is switched off, cannot be linked."))
    if employee.user:
        if _was_used(employee.user):
            values = {"who": employee, "login": employee.user.username}
            raise Refusal(_("%(who)s already uses the account %(login)s; give that one the roles instead.") % values)
        employee.user.delete()
    Employee.objects.filter(pk=employee.pk).update(user=user)
    audit.record("employees.login_linked", actor=actor, subject=user, employee_id=employee.employee_id)


def _was_used(user: User) -> bool:
    links = (link for link in User._meta.get_fields(include_hidden=True) if isinstance(link, ForeignObjectRel))
    return user.last_login is not None or any(
        link.related_model._base_manager.filter(**{link.field.name: user}).exists()
        for link in links
        if link.related_model not in (Employee, RoleGrant, ApiToken, PasswordLink, Attempts)
    )

"""Password reset by email. Nothing that a caller can see depends on whether the name is known."""

from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from hrassist.access.company import profile
from hrassist.access.logins import lockout, services
from hrassist.accounts.backends import candidates
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.system.audit import services as audit
from hrassist.system.mail import outbox

HOUR = timedelta(hours=1)
PER_ACCOUNT = 3
PER_ADDRESS = 30


def request_reset(name: str, address: str) -> None:
    """Raises `LockedOut` only for the network address; an account that has had its share just gets no more mail."""
    services.require_passwords()
    lockout.spend([lockout.Limit(f"reset from {lockout.network_of(address)}", PER_ADDRESS, window=HOUR)])
    if not (user := _account(name)) or not (email := services.address_of(user)):
        return
    # Whoever else reads a shared mailbox could take the account.
    if Employee.objects.filter(email__iexact=email).exclude(user=user).exclude(state=Employee.State.LEFT).exists():
        return
    try:
        lockout.spend([lockout.Limit(f"reset of {user.pk}", PER_ACCOUNT, window=HOUR)])
    except lockout.LockedOut:
        return
    with transaction.atomic():
        if services.is_guarded(user):
            step = _("Because of your role, this cannot be done by email. Ask an administrator for a link.")
        else:
            url = outbox.absolute(services.issue_emailed_link(user, email, HOUR))
            step = _("Choose it here. The link works once, within an hour.") + f"\n\n{url}"
        opening = _("Someone asked for a new HR Assist password for %s.") % user
        closing = _("If that was not you, ignore this email. Nothing has changed.")
        body = f"{opening}\n\n{step}\n\n{closing}\n"
        outbox.queue(f"password-reset {uuid4()}", [email], _("Your HR Assist password"), body, about=user)
        audit.record("password.reset_requested", actor=None, subject=user, address=address)


def _account(name: str) -> User | None:
    users = candidates(name)
    if len(users) == 1 and users[0].password and users[0].has_usable_password():
        return users[0]
    # A first password would be a way round single sign-on and its second factor.
    if settings.OIDC_ISSUER:
        return None
    found = profile.admitted_employees().filter(Q(employee_id__iexact=name) | Q(email__iexact=name))[:2]
    if len(found) != 1 or not found[0].email:
        return None
    user = services.account_for(found[0])
    return user if user.is_active else None

from uuid import uuid4

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.sessions.models import Session
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy.register import Erasing, Holding, Rows, delete
from hrassist.accounts.models import ApiToken, Attempts, PasswordLink, RoleGrant, User
from hrassist.employees.models import Employee


def _sessions(employees: QuerySet[Employee]) -> Q:
    users = {str(pk) for pk in employees.exclude(user=None).values_list("user", flat=True)}
    return Q(pk__in=[each.pk for each in Session.objects.iterator() if each.get_decoded().get(SESSION_KEY) in users])


def _remove(rows: Rows, erasing: Erasing) -> None:
    """Blank the account, and keep its row for other rows to refer to.

    The row is kept even if nothing refers to it, or its presence would give a confidential row away.
    """
    rows.update(
        username=f"erased-{uuid4().hex}",
        name="Erased account",
        email="",
        first_email="",
        password=make_password(None),
        last_login=None,
        is_active=False,
        has_left=True,
        session_epoch=F("session_epoch") + 1,
    )


HOLDINGS = [
    Holding(Session, _("Sessions"), _sessions, ["expire_date"]),
    Holding(ApiToken, _("API tokens"), "user__employee", ["created_at"]),
    Holding(
        PasswordLink,
        _("Set-password links"),
        "user__employee",
        ["expires_at"],
        showing=lambda erasing: PasswordLink.objects.filter(issued_by__employee=erasing.employee),
        clean=delete,
    ),
    Holding(Attempts, _("Counts of sign-in attempts"), "user__employee", ["count", "ends_at"]),
    Holding(RoleGrant, _("Roles"), "user__employee", ["role", "locations", "units"]),
    Holding(
        User,
        _("Accounts"),
        "employee",
        ["username", "name", "email", "first_email", "is_active", "last_login", "created_at"],
        remove=_remove,
        texts=["username", "name", "email"],
        is_left_to_hr=True,
    ),
]

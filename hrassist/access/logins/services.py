"""Logins, roles, API tokens and password links. An `actor` of None is the command line, which may do anything."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX, make_password
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from hrassist.access.logins import roles
from hrassist.accounts.models import ApiToken, PasswordLink, Role, RoleGrant, User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit

# Ordinary HR can neither take over nor suspend the account of someone who holds one of these.
GUARDED_ROLES = (Role.ADMINISTRATOR, Role.CONFIDENTIAL_HR, Role.AUDITOR)
PASSWORD_LINK_LIFETIME = timedelta(days=3)
MAX_TOKEN_DAYS = 3650
FIRST_ADMINISTRATOR_LINK_LIFETIME = timedelta(days=1)
PASSWORD_CLEARED = gettext_lazy(
    "The password of %(who)s was cleared, because it came from a link that HR issued. Issue a new set-password link."
)


class LinkExpired(Refusal):
    def __init__(self) -> None:
        super().__init__(_("This link has expired or was already used."))


def account_for(employee: Employee) -> User:
    """The employee's login, created without a password on first need.

    A login that merely has the same name or email is left alone: an import file must not decide who owns a record.
    """
    if employee.user is not None:
        return employee.user
    with transaction.atomic():
        stored = Employee.objects.select_for_update(no_key=True).get(pk=employee.pk)
        user, has_left = stored.user, stored.state == Employee.State.LEFT
        if user is None:
            user = User.objects.create(
                username=free_username(employee.employee_id),
                name=employee.name,
                email=employee.email,
                password=make_password(None),
                is_active=not has_left,
                has_left=has_left,
            )
            Employee.objects.filter(pk=employee.pk).update(user=user)
            audit.record("account.created", actor=None, subject=user, employee_id=employee.employee_id)
    employee.user = user
    return user


@transaction.atomic
def grant_role(
    user: User, role: str, *, actor: User | None, locations: Sequence[str] = (), units: Sequence[str] = ()
) -> bool:
    """True if this cleared the user's password: HR must not gain a wider role through someone else's login.

    `locations` and `units` replace the limit of an HR role that the user already has.
    """
    _check_role_change(role, actor)
    stored = _locked(user)
    if (locations or units) and role != Role.HR:
        raise Refusal(_("Only the HR role can be limited to locations or units."))
    roles.check_combination(user, role)
    grant, is_new = RoleGrant.objects.get_or_create(user=user, role=role)
    if is_new:
        audit.record("role.granted", actor=actor, subject=user, role=role)
    if (limit := roles.limit_of(locations, units, kept=grant.limit)) != grant.limit:
        grant.locations, grant.units = (list(limit.locations), list(limit.units)) if limit else ([], [])
        grant.save()
        audit.record("role.limited", actor=actor, subject=user, role=role, limit=str(limit or _("the whole company")))
    _forget_roles(user)
    if role in GUARDED_ROLES:
        # A session that came by single sign-on ends until an administrator has confirmed whose it is.
        User.objects.filter(pk=user.pk, identities__is_confirmed=False).update(session_epoch=F("session_epoch") + 1)
    if not (stored.password_via_hr and (role in GUARDED_ROLES or stored.password_via_limited_hr)):
        return False
    user.set_unusable_password()
    user.password_via_hr = False
    user.save(update_fields=["password", "password_via_hr"])
    audit.record("password.cleared", actor=actor, subject=user)
    return True


@transaction.atomic
def revoke_role(user: User, role: str, *, actor: User | None) -> None:
    _check_role_change(role, actor)
    if role == Role.ADMINISTRATOR and is_last_administrator(user):
        raise Refusal(_("%s is the only administrator who can sign in; appoint another first.") % user)
    if RoleGrant.objects.filter(user=user, role=role).delete()[0]:
        audit.record("role.revoked", actor=actor, subject=user, role=role)
    _forget_roles(user)


def is_last_administrator(user: User) -> bool:
    """Call inside a transaction: the lock stops two administrators from being removed at once."""
    list(RoleGrant.objects.select_for_update().filter(role=Role.ADMINISTRATOR).order_by("pk"))
    return list(_working_administrators()[:2]) == [user]


@transaction.atomic
def create_token(user: User, *, actor: User | None, days: int | None = None) -> str:
    """A new API token. This is the only time that it can be read."""
    _check_token_change(user, actor)
    _check_active(user)
    days = min(settings.TOKEN_DAYS, MAX_TOKEN_DAYS) if days is None else days
    if not 1 <= days <= MAX_TOKEN_DAYS:
        raise Refusal(_("A token lasts from 1 to %d days.") % MAX_TOKEN_DAYS)
    secret = "hra_" + secrets.token_urlsafe(32)
    token = ApiToken.objects.create(user=user, digest=_digest(secret), expires_at=timezone.now() + timedelta(days))
    audit.record("token.created", actor=actor, subject=user, token_id=token.pk)
    return secret


@transaction.atomic
def revoke_token(token: ApiToken, *, actor: User | None) -> None:
    _check_token_change(token.user, actor)
    audit.record("token.revoked", actor=actor, subject=token.user, token_id=token.pk)
    token.delete()


def user_for_token(secret: str) -> User | None:
    token = ApiToken.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    return token.user if token and not token.has_expired else None


@transaction.atomic
def issue_password_link(user: User, *, actor: User | None) -> str:
    """The path of a one-time page that sets the user's password. It replaces their earlier links."""
    require_passwords()
    if not may_manage(actor, user):
        raise Refusal(
            _("Only an administrator can issue a password link for an administrator, confidential HR or an auditor.")
            if actor and actor.is_hr
            else _("Your HR role covers only %s, and this account reaches further.") % actor.hr_limit
            if actor and actor.hr_limit
            else _("Only HR or an administrator can issue a password link.")
        )
    _check_active(user)
    user.password_links.all().delete()
    secret = _new_link(user, actor, PASSWORD_LINK_LIFETIME)
    audit.record("password_link.issued", actor=actor, subject=user)
    return reverse("set-password", args=[secret])


def issue_emailed_link(user: User, email: str, lifetime: timedelta) -> str:
    """The path of a password link to send by email. Anyone can ask for one, so it cancels no other link."""
    secret = _new_link(user, None, lifetime)
    _live_links(secret).update(sent_to=email)
    return reverse("set-password", args=[secret])


def address_of(user: User) -> str:
    return user.employee.email if hasattr(user, "employee") else user.email


def is_guarded(user: User) -> bool:
    """Whether the user holds one of `GUARDED_ROLES`.

    HR's import decides where a record's email goes, so email alone never opens such an account.
    """
    return RoleGrant.objects.filter(user=user, role__in=GUARDED_ROLES).exists()


def require_passwords() -> None:
    if not settings.PASSWORDS:
        raise Refusal(_("Passwords are switched off: everyone signs in with their work account."))


def needs_first_administrator() -> bool:
    return not _working_administrators().exists()


@transaction.atomic
def first_administrator_link() -> str | None:
    """The path of a one-time page that creates an administrator, or None once one can sign in."""
    if not needs_first_administrator():
        return None
    # Earlier links stay good, because each of several servers prints its own.
    secret = _new_link(None, None, FIRST_ADMINISTRATOR_LINK_LIFETIME)
    audit.record("first_administrator_link.issued", actor=None)
    return reverse("first-administrator", args=[secret])


def open_password_link(secret: str) -> User:
    """Whose password the link sets. Looking does not use it up, since mail scanners open links too."""
    link = _live_links(secret).first()
    # Asked again, because either person's roles may have changed since the link was issued.
    if not (link and link.user and link.user.is_active and may_manage(link.issued_by, link.user)):
        raise LinkExpired
    if not settings.PASSWORDS or (link.sent_to and (is_guarded(link.user) or link.sent_to != address_of(link.user))):
        raise LinkExpired
    return link.user


def open_first_administrator_link(secret: str) -> None:
    if not (_live_links(secret).filter(user=None).exists() and needs_first_administrator()):
        raise LinkExpired


@transaction.atomic
def set_password(secret: str, password: str) -> User:
    """Use up the link. The new password ends the user's other sessions."""
    _locked(open_password_link(secret))
    # Again under the lock, in case a promotion came in between.
    user = open_password_link(secret)
    link = _live_links(secret).first()
    if link is None or not link.delete()[0]:
        raise LinkExpired
    user.set_password(password)
    user.password_links.all().delete()
    user.attempts.all().delete()
    user.password_via_hr = bool(link.sent_to) or not _administers(link.issued_by)
    user.password_via_limited_hr = user.password_via_hr and bool(link.issued_by and link.issued_by.hr_limit)
    user.save(update_fields=["password", "password_via_hr", "password_via_limited_hr"])
    if link.issued_by or link.sent_to:
        note_way_in(user, link.sent_to)
    audit.record("password.set", actor=user, subject=user)
    return user


def note_way_in(user: User, address: str) -> None:
    """Call it when an account gets a password or a sign-in through `address`, or by hand if that is empty.

    Unless it is the account's first address, HR may have chosen it, so it cannot be taken to be the employee's.
    """
    if not address or address.casefold() != user.first_email.casefold():
        user.handed_over_at = timezone.now()
        user.save(update_fields=["handed_over_at"])


def drop_handed_over_password(user: User) -> None:
    """Remove a password that was set through HR.

    Someone who uses single sign-on would never notice that HR had set a password on their account.
    """
    if user.handed_over_at and user.password_via_hr and user.has_usable_password():
        user.set_unusable_password()
        user.password_via_hr = False
        user.save(update_fields=["password", "password_via_hr"])
        audit.record("password.dropped", actor=None, subject=user)


@transaction.atomic
def change_password(user: User, current: str, password: str) -> None:
    """Ends the user's other sessions and cancels their unused link."""
    if not _locked(user).check_password(current):
        raise Refusal(_("That is not your current password."))
    user.set_password(password)
    user.save(update_fields=["password"])
    user.password_links.all().delete()
    audit.record("password.changed", actor=user, subject=user)


@transaction.atomic
def create_first_administrator(
    secret: str, *, username: str, name: str, password: str, employee: Employee | None = None
) -> User:
    """Use up the link. An employee who already has a login keeps it, and its conversations, under the new username."""
    links = PasswordLink.objects.filter(user=None)
    list(links.select_for_update().order_by("pk"))
    open_first_administrator_link(secret)
    links.delete()
    user = account_for(employee) if employee else User()
    if user.has_left or user.suspended:
        raise Refusal(_("The account of %s is switched off.") % user)
    if User.objects.filter(username__iexact=username).exclude(pk=user.pk).exists():
        raise Refusal(_("The username “%s” is taken.") % username)
    user.username, user.name, user.is_active = username, name, True
    user.password_via_hr = False
    user.set_password(password)
    user.save()
    audit.record("first_administrator.created", actor=user, subject=user)
    for role in (Role.HR, Role.ADMINISTRATOR):
        grant_role(user, role, actor=None)
    return user


def _locked(user: User) -> User:
    return User.objects.select_for_update(no_key=True).get(pk=user.pk)


def free_username(wanted: str) -> str:
    username, number = wanted, 1
    while User.objects.filter(username__iexact=username).exists():
        number += 1
        username = f"{wanted}-{number}"
    return username


def _working_administrators() -> QuerySet[User]:
    administrators = User.objects.filter(is_active=True, role_grants__role=Role.ADMINISTRATOR)
    has_password = ~Q(password="") & ~Q(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    has_identity = Q(identities__issuer=settings.OIDC_ISSUER, identities__is_confirmed=True)
    return administrators.filter(has_password | has_identity).distinct()


def _holds(user: User, role: Role) -> bool:
    # Not `user.roles`, which may have been read before a change.
    return RoleGrant.objects.filter(user=user, role=role).exists()


def _administers(actor: User | None) -> bool:
    return actor is None or (actor.is_active and _holds(actor, Role.ADMINISTRATOR))


def may_manage(actor: User | None, user: User) -> bool:
    if actor is None or _administers(actor):
        return True
    grant = RoleGrant.objects.filter(user=actor, role=Role.HR).first()
    if grant is None or not actor.is_active:
        return False
    if grant.limit:
        return roles.lies_within(user, grant.limit)
    return not any(_holds(user, role) for role in GUARDED_ROLES)


def _check_role_change(role: str, actor: User | None) -> None:
    if role not in Role.values:
        raise Refusal(
            _("There is no role %(role)r; the roles are %(roles)s.") % {"role": role, "roles": ", ".join(Role.values)}
        )
    if not _administers(actor):
        raise Refusal(_("Only an administrator can change roles."))


def _check_token_change(user: User, actor: User | None) -> None:
    if actor != user and not _administers(actor):
        raise Refusal(_("Only an administrator can manage someone else’s API tokens."))


def _check_active(user: User) -> None:
    if not user.is_active:
        raise Refusal(_("The account of %s is switched off.") % user)


def _forget_roles(user: User) -> None:
    user.__dict__.pop("roles", None)
    getattr(user, "_prefetched_objects_cache", {}).pop("role_grants", None)


def _new_link(user: User | None, issued_by: User | None, lifetime: timedelta) -> str:
    PasswordLink.objects.filter(expires_at__lte=timezone.now()).delete()
    secret = secrets.token_urlsafe(32)
    PasswordLink.objects.create(
        user=user, issued_by=issued_by, digest=_digest(secret), expires_at=timezone.now() + lifetime
    )
    return secret


def _live_links(secret: str) -> QuerySet[PasswordLink]:
    return PasswordLink.objects.filter(digest=_digest(secret), expires_at__gt=timezone.now())


def _digest(secret: str) -> str:
    # The secrets are 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()

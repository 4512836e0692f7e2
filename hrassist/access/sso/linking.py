"""From the provider's checked claims to an account."""

import logging
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, Q
from django.utils.translation import gettext as _

from hrassist.access.logins import services
from hrassist.access.sso.models import Identity
from hrassist.accounts.models import Role, User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit

logger = logging.getLogger(__name__)


def account_for(claims: dict[str, Any]) -> User:
    """The account that these claims sign in to.

    Call outside a transaction: a link that waits for an administrator is stored, and then refused.
    """
    domains = settings.OIDC_GOOGLE_DOMAINS
    if domains and _text(claims, "hd").lower() not in domains:
        raise Refusal(_("That is not one of the company’s Google accounts. Sign in with your work account."))
    if not (subject := _text(claims, "sub")):
        raise Refusal(_("The sign-in service did not say who you are. Tell IT."))
    identity = Identity.objects.filter(issuer=settings.OIDC_ISSUER, subject=subject).first() or _link(subject, claims)
    _check_active(identity.user)
    if services.is_guarded(identity.user) and not identity.is_confirmed:
        raise Refusal(_("Because of your role, an administrator has to confirm your single sign-on first. Ask one."))
    services.drop_handed_over_password(identity.user)
    return identity.user


@transaction.atomic
def confirm(identity: Identity, *, actor: User | None) -> None:
    _check_administrator(actor)
    if Identity.objects.filter(pk=identity.pk, is_confirmed=False).update(is_confirmed=True):
        audit.record("sso.confirmed", actor=actor, subject=identity.user, matched=identity.matched)


@transaction.atomic
def unlink(identity: Identity, *, actor: User | None) -> None:
    """Ends the account's sessions. Its next single sign-on is matched afresh."""
    _check_administrator(actor)
    if actor == identity.user and identity.is_confirmed and services.is_last_administrator(identity.user):
        raise Refusal(_("%s is the only administrator who can sign in; appoint another first.") % actor)
    User.objects.filter(pk=identity.user_id).update(session_epoch=F("session_epoch") + 1)
    audit.record("sso.unlinked", actor=actor, subject=identity.user, matched=identity.matched)
    identity.delete()


def _link(subject: str, claims: dict[str, Any]) -> Identity:
    if not (value := _text(claims, settings.OIDC_CLAIM)):
        raise Refusal(_("The sign-in service did not send your “%s”. Tell IT.") % settings.OIDC_CLAIM)
    # Entra ID has no `email_verified`; its optional `xms_edov` says that the domain's owner vouches for the address.
    is_verified = any(_text(claims, name).lower() in ("true", "1") for name in ("email_verified", "xms_edov"))
    if settings.OIDC_CLAIM == "email" and not is_verified:
        logger.warning(
            "A single sign-on was refused: the provider does not vouch for the email address. "
            "With Okta or Entra ID, set HRASSIST_OIDC_CLAIM=preferred_username."
        )
        raise Refusal(_("The sign-in service has not verified your email address. Tell IT."))
    user = _match(value)
    _check_active(user)
    try:
        with transaction.atomic():
            identity, is_new = Identity.objects.get_or_create(
                issuer=settings.OIDC_ISSUER, subject=subject, defaults={"user": user, "matched": value}
            )
            if is_new:
                if settings.OIDC_MATCH == "email":
                    services.note_way_in(user, value)
                audit.record("sso.linked", actor=None, subject=user, matched=value)
    except IntegrityError:
        raise Refusal(_("The record for %s is linked to another sign-in. Ask an administrator.") % value) from None
    return identity


def _match(value: str) -> User:
    # A database that ignores case may also take a look-alike letter for a plain one.
    lookup = "iexact" if value.isascii() else "exact"
    records = Employee.objects.filter(**{f"{settings.OIDC_MATCH}__{lookup}": value})
    people: list[Employee | User] = [*records.exclude(state=Employee.State.LEFT)[:2]]
    if not people and settings.OIDC_MATCH == "email":
        named = Q(**{f"username__{lookup}": value}) | Q(**{f"email__{lookup}": value})
        people = [*User.objects.filter(named, employee=None)[:2]]
    if len(people) > 1:
        raise Refusal(_("More than one employee record has %s. Ask HR to correct the records.") % value)
    if people:
        return people[0] if isinstance(people[0], User) else services.account_for(people[0])
    if records.exists():
        raise Refusal(_("The records say that you have left the company. If that is wrong, ask HR."))
    raise Refusal(_("No employee record has %s. Ask HR to check your record.") % value)


def _check_active(user: User) -> None:
    if user.has_left:
        raise Refusal(_("The records say that you have left the company. If that is wrong, ask HR."))
    if not user.is_active:
        raise Refusal(_("Your account is suspended. Ask HR."))


def _check_administrator(actor: User | None) -> None:
    if actor is not None and Role.ADMINISTRATOR not in actor.roles:
        raise Refusal(_("Only an administrator can confirm or remove a single sign-on link."))


def _text(claims: dict[str, Any], name: str) -> str:
    value = claims.get(name)
    text = str(value) if isinstance(value, str | int) else ""
    return text if text.isprintable() and len(text) <= 254 else ""

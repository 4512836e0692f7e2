"""Inviting people by email or with a printed code, and accepting either."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from hrassist.access.company import profile
from hrassist.access.invitations.models import Invitation
from hrassist.access.invitations.progress import with_useless_invitation, without_address
from hrassist.access.logins import lockout
from hrassist.access.logins import services as accounts
from hrassist.accounts.models import RoleGrant, User
from hrassist.employees.lookup import find_employee
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit
from hrassist.system.mail import outbox

LIFETIME = timedelta(days=14)
BATCH = 1000
MAX_SLIPS = 500
# Spaced out, so that a password reset or a case's email does not wait behind a whole company's invitations.
MAIL_SPACING = timedelta(milliseconds=200)
# Nothing that reads as another character. Ten of them are 49 bits.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTVWXYZ"
CODE_LENGTH = 10


@dataclass(frozen=True)
class Slip:
    name: str
    employee_id: str
    code: str
    expires_at: datetime


def invite(people: QuerySet[Employee], *, actor: User, again: bool = False) -> int:
    """Email those who need an invitation or, with `again`, all who have not joined. Returns how many.

    Each batch commits by itself, so a large company does not hold up other writers, and a second call carries on.
    """
    waiting = _waiting(people, actor, again).exclude(without_address())
    if not outbox.is_configured():
        raise Refusal(_("Email is not set up, so nobody was invited. Print codes instead, or ask IT to set it up."))
    rows = list(waiting.order_by("pk").values_list("pk", "name", "email", "user"))
    company, now = profile.current().name, timezone.now()
    subject = _("Your invitation to HR Assist")
    opening = _("Hello %(name)s,\n\n%(company)s invites you to HR Assist, where you can ask about policies and leave.")
    if settings.OIDC_ISSUER:
        step = _("Sign in with your work account:")
    else:
        step = _("Choose your password here. The link is for you alone, and works once, within %d days.")
        step %= LIFETIME.days
    sign_in, accept = (outbox.absolute(path) for path in (reverse("sign-in"), reverse("invitation", args=["SECRET"])))
    for start in range(0, len(rows), BATCH):
        invitations, letters = [], []
        for pk, name, email, user_id in rows[start : start + BATCH]:
            secret = secrets.token_urlsafe(32)
            url, digest = (sign_in, "") if settings.OIDC_ISSUER else (accept.replace("SECRET", secret), _digest(secret))
            invitations.append(Invitation(employee_id=pk, sent_to=email, digest=digest))
            greeting = opening % {"name": name, "company": company or _("Your employer")}
            letters.append(outbox.Letter(email, subject, f"{greeting}\n\n{step}\n\n{url}\n", user_id))
        with transaction.atomic():
            keys = outbox.queue_many(letters, first_at=now + start * MAIL_SPACING, spacing=MAIL_SPACING)
            for invitation, key in zip(invitations, keys, strict=True):
                invitation.mail_key = key
            _store(invitations, actor, now)
            audit.record("invitations.sent", actor=actor, people=len(invitations))
    return len(rows)


@transaction.atomic
def print_codes(people: QuerySet[Employee], *, actor: User, again: bool = False) -> list[Slip]:
    """Codes for up to `MAX_SLIPS` people, those who have waited longest first. They cannot be read again."""
    waiting = _waiting(people, actor, again)
    accounts.require_passwords()
    if outbox.is_configured():
        waiting = waiting.filter(without_address() | with_useless_invitation() | Q(invitation__sent_to=""))
    now, slips, invitations = timezone.now(), [], []
    order = (F("invitation__issued_at").asc(nulls_first=True), "location", "unit", "name")
    for pk, name, employee_id in waiting.order_by(*order).values_list("pk", "name", "employee_id")[:MAX_SLIPS]:
        code = "".join(secrets.choice(ALPHABET) for _position in range(CODE_LENGTH))
        invitations.append(Invitation(employee_id=pk, digest=_digest(f"{pk} {code}")))
        slips.append(Slip(name, employee_id, f"{code[:5]}-{code[5:]}", now + LIFETIME))
    if slips:
        _store(invitations, actor, now)
        audit.record("invitations.printed", actor=actor, people=len(slips))
    return slips


def open_link(secret: str) -> Invitation:
    """The invitation behind an emailed link. Looking does not use it up, since mail scanners open links too."""
    # The address is compared again: a link that went to the wrong one ends when the record is corrected.
    found = _live().exclude(sent_to="").filter(digest=_digest(secret), sent_to=F("employee__email")).first()
    if found is None:
        raise accounts.LinkExpired
    return found


def accept_link(secret: str, password: str) -> User:
    return _accept(open_link(secret), password)


def accept_code(employee_id: str, code: str, password: str, *, address: str) -> User:
    """Accept an invitation by its printed code. Call outside a transaction, so that a wrong code stays counted."""
    with lockout.attempt(employee_id, address):
        try:
            pk = find_employee(employee_id).pk
            typed = re.sub(r"[\W_]", "", code).upper()
            return _accept(_live().get(employee=pk, sent_to="", digest=_digest(f"{pk} {typed}")), password)
        except (Refusal, Invitation.DoesNotExist):
            audit.record("sign_in.refused", actor=None, address=address)
            raise Refusal(_("That id and that code do not match, or the code has expired or was used.")) from None


@transaction.atomic
def _accept(invitation: Invitation, password: str) -> User:
    user = User.objects.select_for_update(no_key=True).get(pk=accounts.account_for(invitation.employee).pk)
    # Under the lock, because their roles may have changed since the invitation.
    if accounts.is_guarded(user) or not user.is_active or user.last_login:
        raise accounts.LinkExpired
    if not Invitation.objects.filter(pk=invitation.pk, digest=invitation.digest).update(digest=""):
        raise accounts.LinkExpired
    user.set_password(password)
    user.password_via_hr = True
    user.save(update_fields=["password", "password_via_hr"])
    user.password_links.all().delete()
    accounts.note_way_in(user, invitation.sent_to)
    audit.record("invitation.accepted", actor=user, subject=user, issued_by_id=invitation.issued_by_id)
    return user


def _waiting(people: QuerySet[Employee], actor: User, again: bool) -> QuerySet[Employee]:
    if not actor.is_hr:
        raise Refusal(_("Only HR can invite people."))
    chosen = _open_to_invitation().filter(pk__in=people.values("pk"))
    return chosen if again else chosen.filter(Q(invitation=None) | with_useless_invitation())


def _open_to_invitation() -> QuerySet[Employee]:
    """Who can be invited. Never someone who has joined or holds a guarded role, whose account it would take over."""
    guarded = RoleGrant.objects.filter(role__in=accounts.GUARDED_ROLES).values("user")
    fresh = Q(user=None) | Q(user__is_active=True, user__last_login=None) & ~Q(user__in=guarded)
    return profile.admitted_employees().filter(fresh)


def _live() -> QuerySet[Invitation]:
    if not settings.PASSWORDS:
        return Invitation.objects.none()
    # Whoever printed a code has seen it, so it ends when they leave. Nobody but its owner sees an emailed link.
    live = Invitation.objects.filter(~Q(sent_to="") | Q(issued_by__is_active=True), expires_at__gt=timezone.now())
    return live.filter(employee__in=_open_to_invitation())


def _store(invitations: Sequence[Invitation], actor: User, now: datetime) -> None:
    for invitation in invitations:
        invitation.issued_by_id, invitation.issued_at, invitation.expires_at = actor.pk, now, now + LIFETIME
    replaced = ["sent_to", "digest", "mail_key", "issued_by", "issued_at", "expires_at"]
    Invitation.objects.bulk_create(
        invitations, update_conflicts=True, unique_fields=["employee"], update_fields=replaced
    )


def _digest(secret: str) -> str:
    # Keyed, because a code is short enough to be found from a plain hash.
    return salted_hmac("hrassist.invitations", secret.encode(errors="replace"), algorithm="sha256").hexdigest()

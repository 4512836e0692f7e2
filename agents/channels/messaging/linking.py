"""Which employee a person on a platform is.

An email address links them only where HR cannot have redirected it. Anyone else signs in on the web, and sends the code
that the page shows. The page's address holds no secret, so forwarding it gives nothing away.
"""

import re
import time
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from agents.channels.messaging.models import Link
from agents.channels.messaging.platforms import Address, Person, Platform
from hrassist.access.logins import services as logins
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit

# How long the platform's word that someone is a full member is relied on.
TRUSTED_FOR = timedelta(minutes=10)
# A code works in the period in which it was shown, and in the next.
CODE_PERIOD_SECONDS = 300
CODE = re.compile(r"link-([0-9]{1,18})-[0-9a-f]{20}")


def identify(platform: Platform, person_id: str, address: Address) -> Link | Person | None:
    """A `Person` has yet to link their account. None is for those who get nothing: guests, outsiders and leavers."""
    link = Link.objects.select_related("user__employee").filter(platform=platform.name, person_id=person_id).first()
    if link and timezone.now() - link.checked_at < TRUSTED_FOR and _holds(link):
        return link
    person = platform.adapter.look_up(person_id, address or (link.address if link else {}))
    if link and person:
        if not _is_current(link.user) and not _working(_records(person.email)):
            return None
        link.email, link.address, link.checked_at = person.email, person.address, timezone.now()
        if _holds(link):
            link.save(update_fields=["email", "address", "checked_at"])
            return link
    if link:
        link.delete()
    return _match(platform, person) if person else None


def link_of(platform: Platform, employee: Employee) -> Link | None:
    """For a notice. Someone who has never written is sought by their address."""
    if link := Link.objects.filter(platform=platform.name, user__employee=employee).first():
        found = identify(platform, link.person_id, {})
    elif employee.email and (person := platform.adapter.find(employee.email)):
        found = identify(platform, person.id, person.address)
    else:
        return None
    return found if isinstance(found, Link) and found.user.employee == employee else None


def code_for(user: User, periods_ago: int = 0) -> str:
    period = int(time.time() // CODE_PERIOD_SECONDS) - periods_ago
    signed = salted_hmac("chat link", f"{user.pk} {user.get_session_auth_hash()} {period}", algorithm="sha256")
    return f"link-{user.pk}-{signed.hexdigest()[:20]}"


def link_by_code(platform: Platform, sender: Link | Person, code: re.Match[str]) -> Link:
    """Replaces the links that the person and the account had."""
    user = User.objects.filter(pk=code[1]).first()
    if not (user and _is_current(user) and any(constant_time_compare(code[0], code_for(user, n)) for n in (0, 1))):
        raise Refusal(_("That code is wrong or has expired. Reload the page for a new one."))
    person = sender if isinstance(sender, Person) else Person(sender.person_id, sender.email, sender.address)
    Link.objects.filter(Q(person_id=person.id) | Q(user=user), platform=platform.name).delete()
    return _create(platform, person, user, user.get_session_auth_hash())


def _match(platform: Platform, person: Person) -> Link | Person | None:
    records = _records(person.email)
    if len(working := _working(records)) != 1:
        return None if records.exists() and not working else person
    user = logins.account_for(working[0])
    if not _is_current(user):
        return None
    # Another worker may have linked this same person just now.
    others = user.chat_links.filter(platform=platform.name).exclude(person_id=person.id)
    if not _is_owner(user, person.email) or others.exists():
        return person
    return _create(platform, person, user, "")


@transaction.atomic
def _create(platform: Platform, person: Person, user: User, session_hash: str) -> Link:
    facts = {"user": user, "email": person.email, "address": person.address, "session_hash": session_hash}
    link, is_new = Link.objects.get_or_create(platform=platform.name, person_id=person.id, defaults=facts)
    if is_new:
        audit.record("chat.linked", actor=None, subject=user, platform=platform.label, matched=person.id)
    return link


def _holds(link: Link) -> bool:
    if not _is_current(link.user):
        return False
    if link.session_hash:
        return link.session_hash == link.user.get_session_auth_hash()
    return _working(_records(link.email)) == [link.user.employee] and _is_owner(link.user, link.email)


def _is_owner(user: User, email: str) -> bool:
    """HR's imports can change any address but the account's first, and even that opens no guarded role."""
    return email.casefold() == user.first_email.casefold() and not logins.is_guarded(user)


def _is_current(user: User) -> bool:
    return user.is_active and hasattr(user, "employee") and user.employee.state != Employee.State.LEFT


def _records(email: str) -> QuerySet[Employee]:
    # A database that ignores case may also take a look-alike letter for a plain one.
    return Employee.objects.exclude(email="").filter(Q(email__iexact=email) if email.isascii() else Q(email=email))


def _working(records: QuerySet[Employee]) -> list[Employee]:
    return list(records.exclude(state=Employee.State.LEFT)[:2])

"""Limits on guessing. The counts are in the database, so they hold across processes and restarts."""

import ipaddress
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from hrassist.access.logins import services
from hrassist.accounts.backends import candidates
from hrassist.accounts.models import Attempts, User
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit

PER_ACCOUNT = 10
# A whole office can share one address.
PER_ADDRESS = 100
WINDOW = timedelta(minutes=15)


class LockedOut(Refusal):
    def __init__(self, wait: timedelta) -> None:
        minutes = max(1, math.ceil(wait.total_seconds() / 60))
        text = ngettext(
            "Too many attempts; try again in %d minute.", "Too many attempts; try again in %d minutes.", minutes
        )
        super().__init__(text % minutes)


@dataclass(frozen=True)
class Limit:
    name: str
    allowed: int
    user: User | None = None
    window: timedelta = WINDOW

    @property
    def key(self) -> str:
        # Keyed, because people type passwords into the box for their name.
        return salted_hmac("hrassist.lockout", self.name.encode(errors="replace"), algorithm="sha256").hexdigest()


def address_of(request: HttpRequest | None) -> str:
    return request.META.get("REMOTE_ADDR", "") if request else ""


def network_of(address: str) -> str:
    """What attempts are counted against: an IPv4 address, or the /64 that one IPv6 subscriber can choose from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))


@transaction.atomic
def spend(limits: Sequence[Limit]) -> list[Limit]:
    """Count one attempt against every limit, or against none if one is used up. Returns those that it used up."""
    now, used_up = timezone.now(), []
    for limit in sorted(limits, key=lambda limit: limit.key):
        row = Attempts.objects.select_for_update().get_or_create(key=limit.key, defaults={"ends_at": now})[0]
        if row.ends_at <= now:
            row.count, row.ends_at = 0, now + limit.window
        if row.count >= limit.allowed:
            raise LockedOut(row.ends_at - now)
        row.count, row.user = row.count + 1, limit.user
        row.save()
        if row.count == limit.allowed:
            used_up.append(limit)
    return used_up


@contextmanager
def attempt(name: str, address: str) -> Iterator[None]:
    """Wrap the check of a password or code, outside any transaction. The block fails by raising.

    The attempt is counted first and given back on success, so that parallel guesses cannot outrun the count.
    A name that nobody has is locked like any other, so that a lock-out does not tell who has an account.
    """
    limits = [Limit(f"account {user.pk}", PER_ACCOUNT, user) for user in candidates(name)]
    limits = limits or [Limit(f"name {name.upper().casefold()}", PER_ACCOUNT)]
    from_address = Limit(f"address {network_of(address)}", PER_ADDRESS)
    used_up = spend([*limits, from_address])
    try:
        yield
    except Exception:
        for limit in used_up:
            with transaction.atomic():
                Attempts.objects.filter(key=limit.key).update(ends_at=timezone.now() + WINDOW)
                event = "address.locked" if limit is from_address else "account.locked" if limit.user else "name.locked"
                audit.record(event, actor=None, subject=limit.user, address=address)
        raise
    for limit in (*limits, from_address):
        Attempts.objects.filter(key=limit.key, count__gt=0).update(count=F("count") - 1)


def is_locked(user: User) -> bool:
    return user.attempts.filter(count__gte=PER_ACCOUNT, ends_at__gt=timezone.now()).exists()


@transaction.atomic
def unlock(user: User, *, actor: User | None) -> None:
    if not services.may_manage(actor, user):
        raise Refusal(_("Only an administrator can lift the lock-out of this account."))
    if is_locked(user):
        audit.record("account.unlocked", actor=actor, subject=user)
    user.attempts.all().delete()


@transaction.atomic
def unlock_address(address: str) -> bool:
    """Forget an address's failed sign-ins, for the command line. False if none is on record."""
    if not Attempts.objects.filter(key=Limit(f"address {network_of(address)}", PER_ADDRESS).key).delete()[0]:
        return False
    audit.record("address.unlocked", actor=None, address=address)
    return True


def forget_ended() -> None:
    Attempts.objects.filter(ends_at__lte=timezone.now()).delete()

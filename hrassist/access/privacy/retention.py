"""Retention periods, and the purge that applies them."""

import time
from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.access.privacy import holds, register, storage
from hrassist.access.privacy.models import Period
from hrassist.access.privacy.register import Lifetime, Reader, Rows
from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit
from hrassist.system.audit.erasing import hide
from hrassist.system.audit.models import AuditEntry

MAX_DAYS = 36_500
# Other periodic jobs wait while the purge works. What is left is taken up a minute later.
TURN_SECONDS = 1.0


def periods() -> dict[str, int]:
    return dict(Period.objects.values_list("kind", "days"))


def may_set(lifetime: Lifetime, actor: User) -> bool:
    return actor.is_hr and (actor.is_confidential_hr or not lifetime.is_confidential)


def expired(lifetime: Lifetime, days: int) -> Rows:
    holding = lifetime.holding
    rows = holding.rows.filter(lifetime.older_than(timezone.now() - timedelta(days=days))).exclude(holding.in_use)
    if not lifetime.is_confidential:
        rows = rows.exclude(holding.confidential())
    return rows.exclude(holding.belonging_to(register.held())) if register.held().exists() else rows


def would_delete(lifetime: Lifetime, days: int, actor: User) -> int:
    return lifetime.holding.readable(expired(lifetime, days), Reader(actor)).count()


@transaction.atomic
def set_periods(wanted: Mapping[str, int | None], *, actor: User) -> None:
    """Days by kind. None keeps that kind for good."""
    holds.check_hr(actor)
    holds.take_turn()
    known, stored = {lifetime.kind: lifetime for lifetime in register.lifetimes()}, periods()
    for kind, days in wanted.items():
        if kind not in known:
            raise Refusal(_("There is no retention period called %r.") % kind)
        if days == stored.get(kind):
            continue
        if not may_set(known[kind], actor):
            raise Refusal(_("Only confidential HR can set how long confidential conversations are kept."))
        if days is None:
            Period.objects.filter(kind=kind).delete()
        elif 1 <= days <= MAX_DAYS:
            Period.objects.update_or_create(kind=kind, defaults={"days": days})
        else:
            raise Refusal(_("A retention period is from 1 to %d days.") % MAX_DAYS)
        event = "privacy.period_set" if days else "privacy.period_removed"
        audit.record(event, actor=actor, kind=str(known[kind].label), old=stored.get(kind), new=days)


def purge() -> int:
    """Delete what has expired, for one turn. Each kind gets a batch, however long the others took."""
    kinds, ends_at, total = periods(), time.monotonic() + TURN_SECONDS, 0
    waiting = [lifetime for lifetime in register.lifetimes() if lifetime.kind in kinds]
    while waiting:
        counts = [(lifetime, _purge_batch(lifetime)) for lifetime in waiting]
        total += sum(count for _lifetime, count in counts)
        waiting = [lifetime for lifetime, count in counts if count == register.BATCH and time.monotonic() < ends_at]
    if total:
        storage.checkpoint()
    return total


def _purge_batch(lifetime: Lifetime) -> int:
    # The search can be long, and on SQLite a transaction stops every other write. So it is done first, then checked.
    days = periods().get(lifetime.kind)
    pks = list(expired(lifetime, days).order_by().values_list("pk", flat=True)[: register.BATCH]) if days else []
    if not pks:
        return 0
    with transaction.atomic():
        holds.take_turn()
        rows = lifetime.holding.rows
        list(rows.filter(pk__in=pks).select_for_update().order_by("pk").values_list("pk"))
        days = periods().get(lifetime.kind)
        pks = list(expired(lifetime, days).filter(pk__in=pks).values_list("pk", flat=True)) if days else []
        if pks:
            going = rows.filter(pk__in=pks)
            # The entry counts only what its readers could know of.
            count = lifetime.holding.readable(going, Reader(None, lifetime.is_confidential)).count()
            lifetime.purge(going)
            if count:
                entry = audit.record("privacy.purged", actor=None, kind=str(lifetime.label), days=days, rows=count)
                if lifetime.is_confidential:
                    hide(AuditEntry.objects.filter(pk=entry.pk))
    return len(pks)

"""Claims that lapse when their process dies. They run on the database's clock, which all machines share."""

import uuid
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Now

from hrassist.models import Lease

# Shorter than a step's, so that another process has taken over the sweeping by the time a dead worker's steps lapse.
LEASE = timedelta(seconds=settings.STEP_LEASE_SECONDS * 0.75)
WORKER = "worker:"


def hold(name: str, holder: uuid.UUID, length: timedelta = LEASE) -> bool:
    """Take or renew the lease, unless someone else has it."""
    ours_or_lapsed = Lease.objects.filter(Q(holder=holder) | Q(until__lt=Now()), name=name)
    if ours_or_lapsed.update(holder=holder, until=Now() + length):
        return True
    return Lease.objects.get_or_create(name=name, defaults={"holder": holder, "until": Now() + length})[1]


def give_up(holder: uuid.UUID) -> None:
    """End this holder's leases, and clear away those that crashed processes left."""
    Lease.objects.filter(Q(holder=holder) | Q(until__lt=Now())).delete()


def a_worker_is_alive() -> bool:
    return Lease.objects.filter(name__startswith=WORKER, until__gt=Now()).exists()

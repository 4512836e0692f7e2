"""Processes on one PostgreSQL database must agree on the secret key, or each rejects what the others signed.

Only running processes are compared, so the key can be changed by stopping them all.
"""

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection
from django.db.models.functions import Now
from django.utils.crypto import salted_hmac

from hrassist.errors import Refusal
from hrassist.models import Lease
from hrassist.system.running import leases, periodic

PREFIX = "key:"
RENEW_SECONDS = leases.LEASE.total_seconds() / 3


def refuse_a_different_key() -> None:
    if connection.vendor != "postgresql":
        return
    running = Lease.objects.filter(name__startswith=PREFIX, until__gt=Now())
    if running.exclude(name__startswith=_ours()).exists():
        raise Refusal(
            "Another process on this database is running with a different secret key; "
            "give every machine the same HRASSIST_SECRET_KEY, or stop them all before you change it."
        )


@contextmanager
def agreed() -> Iterator[None]:
    """Show this process's key to the others, as a fingerprint, until the block ends."""
    if connection.vendor != "postgresql":
        yield
        return
    holder, stop = uuid.uuid4(), threading.Event()
    name = f"{_ours()}{holder.hex}"
    renewer = None
    try:
        # Shown before looking, so that two processes that start together cannot both miss the other.
        leases.hold(name, holder)
        refuse_a_different_key()
        renewer = periodic.repeat("Key fingerprint", lambda: leases.hold(name, holder), RENEW_SECONDS, stop)
        yield
    finally:
        stop.set()
        if renewer:
            renewer.join(1)
        with suppress(Error):
            leases.give_up(holder)


def _ours() -> str:
    return f"{PREFIX}{salted_hmac('hrassist.running.keys', '', algorithm='sha256').hexdigest()[:16]}:"

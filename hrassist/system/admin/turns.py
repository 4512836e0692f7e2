"""Lets one request at a time work on something, across processes, without holding a transaction open."""

import time
import uuid
from datetime import timedelta

from hrassist.system.running import leases

WAIT_SECONDS = 60
POLL_SECONDS = 0.1


def wait_for_turn(name: str, length: timedelta) -> uuid.UUID | None:
    """The holder to pass to `leases.give_up`, or None if the request before is still at work after a minute."""
    holder, deadline = uuid.uuid4(), time.monotonic() + WAIT_SECONDS
    while not leases.hold(name, holder, length):
        if time.monotonic() > deadline:
            return None
        time.sleep(POLL_SECONDS)
    return holder

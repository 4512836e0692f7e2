"""Reading each newly published document without being asked."""

import time

from django.conf import settings
from django.utils import timezone

from hrassist.ml.llm import servers
from policies.models import RuleDrafting, Version
from policies.rules.proposals import services

# The task then gives way, so that an uploaded document never waits long behind it.
TASK_SECONDS = 15

Status = RuleDrafting.Status


def note_published(version: Version) -> None:
    """Call in the transaction that publishes it. Nothing is sent yet."""
    if not (settings.MODEL_DRAFTS and servers.is_connected() and services.is_open_to_all(version)):
        return
    drafting, is_new = RuleDrafting.objects.get_or_create(version=version, defaults={"is_automatic": True})
    if not is_new and not services.is_busy(drafting):
        drafting.status, drafting.is_automatic, drafting.requested_at = Status.WAITING, True, timezone.now()
        drafting.save()


def work_for_a_while() -> None:
    automatic, until = RuleDrafting.objects.filter(is_automatic=True), time.monotonic() + TASK_SECONDS
    if not (settings.MODEL_DRAFTS and servers.is_connected()):
        return
    stalled = automatic.filter(status=Status.RUNNING, requested_at__lt=timezone.now() - services.STALLED_AFTER)
    if stalled.exists():
        stalled.update(status=Status.WAITING)
    while time.monotonic() < until:
        due = automatic.filter(status=Status.WAITING, requested_at__lte=timezone.now()).order_by("pk").first()
        if due is None:
            return
        services.run(due.pk)

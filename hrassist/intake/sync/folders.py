"""Sources whose whole folder is one delivery, such as policies. `settings.SYNC_FOLDERS` names what takes it."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from hrassist.intake.sync.models import Result, Source
from hrassist.intake.sync.storage import Entry, Folder, Unreachable
from hrassist.system.audit.services import record

Outcome = Result.Outcome

# A file that changed more recently than this may still be being written.
SETTLE = timedelta(seconds=60)
# All the files that are read are in memory together.
MAX_BYTES = 1000 * 1024**2
OPEN = (Outcome.WAITING, Outcome.APPROVED)


@dataclass(frozen=True)
class Delivery:
    location: str
    # By their paths below the location.
    files: dict[str, Entry]
    unmatched: list[str]
    # Raises Unreachable, which is to be passed on.
    read: Callable[[Entry], bytes]
    # To be called at least every few minutes.
    keep_alive: Callable[[], object]
    # The holds that HR has answered.
    approved: set[str]
    declined: set[str]


@dataclass
class Taken:
    summary: str = ""
    has_changed: bool = False
    notices: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    # What was left undone until HR answers, and what was left undone because they said no.
    holds: list[str] = field(default_factory=list)
    declined: list[str] = field(default_factory=list)


def read_new(source: Source, keep_alive: Callable[[], object]) -> tuple[Result | None, str]:
    """A result if the folder has changed or HR has approved something, and a note on what was left unread."""
    folder = Folder(source)
    files, unmatched = folder.tree()
    if fresh := next((entry for entry in files.values() if abs(timezone.now() - entry.modified_at) < SETTLE), None):
        Source.objects.filter(pk=source.pk).update(due_at=timezone.now() + SETTLE)
        return None, _("%s is still being written, and will be read in a minute or two.") % fresh.name
    note = "" if files else _("No file matches %s.") % source.pattern
    stamp = hashlib.sha256(" ".join(entry.stamp for entry in files.values()).encode()).hexdigest()
    results = source.results.exclude(outcome=Outcome.FAILED).order_by("-pk")
    last = results.first()
    if last and last.stamp == stamp and last.outcome != Outcome.APPROVED:
        return None, note

    sizes: list[int] = []

    def read(entry: Entry) -> bytes:
        keep_alive()
        sizes.append(entry.size)
        if sum(sizes) > MAX_BYTES:
            raise Unreachable(
                _("The files come to more than %d MB; make a source of each subfolder.") % (MAX_BYTES >> 20)
            )
        if (data := folder.read(entry)) is None:
            raise Unreachable(_("%s changed while it was read.") % entry.name)
        return data

    approved = last if last and last.outcome == Outcome.APPROVED else None
    delivery = Delivery(
        folder.location,
        files,
        unmatched,
        read,
        keep_alive,
        approved={*approved.holds} - {*approved.declined} if approved else set(),
        declined={*last.declined} if last else set(),
    )
    result = _result(source, import_string(settings.SYNC_FOLDERS[source.kind])(delivery), stamp)
    with transaction.atomic():
        if approved and delivery.approved:
            result.decided_by = approved.decided_by
        results.filter(pk__lte=last.pk if last else 0, outcome__in=OPEN).update(outcome=Outcome.SUPERSEDED)
        results.filter(outcome=Outcome.REFUSED, stamp="").delete()
        result.save()
        if result.outcome in (Outcome.REFUSED, Outcome.WAITING):
            record(f"sync.{result.outcome}", actor=None, subject=source, file=result.file)
    return result, note


def _result(source: Source, taken: Taken, stamp: str) -> Result:
    outcome, summary = Outcome.IMPORTED if taken.has_changed else Outcome.SAME, taken.summary
    if taken.refusals:
        outcome, summary = Outcome.REFUSED, " ".join([summary, _("Not read:"), *taken.refusals[:3]])
    left = [_("Left as it is, as HR decided: %s") % question for question in taken.declined]
    return Result(
        source=source,
        file=source.location,
        stamp=stamp,
        outcome=Outcome.WAITING if taken.holds else outcome,
        summary=summary,
        notices=[*taken.refusals[3:], *left, *taken.notices],
        holds=taken.holds,
        declined=taken.declined,
    )

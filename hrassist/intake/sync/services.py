"""What HR does with sources and their results. The reading itself happens in the worker."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.errors import Refusal
from hrassist.files.tables.currencies import checked_code
from hrassist.intake.sync import reading, storage, tasks
from hrassist.intake.sync.models import Result, Source
from hrassist.system.audit.services import record

Outcome = Result.Outcome

# Changing one of these changes what a file means, so the newest one is read again.
_MEANING = ("kind", "root", "folder", "pattern", "lists_everyone", "currency", "date_order", "decimal_mark")
SETTINGS = ("name", *_MEANING, "interval_minutes", "paused")


@transaction.atomic
def save_source(source: Source, *, actor: User) -> None:
    _check_hr(actor)
    source.folder, source.currency = source.folder.strip("/"), checked_code(source.currency)
    storage.check_place(source)
    if "/" in source.pattern or "\\" in source.pattern:
        raise Refusal(_("The file names cannot include a folder; put it under “Folder”."))
    if source.is_whole_folder and source.pattern == Source._meta.get_field("pattern").default:
        source.pattern = "*"
    if source.lists_everyone and source.kind != Source.Kind.EMPLOYEES:
        raise Refusal(_("Only a file of employees can list everyone."))
    if source.lists_everyone and (other := Source.objects.filter(lists_everyone=True).exclude(pk=source.pk).first()):
        raise Refusal(_("“%s” already lists everyone, and two such sources would remove each other’s people.") % other)
    stored = Source.objects.filter(pk=source.pk).values(*_MEANING).first()
    source.due_at = timezone.now()
    source.save(update_fields=[*SETTINGS, "due_at"] if stored else None)
    if stored and any(getattr(source, name) != stored[name] for name in _MEANING):
        source.results.filter(outcome__in=reading.OPEN).update(outcome=Outcome.SUPERSEDED)
        source.results.update(stamp="", modified_at=None)
    event = "sync.source_changed" if stored else "sync.source_added"
    record(event, actor=actor, subject=source, **{name: getattr(source, name) for name in SETTINGS})


@transaction.atomic
def delete_source(source: Source, *, actor: User) -> None:
    _check_hr(actor)
    record("sync.source_deleted", actor=actor, subject=source)
    source.delete()


@transaction.atomic
def check_soon(source: Source, *, actor: User) -> None:
    """Have the worker check the source now, and try its refused files again."""
    _check_hr(actor)
    forget_refusals(source)
    _queue(source)


def forget_refusals(source: Source) -> None:
    source.results.filter(outcome=Outcome.REFUSED).update(stamp="")


@transaction.atomic
def decide(result: Result, *, approve: bool, actor: User, only: Collection[str] | None = None) -> None:
    """An approval covers this content, these reasons and these leavers. The worker reads the file again to compare."""
    _check_hr(actor)
    record_decision(result, approve=approve, actor=actor, only=only)
    if approve:
        _queue(result.source)


@transaction.atomic
def record_decision(result: Result, *, approve: bool, actor: User | None, only: Collection[str] | None = None) -> None:
    """An `actor` of None is the command line. For a whole folder, `only` has the holds that are approved."""
    outcome = Outcome.APPROVED if approve else Outcome.REJECTED
    if not Result.objects.filter(pk=result.pk, outcome=Outcome.WAITING).update(outcome=outcome, decided_by=actor):
        raise Refusal(_("This file is no longer waiting: it was decided on, or a newer one took its place."))
    if result.source.is_whole_folder:
        declined = [hold for hold in result.holds if not approve or (only is not None and hold not in only)]
        Result.objects.filter(pk=result.pk).update(declined=[*result.declined, *declined])
        record("sync.decided", actor=actor, subject=result.source, held=len(result.holds), declined=len(declined))
        return
    record(f"sync.{outcome}", actor=actor, subject=result.source, file=result.file, people=len(result.leavers))


def _queue(source: Source) -> None:
    if source.paused:
        raise Refusal(_("“%s” is paused; resume it first.") % source)
    Source.objects.filter(pk=source.pk).update(due_at=timezone.now())
    # If the message is lost, the periodic job finds the source due.
    transaction.on_commit(lambda: tasks.check_due_sources.delay(), robust=True)


def _check_hr(actor: User) -> None:
    if not actor.is_hr:
        raise Refusal(_("Only HR can manage the scheduled sync."))

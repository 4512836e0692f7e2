"""An upload waits in storage until it is confirmed, cancelled or a day old."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.errors import Held, Refusal
from hrassist.files.tables.conventions import Hints
from hrassist.intake.employees.mapping import SKIP
from hrassist.intake.employees.plan import Decisions
from hrassist.intake.employees.plan import Plan as EmployeePlan
from hrassist.intake.employees.services import import_employees
from hrassist.intake.expenses.services import Plan as ExpensePlan
from hrassist.intake.expenses.services import import_expenses
from hrassist.intake.imports import remembered
from hrassist.intake.imports.models import Kind, Upload
from hrassist.intake.previews import deciding
from hrassist.intake.previews.sheets import Sheet
from hrassist.system.audit.services import record

LIFETIME = timedelta(days=1)
MAX_WAITING = 20

Plan = EmployeePlan | ExpensePlan


def waiting(kind: str, uploader: User) -> QuerySet[Upload]:
    return Upload.objects.filter(kind=kind, uploader=uploader, created_at__gt=timezone.now() - LIFETIME)


def receive(kind: str, data: bytes, name: str, worksheet: str, *, actor: User) -> Upload:
    if not actor.is_hr:
        raise Refusal(_("Only HR can import files."))
    if waiting(kind, actor).count() >= MAX_WAITING:
        raise Refusal(_("You have %d unfinished imports; confirm or cancel one first.") % MAX_WAITING)
    saved = remembered.find(kind, Sheet(kind, data, name, worksheet).table.headers)
    choices = {"corrections": saved.corrections, "answers": saved.answers} if saved else {}
    # The row first, so that no stored file is ever unknown to `delete_expired`.
    upload = Upload.objects.create(kind=kind, filename=name, worksheet=worksheet, uploader=actor, **choices)
    default_storage.save(upload.path, ContentFile(data))
    return upload


def find(kind: str, upload_id: str, *, actor: User) -> Upload:
    try:
        return waiting(kind, actor).get(pk=UUID(upload_id))
    except (ValueError, Upload.DoesNotExist):
        raise _gone() from None


def sheet_of(upload: Upload) -> Sheet:
    try:
        with default_storage.open(upload.path) as file:
            return Sheet(upload.kind, file.read(), upload.filename, upload.worksheet)
    except FileNotFoundError:
        raise _gone() from None


def choose(upload: Upload, corrections: dict[str, str], answers: dict[str, Any]) -> None:
    given = {name: answer for name, answer in (upload.answers | answers).items() if answer}
    Upload.objects.filter(pk=upload.pk).update(corrections=corrections, answers=given, revision=F("revision") + 1)


def preview(upload: Upload, sheet: Sheet, *, actor: User, decisions: Decisions | None = None) -> Plan:
    return _run(upload, sheet, actor, decisions, dry_run=True)


def confirm(
    upload: Upload,
    sheet: Sheet,
    *,
    revision: str,
    link_logins: bool,
    actor: User,
    decisions: Decisions | None = None,
    accepted: Collection[str] = (),
) -> Plan:
    """`accepted` are the seals of the reasons for holding the file that HR has seen and accepted."""
    if revision != str(upload.revision):
        raise Refusal(_("The choices changed after that preview, so check this one before you confirm."))
    kept = [column.header for column in sheet.columns(upload.corrections) if column.sensitive and column.target != SKIP]
    with transaction.atomic():
        # Deleting the row claims the upload: a second confirmation waits here, and then finds nothing.
        if not Upload.objects.filter(pk=upload.pk, revision=upload.revision).delete()[0]:
            raise _gone()
        try:
            plan = _run(upload, sheet, actor, decisions, link_logins=link_logins)
        except Held as held:
            if not all(deciding.seal(reason) in accepted for reason in held.reasons):
                raise
            plan = _run(upload, sheet, actor, decisions, link_logins=link_logins, accept=True)
        if kept:
            record("imports.sensitive_included", actor=actor, file=upload.filename, columns=", ".join(kept))
        remembered.remember(upload, sheet.table.headers, actor=actor)
    default_storage.delete(upload.path)
    return plan


def discard(upload: Upload) -> None:
    default_storage.delete(upload.path)
    Upload.objects.filter(pk=upload.pk).delete()


def delete_expired() -> None:
    for upload in Upload.objects.filter(created_at__lte=timezone.now() - LIFETIME):
        discard(upload)


def _run(
    upload: Upload,
    sheet: Sheet,
    actor: User,
    decisions: Decisions | None,
    *,
    dry_run: bool = False,
    link_logins: bool = False,
    accept: bool = False,
) -> Plan:
    # The upload began with the remembered choices, and recalling them again would undo HR's changes.
    options = {
        "hints": Hints(**upload.answers, sheet=upload.worksheet),
        "corrections": upload.corrections,
        "dry_run": dry_run,
        "recall": False,
    }
    if upload.kind == Kind.EXPENSES:
        return import_expenses(sheet.data, upload.filename, actor=actor, accept=accept, **options)
    return import_employees(
        sheet.data, upload.filename, actor=actor, decisions=decisions, link_logins=link_logins, accept=accept, **options
    )


def _gone() -> Refusal:
    return Refusal(_("That file is no longer waiting: it was imported, cancelled, or left for more than a day."))

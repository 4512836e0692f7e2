"""An import confirms the approved changes that it brings back."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from datetime import datetime

from django.utils import timezone
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.changes import details, services
from hrassist.changes.models import Change, Detail

Status = Change.Status


def after_import(
    given: Mapping[str, Collection[str]], earlier: Mapping[str, Mapping[str, str]], *, actor: User | None
) -> list[str]:
    """Call in the import's transaction. Returns notices for HR.

    By employee id: the keys that the file gave, and the company's own columns as they were in each updated record.
    """
    known, confirmed = details.known(), 0
    approved = Change.objects.filter(status=Status.APPROVED)
    for change in approved.select_related("employee"):
        person, detail = change.employee, known.get(change.detail) or Detail(key=change.detail, label=change.label)
        keys = details.columns_of(detail) & {*given.get(person.employee_id, ())}
        if not (keys or detail.column) and (before := earlier.get(person.employee_id)) is not None:
            # The column is unknown, so any that has just taken this value will do.
            keys = {key for key, value in person.extra.items() if before.get(key) != value}
        if not any(_is_same(change, person.extra.get(key, "")) for key in keys):
            continue
        if approved.filter(pk=change.pk).update(status=Status.CONFIRMED, imported_at=timezone.now()):
            services.record("details.confirmed_by_import", change, actor)
            confirmed += 1
    return [_("Changes of details that this file confirms: %d.") % confirmed] if confirmed else []


def after_undo(imported_at: datetime) -> None:
    """What the undone import confirmed is pending again, unless a later change has been approved since."""
    for change in Change.objects.filter(status=Status.CONFIRMED, imported_at__gte=imported_at):
        same = Change.objects.filter(employee=change.employee_id, detail=change.detail)
        is_outdated = same.filter(pk__gt=change.pk, status__in=[Status.APPROVED, Status.CONFIRMED]).exists()
        same.filter(pk=change.pk).update(status=Status.REPLACED if is_outdated else Status.APPROVED, imported_at=None)


def _is_same(change: Change, imported: str) -> bool:
    """Case and punctuation do not count, nor does the spacing of a phone number."""
    wanted, found = (_words(text) for text in (change.value, imported))
    return bool(wanted) and ("".join(wanted) == "".join(found) if change.detail == "phone" else wanted == found)


def _words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return re.sub(r"\S", lambda char: " " if unicodedata.category(char[0])[0] in "PSC" else char[0], folded).split()

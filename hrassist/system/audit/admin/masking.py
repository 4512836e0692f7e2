"""Review hides who asked until a reason is given, so the trail names an asker beside a transcript only to auditors."""

from typing import Any

from django.conf import settings
from django.db.models import BooleanField, Case, F, Q, QuerySet, Value, When
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from hrassist.accounts.models import User
from hrassist.system.audit.models import AuditEntry

_CONVERSATION = "agents.conversation:"
# Details that may be shown of what an asker did. Any other could tell who it was, such as the days of their leave.
_IMPERSONAL = {"data", "people", "kind", "kinds", "tool", "transcript", "emails"}
_NAMES = {"asker", "employee", "sender"}
_IMPERSONAL_SUBJECTS = ("agents.", "cases.")
_PEOPLE = ("accounts.user:", "employees.employee:")


def marked(entries: QuerySet[AuditEntry], viewer: User) -> QuerySet[AuditEntry]:
    """The entries, annotated with `hides_asker`, and with `hides_actor` unless someone else is known to have acted."""
    if viewer.is_auditor:
        return entries.annotate(hides_asker=Value(False), hides_actor=Value(False))
    is_linked = Q(run_id__isnull=False) | Q(subject__startswith=_CONVERSATION)
    is_another = Q(actor_id=None) | Q(asker_id__lt=F("actor_id")) | Q(asker_id__gt=F("actor_id"))
    return entries.alias(asker_id=import_string(settings.ASKER_OF_AUDIT_ENTRY)()).annotate(
        hides_asker=Case(When(is_linked, True), default=False, output_field=BooleanField()),
        hides_actor=Case(When(~is_linked, False), When(is_another, False), default=True, output_field=BooleanField()),
    )


def shown_details(entry: AuditEntry) -> dict[str, Any]:
    details: dict[str, Any] = entry.content.details if hasattr(entry, "content") else {}
    if not getattr(entry, "hides_asker", False):
        return details
    return {key: _shown(entry, key, value) for key, value in details.items()}


def _shown(entry: AuditEntry, key: str, value: Any) -> Any:
    is_askers = getattr(entry, "hides_actor", True)
    if key == "actor":
        return _("An employee") if is_askers else value
    if key in _NAMES or (key == "subject" and entry.subject.startswith(_PEOPLE)):
        return _("an employee")
    is_impersonal = key in _IMPERSONAL or (key == "subject" and entry.subject.startswith(_IMPERSONAL_SUBJECTS))
    return _("(hidden)") if is_askers and not is_impersonal else value

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db.models import CharField, Q, QuerySet, TextField, Value
from django.db.models.functions import Cast, Concat, Replace
from django.db.models.lookups import In
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from hrassist.access.privacy import register
from hrassist.access.privacy.register import ERASURE, RETENTION, Erasing, Holding, Lifetime, Reader, Rows
from hrassist.employees.models import Employee
from hrassist.system.audit.erasing import erase_details
from hrassist.system.audit.models import AuditContent, AuditEntry, HiddenEntry, Seal

# What an entry can be about, apart from a run.
SUBJECTS = {
    *("accounts.user", "employees.employee", "agents.conversation", "cases.case", "cases.message"),
    *("leave.leaverequest", "meetings.meeting", "errands.submission", "agents.run", "review.review"),
    "changes.change",
}


def reads_of(erasing: Erasing) -> QuerySet[AuditEntry]:
    """The entries of tools that showed this employee's record to someone else."""
    pk = erasing.employee.pk
    reads = AuditEntry.objects.filter(event="records.read").alias(shown=Cast("content__details", TextField()))
    likely = reads.filter(shown__contains=str(pk)).values_list("pk", "content__details").iterator()
    return AuditEntry.objects.filter(pk__in=[entry for entry, details in likely if pk in details.get("shown", ())])


def _about(choose: Callable[[Holding], Rows]) -> Q:
    """The entries whose subject or run is among the rows chosen from each table."""
    found = Q(pk__in=[])
    for holding in register.holdings():
        if (label := holding.model._meta.label_lower) in SUBJECTS:
            # PostgreSQL writes a UUID with hyphens and SQLite without.
            name = Concat(Value(f"{label}:"), Replace(Cast("pk", CharField()), Value("-")), output_field=CharField())
            found |= Q(In(Replace("subject", Value("-")), choose(holding).order_by().values(subject_name=name).query))
        if label == "agents.run":
            found |= Q(run_id__in=choose(holding).values("pk"))
    return found


def _by_or_about(employees: QuerySet[Employee]) -> Q:
    about = _about(lambda holding: holding.rows.filter(holding.belonging_to(employees)))
    return about | Q(actor_id__in=employees.exclude(user=None).values("user"))


def _readable(rows: Rows, reader: Reader) -> Rows:
    if reader.user:
        return rows.filter(pk__in=import_string(settings.READABLE_AUDIT_ENTRIES)(reader.user).values("pk"))
    if reader.with_confidential:
        return rows
    return rows.exclude(_confidential())


def _export(rows: Rows, employee: Employee, reader: Reader) -> Iterator[dict[str, Any]]:
    """What they did to other people's data is listed without its details, and a legal hold without its reason."""
    about_them = set(rows.filter(_about(lambda holding: holding.of(employee))).values_list("pk", flat=True))
    for pk, at, event, details in rows.values_list("pk", "at", "event", "content__details").iterator():
        is_theirs = pk in about_them and not event.startswith(("privacy.hold", "records.read"))
        yield {"at": at, "event": event, "details": details if is_theirs else None}


def _erase(rows: Rows, erasing: Erasing) -> None:
    erase_details(rows, actor=erasing.actor, reason=ERASURE)


def _confidential() -> Q:
    return _about(lambda holding: holding.rows.filter(holding.confidential())) | Q(hidden__isnull=False)


def _going(rows: Rows, erasing: Erasing) -> Iterator[Rows]:
    for runs in erasing.batches("agents.run"):
        yield rows.filter(run_id__in=runs, content__isnull=False)


def _older_than(cutoff: datetime) -> Q:
    of_open_cases = _about(lambda holding: holding.rows.filter(holding.in_use))
    return Q(at__lt=cutoff, content__isnull=False) & ~of_open_cases


def _purge(rows: Rows) -> None:
    erase_details(rows, actor=None, reason=RETENTION)


ENTRIES = Holding(
    AuditEntry,
    _("Details of audit entries"),
    _by_or_about,
    _export,
    readable=_readable,
    remove=_erase,
    texts=["content__details"],
    showing=reads_of,
    clean=_erase,
    parts=[AuditContent, HiddenEntry],
    confidential=_confidential,
    going=_going,
)
HOLDINGS = [ENTRIES]
IMPERSONAL = [Seal]
LIFETIMES = [
    Lifetime(
        "audit",
        _("Details of audit entries"),
        _("The kind of event and its time stay, so that the trail can still be verified."),
        ENTRIES,
        _older_than,
        _purge,
    )
]

"""What a restore reads of the installation that it replaces, and how an app asks to have its changes repeated."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from django.conf import settings
from django.db import connection
from django.db.models import Model, Q, QuerySet
from django.utils.module_loading import import_string

from hrassist.backup import schema
from hrassist.system import encryption
from hrassist.system.audit.models import AuditEntry

EMPLOYMENT = ("state", "activity", "leaving_date")
Row = dict[str, Any]
M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Earlier:
    """The installation that is being replaced. Its tables may be those of an earlier release."""

    tables: dict[str, list[Row]]
    # The event and subject of each audit entry since the backup.
    events: set[tuple[str, str]]
    # By subject, the digest of its first audit entry. After a previous restore, a key alone may mean another row.
    origins: dict[str, str]
    keys: list[str]

    def values(self, table: str, column: str, **equal: Any) -> set[Any]:
        return {row[column] for row in self.tables[table] if equal.items() <= row.items()}

    def subjects(self, *events: str) -> set[str]:
        return {subject for event, subject in self.events if event in events}

    def rows(self, model: type[Model]) -> list[Row]:
        return self.tables[model._meta.db_table]

    def affected(self, model: type[M], *events: str) -> QuerySet[M]:
        """The restored rows that one of these events has had as its subject since the backup."""
        digests = AuditEntry.objects.order_by("pk").values_list("digest", flat=True)
        pks = [
            subject.partition(":")[2]
            for subject in self.subjects(*events) & self.origins.keys()
            if digests.filter(subject=subject).first() == self.origins[subject]
        ]
        return model._default_manager.filter(pk__in=pks)


@dataclass(frozen=True)
class Repetition:
    """An app's entry in `settings.REPEATED_AFTER_RESTORE`."""

    # The rows to read before they are replaced.
    reads: Mapping[type[Model], Q]
    # Runs in the restore's transaction, if the backup is of the same installation. Returns counts for the operator.
    repeat: Callable[[Earlier], Counter[str]]


def repetitions() -> list[Repetition]:
    return [import_string(path) for path in settings.REPEATED_AFTER_RESTORE]


def recall(made_at: datetime) -> Earlier:
    present = set(connection.introspection.table_names())
    models = schema.models(schema.applied() & schema.latest())

    def read(table: str, condition: Q | None = None, columns: tuple[str, ...] = (), limit: int | None = None) -> Any:
        if table not in present or table not in models:
            return []
        stored = [field.attname for field in models[table]._meta.fields]
        if condition and not condition.referenced_base_fields <= set(stored):
            return []
        wanted = [name for name in stored if name in columns or not columns]
        return list(models[table]._base_manager.filter(condition or Q()).order_by("pk").values(*wanted)[:limit])

    whole = ("accounts_user", "accounts_rolegrant", "accounts_apitoken", "accounts_passwordlink", "sso_identity")
    tables = {table: read(table) for table in (*whole, "invitations_invitation")} | {
        "employees": read("employees_employee", columns=("id", "employee_id", "name", *EMPLOYMENT)),
        "erasures": read("privacy_erasure", Q(at__gt=made_at), ("id_digest", "email_digest", "at")),
        "holds": read("privacy_hold", Q(placed_at__gt=made_at), ("employee_id", "reason", "placed_at")),
        "mail": read("mail_message", Q(status__in=("sent", "discarded")), ("token", "status")),
        "sessions": read("django_session", columns=("session_key",)),
        "first_entry": read("audit_auditentry", columns=("digest",), limit=1),
        "undone_expenses": read("expenses_expenseimport", Q(undone_at__gt=made_at), ("id", "filename")),
    }
    asked = {model._meta: condition for each in repetitions() for model, condition in each.reads.items()}
    tables |= {meta.db_table: read(meta.db_table, condition) for meta, condition in asked.items()}
    since = read("audit_auditentry", Q(at__gt=made_at), ("event", "subject"))
    labels = {meta.label_lower for meta in asked}
    origins = {
        subject: read("audit_auditentry", Q(subject=subject), ("digest",), limit=1)[0]["digest"]
        for subject in {entry["subject"] for entry in since}
        if subject.partition(":")[0] in labels
    }
    return Earlier(tables, {(entry["event"], entry["subject"]) for entry in since}, origins, encryption.known_keys())

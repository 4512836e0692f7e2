import json
from typing import Any
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models, transaction

from hrassist.system.audit.digests import as_stored, digest, new_salt
from hrassist.system.audit.models import AuditContent, AuditEntry


def record(
    event: str,
    *,
    actor: models.Model | None,
    subject: models.Model | None = None,
    run_id: UUID | None = None,
    **details: Any,
) -> AuditEntry:
    """Append an entry such as "employees.imported". Call it inside the transaction that makes the change.

    An `actor` of None is the command line or a scheduled job.
    """
    names = {key: str(value) for key, value in (("actor", actor), ("subject", subject)) if value is not None}
    content = as_stored(json.loads(json.dumps({**names, **details}, cls=DjangoJSONEncoder)))
    salt = new_salt()
    with transaction.atomic(savepoint=False):
        entry = AuditEntry.objects.create(
            event=event,
            actor_id=actor.pk if actor else None,
            subject=f"{subject._meta.label_lower}:{subject.pk}" if subject else "",
            run_id=run_id,
            digest=digest(salt, content),
        )
        AuditContent.objects.create(entry=entry, salt=salt, details=content)
    return entry

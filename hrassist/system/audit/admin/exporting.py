"""The trail as CSV, a batch at a time."""

import json
from collections.abc import Iterator

from django.db.models import QuerySet

from hrassist.files.tables.writing import Value, csv_lines
from hrassist.system.audit.admin.masking import shown_details
from hrassist.system.audit.admin.sentences import sentence
from hrassist.system.audit.kinds import BATCH
from hrassist.system.audit.models import AuditEntry

HEADERS = ("entry", "when", "event", "who", "what", "run", "details")


def chunks(entries: QuerySet[AuditEntry]) -> Iterator[str]:
    # The mark makes Excel read the file as UTF-8.
    yield "\ufeff" + "".join(csv_lines([HEADERS]))
    ordered = entries.order_by("pk")
    batch = list(ordered[:BATCH])
    while batch:
        yield "".join(csv_lines(map(_row, batch)))
        batch = list(ordered.filter(pk__gt=batch[-1].pk)[:BATCH])


def _row(entry: AuditEntry) -> list[Value]:
    details = shown_details(entry)
    return [
        str(entry.pk),
        entry.at,
        entry.event,
        str(details.get("actor", "")),
        sentence(entry),
        str(entry.run_id or ""),
        json.dumps(details, ensure_ascii=False, sort_keys=True),
    ]

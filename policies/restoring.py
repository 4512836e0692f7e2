"""After a restore, nobody reads a document or sees a service that HR has taken from them since the backup."""

from collections import Counter
from collections.abc import Iterator
from typing import TypeVar

from django.db.models import Q

from hrassist.backup.earlier import Earlier, Repetition
from hrassist.system.audit.services import record
from policies import services as documents
from policies.audiences import Addressed, Audience
from policies.models import Document, Version
from policies.service_links import services
from policies.service_links.models import Service

A = TypeVar("A", bound=Addressed)


def narrowed(earlier: Earlier, model: type[A], *events: str) -> Iterator[tuple[A, Audience]]:
    """Each restored row that these events have closed to someone, with those who may read it at both times."""
    rows, columns = {row["id"]: row for row in earlier.rows(model)}, Audience().as_fields()
    for restored in earlier.affected(model, *events).filter(pk__in=list(rows)):
        later = model(**{name: rows[restored.pk][name] for name in columns}).audience
        if not restored.audience.is_within(later):
            yield restored, restored.audience.shared_with(later)


def _repeat(earlier: Earlier) -> Counter[str]:
    counts: Counter[str] = Counter()
    for document, audience in narrowed(earlier, Document, "policies.audience_changed"):
        documents.set_audience(document, audience, actor=None)
        counts["Audiences narrowed again"] += 1
    for document in earlier.affected(Document, "policies.document_deleted"):
        documents.delete_document(document, actor=None)
        counts["Documents deleted again"] += 1
    answering = {row["document_id"] for row in earlier.rows(Version) if row["status"] == Version.Status.READY}
    for document in earlier.affected(Document, "policies.document_retired").exclude(pk__in=answering):
        documents.retire(document, actor=None)
        counts["Documents retired again"] += 1
    versions = Version.objects.filter(document__in=earlier.affected(Document, "policies.version_discarded"))
    for version in versions.exclude(pk__in=[row["id"] for row in earlier.rows(Version)]):
        if version.can_be_discarded:
            documents.discard(version, actor=None)
            counts["Versions discarded again"] += 1
    for service, audience in narrowed(earlier, Service, "errands.service_changed"):
        Service.objects.filter(pk=service.pk).update(**audience.as_fields())
        record("errands.service_changed", actor=None, subject=service, **audience.as_fields())
        counts["Audiences narrowed again"] += 1
    for service in earlier.affected(Service, "errands.service_deleted"):
        services.delete_service(service, actor=None)
        counts["Services deleted again"] += 1
    return counts


REPETITION = Repetition({Document: Q(), Version: Q(), Service: Q()}, _repeat)

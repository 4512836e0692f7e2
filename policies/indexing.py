"""The two halves of indexing: the slow one, which changes no answer, and the quick one, which changes them at once."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from django.db import models, transaction
from django.db.models import Q
from django.utils import timezone

from hrassist.system import generations
from hrassist.system.audit.services import record
from policies import readers, rules
from policies.models import Chunk, Document, Doubt, Version, VersionQuerySet
from policies.passages import chunking, embeddings
from policies.readers.scans import IN_FULL, Recognition
from policies.rules.carrying import carry_over
from policies.rules.proposals import background

UNFINISHED = (Version.Status.WAITING, Version.Status.INDEXING)
PASSAGES_PER_REPORT = 64


@dataclass(frozen=True)
class Prepared:
    title: str
    passages: list[chunking.Passage]
    warnings: tuple[str, ...] = ()
    # As `Version.doubts` holds them.
    doubts: tuple[dict[str, object], ...] = ()
    recognised_pages: frozenset[int] = frozenset()
    # Only the first pages of a scan were read: enough to compare it, but not to index it.
    is_sample: bool = False

    def embedded_texts(self) -> list[str]:
        return [chunking.embedded_text(self.title, passage.headings, passage.text) for passage in self.passages]


def prepare(data: bytes, filename: str, recognition: Recognition = IN_FULL) -> Prepared:
    reading = readers.read(data, filename, recognition)
    doubts = [
        *((Doubt.NO_TEXT, page, "It shows something, but no text was found.") for page in reading.pages_without_text),
        *((Doubt.RECOGNITION, page, text) for page, text in reading.recognition_doubts),
        *((Doubt.TABLE, row.page, f"“{row.text[:120]}”: {row.doubt}") for row in reading.doubtful_tables),
    ]
    warnings = list(reading.warnings)
    if recognised := len(reading.recognised_pages):
        unsure = "; its check-up lists what may be misread" if reading.recognition_doubts else ""
        warnings.append(f"Text was recognised on {recognised} scanned page{'s' * (recognised > 1)}{unsure}.")
    scanned = recognised + len(reading.pages_without_text)
    return Prepared(
        reading.title,
        chunking.split(reading),
        tuple(warnings),
        tuple({"kind": kind, "page": page, "text": text} for kind, page, text in doubts),
        frozenset(reading.recognised_pages),
        is_sample=recognition.sample is not None and scanned > recognition.sample,
    )


def embed(prepared: Prepared, on_progress: Callable[[int], object] = lambda percent: None) -> None:
    sources = [embeddings.Source(prepared.title, passage.headings, passage.text) for passage in prepared.passages]
    for start in range(0, len(sources), PASSAGES_PER_REPORT):
        on_progress(100 * start // len(sources))
        embeddings.embed_new(sources[start : start + PASSAGES_PER_REPORT])


@transaction.atomic
def finish(version: Version, prepared: Prepared, *, actor: models.Model | None = None) -> None:
    """Store the passages and publish, or keep a draft. Does nothing if it was finished or deleted in the meantime."""
    document = Document.objects.select_for_update().filter(pk=version.document_id).first()
    this = Version.objects.filter(pk=version.pk, status__in=UNFINISHED)
    if document is None or not this.exists():
        return
    if not version.keep_as_draft and rivals(document, version.effective_from).filter(pk__gt=version.pk).exists():
        this.update(status=Version.Status.REPLACED, note="A newer version was ready first.")
        record("policies.version_overtaken", actor=actor, subject=document, version=version.pk)
        return
    this.update(
        status=Version.Status.DRAFT,
        title=prepared.title,
        note="\n".join(prepared.warnings),
        percent_indexed=100,
        doubts=list(prepared.doubts),
        reader_edition=readers.EDITION,
    )
    version.refresh_from_db()
    Chunk.objects.bulk_create(chunks_of(version, prepared), batch_size=500)
    rules.draft_rules(version)
    if not version.keep_as_draft:
        publish(document, version, actor=actor)
        return
    carry_over(version, actor=actor)
    if not document.versions.published().exists():
        Document.objects.filter(pk=document.pk).update(title=version.title)
    record("policies.version_drafted", actor=actor, subject=document, version=version.pk)
    generations.advance(generations.POLICIES)


def publish(document: Document, version: Version, *, actor: models.Model | None) -> None:
    """Call in a transaction that has locked the document."""
    carry_over(version, actor=actor)
    replaced = list(rivals(document, version.effective_from).values_list("pk", flat=True))
    document.versions.filter(pk__in=replaced).update(status=Version.Status.REPLACED)
    if not version.later_start or not document.versions.in_force().exists():
        Document.objects.filter(pk=document.pk).update(title=version.title)
    version.status = Version.Status.READY
    version.save(update_fields=["status", "effective_from"])
    record(
        "policies.version_published",
        actor=actor,
        subject=document,
        version=version.pk,
        replaced=replaced,
        passages=version.chunks.count(),
        effective_from=version.effective_from and version.effective_from.isoformat(),
    )
    background.note_published(version)
    generations.advance(generations.POLICIES)


def same_period(start: date | None) -> Q:
    """Versions that compete with one starting then. Correcting today's text leaves next year's in place."""
    today = timezone.localdate()
    if start and start > today:
        return Q(effective_from=start)
    return Q(effective_from=None) | Q(effective_from__lte=today)


def rivals(document: Document, start: date | None) -> VersionQuerySet:
    return Version.objects.filter(same_period(start), document=document, status=Version.Status.READY)


def chunks_of(version: Version, prepared: Prepared) -> list[Chunk]:
    """Not yet saved."""
    return [
        Chunk(
            version=version,
            position=position,
            headings=list(passage.headings),
            text=passage.text,
            digest=chunking.digest(embedded),
            page=passage.page,
            is_recognised=not prepared.recognised_pages.isdisjoint(passage.line_pages),
            line_pages=list(passage.line_pages) if any(passage.line_pages) else [],
            heading_numbers=list(passage.heading_numbers),
            line_numbers=list(passage.line_numbers),
            links=[list(link) for link in passage.links],
        )
        for position, (passage, embedded) in enumerate(zip(prepared.passages, prepared.embedded_texts(), strict=True))
    ]

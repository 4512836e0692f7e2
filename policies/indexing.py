"""The two halves of indexing: the slow one, which changes no answer, and the quick one, which changes them at once."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db import models, transaction

from hrassist import generations
from hrassist.audit.services import record
from policies import chunking, embeddings, readers, rules
from policies.models import Chunk, Document, Version

UNFINISHED = (Version.Status.WAITING, Version.Status.INDEXING)


@dataclass(frozen=True)
class Prepared:
    title: str
    passages: list[chunking.Passage]

    def embedded_texts(self) -> list[str]:
        return [chunking.embedded_text(self.title, passage.headings, passage.text) for passage in self.passages]


def prepare(data: bytes, filename: str) -> Prepared:
    reading = readers.read(data, filename)
    return Prepared(reading.title, chunking.split(reading))


def embed(prepared: Prepared, on_batch: Callable[[], object] = lambda: None) -> None:
    embeddings.embed_new({chunking.digest(text): text for text in prepared.embedded_texts()}, on_batch)


@transaction.atomic
def publish(version: Version, prepared: Prepared, *, actor: models.Model | None = None) -> None:
    """Make the version the one that answers. Does nothing if it was finished or deleted in the meantime."""
    document = Document.objects.select_for_update().filter(pk=version.document_id).first()
    this = Version.objects.filter(pk=version.pk, status__in=UNFINISHED)
    if document is None or not this.exists():
        return
    ready = document.versions.filter(status=Version.Status.READY)
    if ready.filter(pk__gt=version.pk).exists():
        this.update(status=Version.Status.REPLACED, note="A newer version was ready first.")
        record("policies.version_overtaken", actor=actor, subject=document, version=version.pk)
        return
    replaced = list(ready.values_list("pk", flat=True))
    ready.update(status=Version.Status.REPLACED)
    this.update(status=Version.Status.READY, note="")
    document.title = prepared.title
    document.save(update_fields=["title"])
    version.refresh_from_db()
    digests = map(chunking.digest, prepared.embedded_texts())
    Chunk.objects.bulk_create(
        (
            Chunk(version=version, position=position, headings=list(passage.headings), text=passage.text, digest=digest)
            for position, (passage, digest) in enumerate(zip(prepared.passages, digests, strict=True))
        ),
        batch_size=500,
    )
    rules.draft_rules(version)
    record(
        "policies.version_published",
        actor=actor,
        subject=document,
        version=version.pk,
        replaced=replaced,
        passages=len(prepared.passages),
    )
    generations.advance(generations.POLICIES)

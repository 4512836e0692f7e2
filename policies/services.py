"""Every change to policy documents. Callers check that the actor is HR; an actor of None is the command line."""

import logging
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from hrassist.accounts.models import User
from hrassist.celery import queue_after_commit
from hrassist.errors import Refusal
from hrassist.system import generations
from hrassist.system.audit.services import record
from policies import indexing, readers
from policies.audiences import Audience
from policies.models import Chunk, Document, Version, WithdrawnFile, checksum_of
from policies.passages import embeddings
from policies.readers.scans import Recognition
from policies.readers.titles import title_from_filename

logger = logging.getLogger(__name__)

MAX_SOURCE_CHARACTERS = 1000
MAX_FILENAME_CHARACTERS = 255
# Renewed after each scanned page and batch of vectors. If it lapses in a live worker, work is only repeated.
INDEXING_LEASE = timedelta(minutes=2)
QUEUE_PATIENCE = timedelta(seconds=30)
MAX_INDEXING_ATTEMPTS = 3


class PolicyFile(NamedTuple):
    source: str
    filename: str
    data: bytes


@dataclass(frozen=True)
class Terms:
    """How a file is to be published. Without an audience, a document keeps its own and a new one is for everyone."""

    audience: Audience | None = None
    effective_from: date | None = None
    draft: bool = False


AT_ONCE = Terms()


@dataclass(frozen=True)
class Change:
    """One file of an import."""

    file: PolicyFile
    terms: Terms
    # None until the file has been read, and for one that is unchanged.
    prepared: indexing.Prepared | None = None
    # Whether to publish a draft that is this very file.
    publishes_draft: bool = False


def add_version(source: str, filename: str, data: bytes, *, actor: User | None, terms: Terms = AT_ONCE) -> Version:
    """Store a file as the waiting version of the document known by `source`."""
    check(PolicyFile(source, filename, data))
    try:
        # The uploader's name for the file stays out of the path.
        stored = default_storage.save(
            f"policies/{uuid.uuid4().hex}{PurePath(filename).suffix.lower()}", ContentFile(data)
        )
    except OSError as error:
        raise Refusal(f"{filename} could not be stored: {error.strerror or error}.") from error
    try:
        with transaction.atomic():
            audience = terms.audience or Audience()
            document, _ = Document.objects.select_for_update().get_or_create(
                source=source, defaults={"title": title_from_filename(filename), **audience.as_fields()}
            )
            if terms.audience not in (None, document.audience):
                # Changing it here would show the present text to the people the new one is meant for.
                raise Refusal(
                    f"{filename} would replace “{document.title}”, which has another audience ({document.audience}); "
                    "change the audience on that document's page first, or rename the file."
                )
            version = document.versions.create(
                file=stored,
                filename=filename,
                checksum=checksum_of(data),
                effective_from=terms.effective_from,
                keep_as_draft=terms.draft,
                by_upload=actor is not None,
            )
            WithdrawnFile.objects.filter(checksum=version.checksum).delete()
            record(
                "policies.version_added",
                actor=actor,
                subject=document,
                version=version.pk,
                filename=filename,
                audience=str(document.audience),
            )
    except BaseException:
        default_storage.delete(stored)
        raise
    return version


def upload(source: str, filename: str, data: bytes, *, actor: User | None, terms: Terms = AT_ONCE) -> Version:
    """Store a file and have a worker index it."""
    version = add_version(source, filename, data, actor=actor, terms=terms)
    queue_after_commit("policies.tasks.index_version", version.pk)
    return version


def index_version(version_id: int) -> None:
    """Safe to deliver twice. A failure is stored on the version, and the previous version goes on answering."""
    this = Version.objects.filter(pk=version_id)
    claimed = this.filter(Q(status=Version.Status.WAITING) | _abandoned()).update(
        status=Version.Status.INDEXING, claimed_at=timezone.now(), attempts=F("attempts") + 1
    )
    if not claimed or (version := this.first()) is None:
        return
    if version.attempts > MAX_INDEXING_ATTEMPTS:
        stopped = f"The worker stopped {MAX_INDEXING_ATTEMPTS} times while indexing {version.filename}"
        _fail(version, f"{stopped}; upload it again, in parts if it is large.")
        return
    try:
        recognition = Recognition(on_page=lambda: this.update(claimed_at=timezone.now()))
        prepared = indexing.prepare(stored_bytes(version), version.filename, recognition)
        indexing.embed(prepared, lambda percent: this.update(claimed_at=timezone.now(), percent_indexed=percent))
        indexing.finish(version, prepared)
    except Refusal as refusal:
        _fail(version, str(refusal))
    except Exception as error:
        logger.exception("Indexing version %s failed", version_id)
        _fail(version, f"{version.filename} could not be indexed ({type(error).__name__}); the log has the details.")


def stalled_version_ids() -> list[int]:
    """Versions whose task was lost, or whose worker died."""
    forgotten = Q(status=Version.Status.WAITING, created_at__lt=timezone.now() - QUEUE_PATIENCE)
    return list(Version.objects.filter(forgotten | _abandoned()).order_by("pk").values_list("pk", flat=True))


def embed_changes(changes: Sequence[Change], progress: Callable[[str], object] = lambda filename: None) -> list[Change]:
    """The slow half of an import, which changes no answer. Every file is read before any is embedded."""
    read = [
        replace(each, prepared=None)
        if already_held(each.file, each.terms)
        else replace(each, prepared=each.prepared or indexing.prepare(each.file.data, each.file.source))
        for each in changes
    ]
    for each in read:
        if each.prepared:
            progress(each.file.filename)
            indexing.embed(each.prepared)
    return read


def apply_changes(changes: Sequence[Change], *, actor: User | None) -> list[Version]:
    """Make all the embedded files searchable, or none. Returns the versions added or published."""
    published: list[Version] = []
    added: list[Version] = []
    try:
        with transaction.atomic():
            for each in changes:
                if each.terms.audience and (document := Document.objects.filter(source=each.file.source).first()):
                    set_audience(document, each.terms.audience, actor=actor)
                if each.prepared:
                    added.append(add_version(*each.file, actor=actor, terms=each.terms))
                    indexing.finish(added[-1], each.prepared, actor=actor)
                elif each.publishes_draft:
                    held = already_held(each.file, each.terms)
                    if held and held.status == Version.Status.DRAFT:
                        publish_draft(held, held.effective_from, actor=actor)
                        published.append(held)
    except BaseException:
        for version in added:
            version.file.delete(save=False)
        raise
    return published + added


@transaction.atomic
def move(document: Document, source: str, *, actor: User | None) -> None:
    locked = _locked(document.pk)
    Document.objects.filter(pk=locked.pk).update(source=source)
    record("policies.document_moved", actor=actor, subject=locked, old=locked.source, new=source)


@transaction.atomic
def retire(document: Document, *, actor: User | None) -> None:
    """It stops answering, but keeps its files and audience. A new version brings it back."""
    locked = _locked(document.pk)
    locked.versions.filter(status__in=(Version.Status.READY, Version.Status.DRAFT)).update(
        status=Version.Status.RETIRED
    )
    record("policies.document_retired", actor=actor, subject=locked, source=locked.source)
    generations.advance(generations.POLICIES)


@transaction.atomic
def set_audience(document: Document, audience: Audience, *, actor: User | None) -> None:
    """Takes effect at once, for every version."""
    locked = _locked(document.pk)
    if locked.audience == audience:
        return
    Document.objects.filter(pk=locked.pk).update(**audience.as_fields())
    record("policies.audience_changed", actor=actor, subject=locked, old=str(locked.audience), new=str(audience))
    generations.advance(generations.POLICIES)


@transaction.atomic
def publish_draft(version: Version, effective_from: date | None, *, actor: User | None) -> None:
    document = _locked(version.document_id)
    if not document.versions.filter(pk=version.pk, status=Version.Status.DRAFT).exists():
        raise Refusal(f"{version.filename} is not a draft, so it cannot be published.")
    version.effective_from = effective_from
    indexing.publish(document, version, actor=actor)


@transaction.atomic
def discard(version: Version, *, actor: User | None) -> None:
    """Remove a draft, or a version that has not begun. A document goes with its last version."""
    document = _locked(version.document_id)
    stored = document.versions.filter(pk=version.pk).first()
    if stored is None or not stored.can_be_discarded:
        raise Refusal(f"{version.filename} cannot be discarded: it is neither a draft nor waiting for its first day.")
    digests = list(stored.chunks.values_list("digest", flat=True))
    record("policies.version_discarded", actor=actor, subject=document, version=stored.pk, filename=stored.filename)
    if stored.file:
        transaction.on_commit(partial(default_storage.delete, stored.file.name))
    stored.delete()
    if not document.versions.published().filter(checksum=stored.checksum).exists():
        _remember_withdrawn(document, [stored.checksum])
    embeddings.forget(digests)
    generations.advance(generations.POLICIES)
    if not document.versions.exists():
        delete_document(document, actor=actor)


@transaction.atomic
def delete_document(document: Document, *, actor: User | None) -> None:
    """Remove the document with all its versions, passages, vectors and files."""
    locked = Document.objects.select_for_update().filter(pk=document.pk).first()
    if locked is None:
        return
    digests = list(Chunk.objects.filter(version__document=locked).values_list("digest", flat=True))
    for stored in locked.versions.exclude(file="").values_list("file", flat=True):
        transaction.on_commit(partial(default_storage.delete, stored))
    record("policies.document_deleted", actor=actor, subject=locked, source=locked.source)
    _remember_withdrawn(locked, locked.versions.values_list("checksum", flat=True))
    locked.delete()
    embeddings.forget(digests)
    generations.advance(generations.POLICIES)


def check(file: PolicyFile) -> None:
    for name, limit in ((file.filename, MAX_FILENAME_CHARACTERS), (file.source, MAX_SOURCE_CHARACTERS)):
        if not 0 < len(name) <= limit:
            raise Refusal(f"The name {name[:60]!r} must be 1 to {limit} characters long.")
        if any(character < " " or "\ud800" <= character <= "\udfff" for character in name):
            raise Refusal(f"The name {name!r} holds characters that are not text; rename the file.")
    readers.check(file.data, file.filename)


def _remember_withdrawn(document: Document, checksums: Iterable[str]) -> None:
    is_restricted = not document.audience.is_everyone
    WithdrawnFile.objects.bulk_create(
        WithdrawnFile(source=document.source, checksum=checksum, was_restricted=is_restricted)
        for checksum in set(checksums)
    )


def _locked(document_id: int) -> Document:
    if (document := Document.objects.select_for_update().filter(pk=document_id).first()) is None:
        raise Refusal("The document has been deleted.")
    return document


def already_held(file: PolicyFile, terms: Terms) -> Version | None:
    """The version that is this very file. Any date will do if none is given, so a routine import moves no date."""
    versions = Version.objects.filter(document__source=file.source)
    if versions.filter(status__in=indexing.UNFINISHED).exists():
        return None
    same = versions.searchable().filter(checksum=checksum_of(file.data))
    if terms.effective_from:
        same = same.filter(effective_from=terms.effective_from)
    return same.order_by("pk").last()


def _abandoned() -> Q:
    return Q(status=Version.Status.INDEXING) & ~Q(claimed_at__gte=timezone.now() - INDEXING_LEASE)


def stored_bytes(version: Version) -> bytes:
    try:
        with version.file.open("rb") as file:
            return bytes(file.read())
    except OSError as error:
        raise Refusal(f"The stored copy of {version.filename} cannot be read; upload it again.") from error


@transaction.atomic
def _fail(version: Version, cause: str) -> None:
    this = Version.objects.filter(pk=version.pk, status__in=indexing.UNFINISHED)
    if this.update(status=Version.Status.FAILED, note=cause):
        record("policies.version_failed", actor=None, subject=version.document, version=version.pk, cause=cause)

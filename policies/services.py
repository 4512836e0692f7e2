"""Every change to policy documents. Callers check that the actor is HR; an actor of None is the command line."""

import hashlib
import logging
import uuid
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from hrassist import generations
from hrassist.accounts.models import User
from hrassist.audit.services import record
from hrassist.errors import Refusal
from policies import embeddings, indexing, readers
from policies.models import Chunk, Document, Version
from policies.readers.titles import title_from_filename

logger = logging.getLogger(__name__)

MAX_SOURCE_CHARACTERS = 1000
MAX_FILENAME_CHARACTERS = 255
# Renewed after each batch of vectors. If it lapses under a live worker, the work is only done twice.
INDEXING_LEASE = timedelta(minutes=2)
QUEUE_PATIENCE = timedelta(seconds=30)


class PolicyFile(NamedTuple):
    source: str
    filename: str
    data: bytes


def add_version(source: str, filename: str, data: bytes, *, actor: User | None) -> Version:
    """Store a file as the waiting version of the document known by `source`."""
    _check(PolicyFile(source, filename, data))
    try:
        # The uploader's name for the file stays out of the path.
        stored = default_storage.save(
            f"policies/{uuid.uuid4().hex}{PurePath(filename).suffix.lower()}", ContentFile(data)
        )
    except OSError as error:
        raise Refusal(f"{filename} could not be stored: {error.strerror or error}.") from error
    try:
        with transaction.atomic():
            document, _ = Document.objects.get_or_create(
                source=source, defaults={"title": title_from_filename(filename)}
            )
            version = document.versions.create(file=stored, filename=filename, checksum=_checksum(data))
            record("policies.version_added", actor=actor, subject=document, version=version.pk, filename=filename)
    except BaseException:
        default_storage.delete(stored)
        raise
    return version


def upload(source: str, filename: str, data: bytes, *, actor: User | None) -> Version:
    """Store a file and have a worker index it."""
    from policies import tasks

    version = add_version(source, filename, data, actor=actor)
    # Robust, because a version that the broker never hears of is queued again by the periodic task.
    transaction.on_commit(lambda: tasks.index_version.delay(version.pk), robust=True)
    return version


def index_version(version_id: int) -> None:
    """Safe to deliver twice. A failure is stored on the version, and the previous version goes on answering."""
    this = Version.objects.filter(pk=version_id)
    claimed = this.filter(Q(status=Version.Status.WAITING) | _abandoned()).update(
        status=Version.Status.INDEXING, claimed_at=timezone.now()
    )
    if not claimed or (version := this.first()) is None:
        return
    try:
        prepared = indexing.prepare(_stored_bytes(version), version.filename)
        indexing.embed(prepared, on_batch=lambda: this.update(claimed_at=timezone.now()))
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


def import_files(
    files: Sequence[PolicyFile], *, actor: User | None, progress: Callable[[str], object] = lambda filename: None
) -> list[Version]:
    """Make all the files searchable, or none. Returns the new versions; an unchanged file gets none."""
    for file in files:
        _check(file)
    changed = [(file, indexing.prepare(file.data, file.source)) for file in files if not _is_current(file)]
    for file, prepared in changed:
        progress(file.filename)
        indexing.embed(prepared)
    versions: list[Version] = []
    try:
        with transaction.atomic():
            for file, prepared in changed:
                versions.append(add_version(*file, actor=actor))
                indexing.finish(versions[-1], prepared, actor=actor)
    except BaseException:
        for version in versions:
            version.file.delete(save=False)
        raise
    return versions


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
    locked.delete()
    embeddings.forget(digests)
    generations.advance(generations.POLICIES)


def _check(file: PolicyFile) -> None:
    for name, limit in ((file.filename, MAX_FILENAME_CHARACTERS), (file.source, MAX_SOURCE_CHARACTERS)):
        if not 0 < len(name) <= limit:
            raise Refusal(f"The name {name[:60]!r} must be 1 to {limit} characters long.")
        if any(character < " " or "\ud800" <= character <= "\udfff" for character in name):
            raise Refusal(f"The name {name!r} holds characters that are not text; rename the file.")
    readers.check(file.data, file.filename)


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _is_current(file: PolicyFile) -> bool:
    versions = Version.objects.filter(document__source=file.source).exclude(status=Version.Status.FAILED)
    latest = versions.order_by("pk").values_list("status", "checksum").last()
    return latest == (Version.Status.READY, _checksum(file.data))


def _abandoned() -> Q:
    return Q(status=Version.Status.INDEXING) & ~Q(claimed_at__gte=timezone.now() - INDEXING_LEASE)


def _stored_bytes(version: Version) -> bytes:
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

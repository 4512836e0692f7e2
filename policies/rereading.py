"""Reads stored documents again after the readers have improved, one at a time, while the old passages go on answering.

The new passages replace the old only if all of HR's work carries over. Otherwise they become a draft for HR.
"""

import logging
from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.module_loading import import_string

from hrassist.errors import Refusal
from hrassist.system import generations
from hrassist.system.audit.services import record
from hrassist.text import sentences, words
from policies import indexing, readers, rules, services
from policies.models import Chunk, Document, Rule, RuleDrafting, Version, VersionQuerySet
from policies.passages import embeddings
from policies.readers.numbering import label_and_text

logger = logging.getLogger(__name__)

# After a crash or an outage, the others go first.
RETRY_AFTER = timedelta(hours=1)
DRAFT_NOTE = (
    "This is the same file, read again by an improved reader. It waits for you because %s would not carry over "
    "unchanged. Compare it, then publish or discard it."
)


class CannotKeep(Exception):
    """The argument names the piece of HR's work that rests on words which are now read differently."""


def reread_next() -> None:
    due = _outdated().exclude(claimed_at__gte=timezone.now() - RETRY_AFTER)
    version = due.order_by("pk").first()
    if version is None or not due.filter(pk=version.pk).update(claimed_at=timezone.now()):
        return
    # A file that cannot be opened now is tried again; one that the readers now refuse is not.
    try:
        data = services.stored_bytes(version)
    except Refusal as refusal:
        logger.warning("%s", refusal)
        return
    try:
        prepared = indexing.prepare(data, version.filename)
    except Refusal as refusal:
        note = f"{version.note}\nIt could not be read again, so it answers as it was first read: {refusal}"
        _outdated().filter(pk=version.pk).update(reader_edition=readers.EDITION, note=note.strip())
        return
    indexing.embed(prepared)
    try:
        _replace_passages(version, prepared)
    except CannotKeep as work:
        _offer_draft(version, data, prepared, str(work))


def _outdated() -> VersionQuerySet:
    return Version.objects.searchable().filter(reader_edition__lt=readers.EDITION)


def _mark_as_reread(version: Version) -> bool:
    """Call in a transaction. False if the version was replaced, deleted or read by another worker meanwhile."""
    Document.objects.select_for_update().filter(pk=version.document_id).first()
    return bool(_outdated().filter(pk=version.pk).update(reader_edition=readers.EDITION))


@transaction.atomic
def _replace_passages(version: Version, prepared: indexing.Prepared) -> None:
    if not _mark_as_reread(version):
        return
    version.refresh_from_db()
    old, new = list(version.chunks.order_by("position")), indexing.chunks_of(version, prepared)
    kept = Rule.objects.filter(Q(by_model=True) | ~Q(reviewed_at=None) | ~Q(status=Rule.Status.DRAFT))
    kept_rules = list(kept.filter(chunk__version=version).select_related("chunk").order_by("pk"))
    # An unchanged passage keeps its id, so that the links in earlier answers still open it.
    ids = defaultdict(list)
    for chunk in old:
        ids[chunk.text].append(chunk.pk)
    for chunk in new:
        chunk.pk = ids[chunk.text].pop(0) if ids[chunk.text] else None
    version.chunks.all().delete()
    Chunk.objects.bulk_create(new, batch_size=500)
    Version.objects.filter(pk=version.pk).update(
        title=prepared.title, note="\n".join(prepared.warnings), doubts=list(prepared.doubts)
    )
    if Version.objects.in_force().filter(pk=version.pk).exists():
        Document.objects.filter(pk=version.document_id).update(title=prepared.title)
        import_string(settings.FOLLOW_REREAD_PASSAGES)(version, old, new)
    rules.draft_rules(version)
    _restore_rules(kept_rules, new)
    if [chunk.text for chunk in old] != [chunk.text for chunk in new]:
        RuleDrafting.objects.filter(version=version).update(clauses_read=[])
    embeddings.forget([chunk.digest for chunk in old])
    record("policies.version_reread", actor=None, subject=version.document, version=version.pk, passages=len(new))
    generations.advance(generations.POLICIES)


def _restore_rules(kept: list[Rule], chunks: list[Chunk]) -> None:
    """Each goes back, under its own id, in place of whatever has just been drafted from its clause."""
    restored = []
    for rule in kept:
        clause = rule.clause if any(rule.clause in chunk.text for chunk in chunks) else label_and_text(rule.clause)[1]
        homes = [chunk for chunk in chunks if clause in chunk.text]
        for is_alike in (lambda a, b: a.headings[-1:] == b.headings[-1:], lambda a, b: a.pk == b.pk):
            homes = [chunk for chunk in homes if is_alike(chunk, rule.chunk)] or homes
        if len(homes) == 1 and all(any(text in chunk.text for chunk in chunks) for text in rule.sources):
            rule.chunk, rule.clause = homes[0], clause
            rule.chunk.rules.filter(clause=clause, kind=rule.kind).delete()
            restored.append(rule)
        elif rule.reviewed_at or rule.status != Rule.Status.DRAFT:
            raise CannotKeep(f"the rule “{rule.title}”")
    Rule.objects.bulk_create(restored)


def successors(passage: str, chunks: Sequence[Chunk]) -> list[Chunk]:
    """The new passages that between them say all that an old one said. Empty if any of it is gone or changed."""
    if same := [chunk for chunk in chunks if chunk.text == passage]:
        return same[:1]
    texts = [_wording(f"{' '.join(chunk.headings)} {chunk.text}") for chunk in chunks]
    said = [_wording(label_and_text(sentence.text)[1]) for sentence in sentences.split(passage)]
    holders = [{at for at, text in enumerate(texts) if sentence in text} for sentence in said if sentence.strip()]
    chosen: list[int] = []
    while holders and all(holders):
        chosen.append(max(set().union(*holders), key=lambda at: (sum(at in each for each in holders), -at)))
        holders = [each for each in holders if chosen[-1] not in each]
    return [] if holders else [chunks[at] for at in sorted(chosen)]


def _wording(text: str) -> str:
    return f" {' '.join(words.keys(text))} "


@transaction.atomic
def _offer_draft(version: Version, data: bytes, prepared: indexing.Prepared, work: str) -> None:
    # A draft of a draft would help nobody.
    if not _mark_as_reread(version) or version.status == Version.Status.DRAFT:
        return
    terms = services.Terms(effective_from=version.effective_from, draft=True)
    source = Document.objects.get(pk=version.document_id).source
    draft = services.add_version(source, version.filename, data, actor=None, terms=terms)
    indexing.finish(draft, prepared)
    Version.objects.filter(pk=draft.pk).update(note="\n".join([DRAFT_NOTE % work, *prepared.warnings]))

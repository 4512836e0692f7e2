"""Keeps approved answers in use when a document is cut into passages anew."""

from collections.abc import Sequence

from agents.oversight.approved import watching
from agents.oversight.approved.models import Source
from agents.oversight.approved.services import title_of
from policies.models import Chunk, Version
from policies.rereading import CannotKeep, successors


def follow(version: Version, old: Sequence[Chunk], new: Sequence[Chunk]) -> None:
    """Rests each answer on the new passages that hold its sources' words. A source that was out of date stays so."""
    texts = {chunk.text for chunk in old}
    for source in Source.objects.filter(document=version.document_id).select_related("answer"):
        if source.passage not in texts:
            continue
        if chunks := successors(source.passage, new):
            source.delete()
        elif not source.answer.is_retired:
            raise CannotKeep(f"the approved answer to “{source.answer.question}”")
        for chunk in chunks:
            details = {"title": title_of(chunk), "headings": chunk.headings}
            Source.objects.get_or_create(
                answer=source.answer, document=version.document, passage=chunk.text, defaults=details
            )
    watching.look_afresh()

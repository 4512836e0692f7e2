"""What the handbook says to this person about an event: the sections that HR pinned, or else what a search finds."""

from dataclasses import replace

from agents.life.models import Guide, lines
from hrassist.employees.access import Viewer
from policies import answers, scope
from policies.answers import Extract, Finding
from policies.models import Chunk
from policies.search import Hit

MAX_PINS = 8
# A passage up to this long is quoted whole, since the person has not yet said which of its cases is theirs.
WHOLE_CHARACTERS = 600
PASSAGES_OF_A_PIN = 2


def for_guide(guide: Guide, viewer: Viewer) -> list[Finding]:
    """Each has words to quote, and no two quote the same passage."""
    return _pinned(guide, viewer) or _searched(guide, viewer)


def _pinned(guide: Guide, viewer: Viewer) -> list[Finding]:
    if not guide.pins:
        return []
    readable = Chunk.objects.filter(version__in=scope.for_question(viewer, "").version_ids)
    readable = readable.select_related("version__document").order_by("position")
    return [
        Finding([], [Extract.whole(_hit(chunk))])
        for document, headings in guide.pins
        for chunk in readable.filter(version__document=document, headings=headings)[:PASSAGES_OF_A_PIN]
    ]


def _hit(chunk: Chunk) -> Hit:
    return Hit(
        chunk_id=chunk.pk,
        document_id=chunk.version.document_id,
        version_id=chunk.version_id,
        position=chunk.position,
        document=chunk.version.shown_title,
        headings=tuple(chunk.headings),
        passage=chunk.text,
        score=0,
        is_recognised=chunk.is_recognised,
        heading_numbers=tuple(chunk.heading_numbers),
        line_numbers=tuple(chunk.line_numbers),
    )


def _searched(guide: Guide, viewer: Viewer) -> list[Finding]:
    found, seen = [], set[int]()
    for question in lines(guide.questions):
        finding = answers.answer(viewer, question)
        extracts = finding.extracts if finding.is_disputed else finding.extracts[:1]
        if extracts and extracts[0].hit.chunk_id not in seen:
            seen.update(extract.hit.chunk_id for extract in extracts)
            found.append(replace(finding, hits=[], extracts=list(map(_widened, extracts))))
    return found


def _widened(extract: Extract) -> Extract:
    return Extract.whole(extract.hit) if len(extract.hit.passage) <= WHOLE_CHARACTERS else extract

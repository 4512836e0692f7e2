"""Quotes a clause that is named by number, in the question or in another clause that is being quoted."""

from dataclasses import replace

from hrassist.text import sentences
from policies.answers import quoting
from policies.answers.quoting import Extract
from policies.search import Found, references
from policies.search.ranking import Match
from policies.search.references import Piece

MAX_NAMED = 2
MAX_BROUGHT = 3


def named(found: Found) -> list[Extract]:
    return [_extract(found, piece) for piece in found.named[:MAX_NAMED]]


def with_dependencies(found: Found, extracts: list[Extract]) -> list[Extract]:
    """Adds the clauses of the same document that the quoted words refer to, and those that they refer to in turn."""
    result, waiting, brought = list(extracts), list(extracts), 0
    while waiting and brought < MAX_BROUGHT:
        extract = waiting.pop(0)
        for reference in references.find(" ".join(extract.pieces)):
            if brought < MAX_BROUGHT and (piece := _target(found, extract, reference)):
                new = _extract(found, piece)
                merged = quoting.merged([*result, new])
                if merged != result:
                    result, brought = merged, brought + 1
                    waiting.append(new)
    return result


def _target(found: Found, extract: Extract, reference: references.Reference) -> Piece | None:
    """Nothing where the number could mean several places, or the very section that is being quoted."""
    index, own = found.index, found.index.rows_by_chunk[extract.hit.chunk_id]
    places = references.places(index, index.rows_of([extract.hit.version_id]).nonzero()[0].tolist(), reference)
    if len(places) > 1:
        places = [place for place in places if index.entries[place[0].row].headings == index.entries[own].headings]
    if len(places) != 1 or any(p.row == own and p.start <= extract.start and extract.end <= p.end for p in places[0]):
        return None
    return places[0][0]


def _extract(found: Found, piece: Piece) -> Extract:
    """A short clause whole. Of a long one, the part that has most of the question, or else its opening."""
    text, match = found.index.entries[piece.row].text, Match(*piece, score=0)
    if piece.end - piece.start > quoting.MAX_CHARACTERS:
        windows = [
            (start, end) for start, end in found.index.windows(piece.row) if start < piece.end and end > piece.start
        ]
        start, end = max(windows, key=lambda window: found.query.coverage(text[slice(*window)]))
        match = replace(match, start=max(start, piece.start), end=min(end, piece.end))
    core = [sentence for sentence in sentences.split(text) if match.start <= sentence.start < match.end]
    return quoting.quote_sentences(found, found.hit(match), [core])

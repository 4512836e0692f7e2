"""One viewer's part of the index, and what a search of it finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from hrassist.employees.access import Viewer
from hrassist.errors import Refusal
from policies import scope as scopes
from policies.readers.blocks import one_line
from policies.search import multilingual, places, queries, ranking, references
from policies.search.index import Index, current_index
from policies.search.queries import Query
from policies.search.ranking import Match
from policies.search.references import Piece

MAX_QUERY_CHARACTERS = 10_000


@dataclass(frozen=True)
class Hit:
    chunk_id: int
    document_id: int
    version_id: int
    position: int
    document: str
    headings: tuple[str, ...]
    passage: str
    # Higher is better. Scores compare only within one search.
    score: float
    # Set when the passage is from a version that is not yet in force.
    starts: date | None = None
    is_recognised: bool = False
    heading_numbers: tuple[str, ...] = ()
    line_numbers: tuple[str, ...] = ()

    @property
    def section(self) -> str:
        return " › ".join(self.headings)

    @property
    def url(self) -> str:
        return scopes.citation_url(self.document_id, self.chunk_id)


@dataclass(frozen=True)
class Found:
    index: Index
    scope: scopes.Scope
    query: Query
    matches: list[Match]
    # The multilingual models ranked it.
    is_foreign: bool = False
    # The clauses that the question names by number. They also lead `matches`.
    named: tuple[Piece, ...] = ()

    def hit(self, match: Match) -> Hit:
        entry = self.index.entries[match.row]
        return Hit(
            chunk_id=entry.chunk_id,
            document_id=entry.document_id,
            version_id=entry.version_id,
            position=entry.position,
            document=entry.title,
            headings=tuple(entry.headings),
            passage=entry.text,
            score=match.score,
            starts=self.scope.starts.get(entry.version_id),
            is_recognised=entry.is_recognised,
            heading_numbers=tuple(entry.heading_numbers),
            line_numbers=tuple(entry.line_numbers),
        )

    def hits(self, limit: int) -> list[Hit]:
        return [self.hit(match) for match in ranking.best_of_each_passage(self.matches)[:limit]]


class Library:
    """The passages that may answer this viewer, for the period that the question is about."""

    def __init__(self, viewer: Viewer, question: str, scope: scopes.Scope | None = None) -> None:
        if len(question) > MAX_QUERY_CHARACTERS:
            raise Refusal(f"A search can be at most {MAX_QUERY_CHARACTERS:,} characters long.")
        self.index, self.viewer = current_index(), viewer
        self.scope = scope or scopes.for_question(viewer, question)
        self.allowed = self.index.rows_of(self.scope.version_ids)

    def find(self, question: str, before: str = "", near: int | None = None, among: Sequence[int] = ()) -> Found:
        """A follow-up gives the question `before` it, and the passage `near` that answered that.

        `among` keeps the search to some passages, the first of which is to be quoted. All are given by chunks' ids.
        """
        index, allowed, question = self.index, self.allowed, one_line(question)
        query = queries.prepare(question, index, allowed, one_line(before))
        is_foreign = allowed.any() and multilingual.applies(index, question, allowed)
        if among:
            allowed = allowed & np.isin(np.arange(len(allowed)), [index.rows_by_chunk.get(pk, -1) for pk in among])
        if not allowed.any() or not any(map(str.isalnum, question)):
            return Found(index, self.scope, query, [])
        if not is_foreign:
            location, wanted = places.judge(self.viewer, index, question), [self.row_of(pk) for pk in among[:1]]
            matches = ranking.rank(index, query, allowed, self.row_of(near), location, wanted)
            return Found(index, self.scope, query, matches)
        if ranked := multilingual.rank(index, f"{before} {question}".strip(), allowed, ranking.RERANKED):
            matches = [Match(row, *index.windows(row)[number], odds, odds) for row, number, odds in ranked]
            return Found(index, self.scope, query, matches, is_foreign=True)
        return Found(index, self.scope, query, ranking.by_keywords(index, query, allowed))

    def with_named(self, found: Found, question: str) -> Found:
        """Puts first the clauses that the question names. Where several have the number, its other words choose."""

        def fit(piece: Piece) -> float:
            return found.query.coverage(ranking.text_of(self.index, Match(*piece, score=0)))

        named: list[Piece] = []
        for reference in references.find(one_line(question), is_question=True):
            found_at = references.places(self.index, self.allowed.nonzero()[0].tolist(), reference)
            pieces = [max(place, key=fit) for place in found_at]
            best = max(map(fit, pieces), default=0)
            named += [piece for piece in pieces if fit(piece) == best]
        top = found.matches[0].score + 1 if found.matches else 1
        return replace(
            found, named=tuple(named), matches=[*(Match(*piece, top, 1.0) for piece in named), *found.matches]
        )

    def row_of(self, chunk_id: int | None) -> int | None:
        row = self.index.rows_by_chunk.get(chunk_id or 0)
        return row if row is not None and self.allowed[row] else None

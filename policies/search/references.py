"""Finds the clause that a question or another clause names by number: "section 7.3", "clause 2.2(a)"."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hrassist.text import words
from policies.passages import clause_numbers
from policies.readers.numbering import parts_of
from policies.search.index import Entry, Index

MAX_REFERENCES = 4

_NUMBER = (
    r"(?:\d{1,3}(?:-\d{1,2}|[A-Z]\b)?|[IVX]{1,6}\b|[A-Z]\b|\([a-z]{1,4}\))"
    r"(?:\.(?:\d{1,3}|[A-Za-z]\b)| ?\(\w{1,4}\))*(?![\w%]|\.\d)"
)
_REFERENCE = re.compile(
    rf"(?:(?i:\b(?:(?P<heading>section|chapter|article|part)"
    r"|(?:sub-?)?(?:clause|paragraph|section)|para\.?|rule))"
    rf"(?P<many>[sS])? |§ ?)(?P<numbers>{_NUMBER}(?:(?:,| and| or) {_NUMBER})*)"
    r"(?P<source> of (?:the |our |this )?(?:[\w-]+ ){0,4}?(?i:handbook|policy|manual|document|guide)\b"
    r"| of(?: [\w-]+){1,5})?"
)
_OF_A_LAW = re.compile(r"\b(?:Act|Code|IRS|IRC|U\.?S\.?C\.?|C\.?F\.?R\.?),? $")
_THIS_DOCUMENT = frozenset(words.content("handbook policy manual document guide rules procedure agreement"))
_WHOSE = frozenset(words.content("staff employee company"))
# A dotted number alone, as in "what does 7.3 say?", is a reference only where no unit or sign goes with it.
_ALONE = re.compile(r"(?:^|(?i:does|in|under|see|about) )(\d{1,2}(?:\.\d{1,2})+(?:\(\w\))?)(?= says?\b| means?\b|\W*$)")


class Reference(NamedTuple):
    parts: tuple[str, ...]
    # "Section 3" is not the third item of a list.
    is_heading: bool = False
    # The words after "of the", which may name another document or a law.
    source: frozenset[str] = frozenset()


class Piece(NamedTuple):
    """`index.entries[row].text[start:end]`."""

    row: int
    start: int
    end: int


def find(text: str, *, is_question: bool = False) -> list[Reference]:
    found = [Reference(parts_of(number)) for number in _ALONE.findall(text) if is_question]
    for match in _REFERENCE.finditer(text):
        if not _OF_A_LAW.search(text[max(match.start() - 12, 0) : match.start()]):
            source = frozenset(words.content(match["source"] or ""))
            numbers = re.findall(_NUMBER, match["numbers"])
            # In "section 3 and I…" the second is no number.
            found += [
                Reference(parts_of(n), bool(match["heading"]), source) for n in numbers[: None if match["many"] else 1]
            ]
    return [reference for reference in dict.fromkeys(found) if reference.parts][:MAX_REFERENCES]


def places(index: Index, rows: Iterable[int], reference: Reference) -> list[list[Piece]]:
    """Each section or clause that has the number, as its pieces. Numbering that restarts gives several."""
    found: dict[tuple[int, int, tuple[str, ...]], list[Piece]] = {}
    for row in rows:
        entry = index.entries[row]
        if (entry.heading_numbers or entry.line_numbers) and _is_in(entry, reference.source):
            for rank, headings, start, end in _matches(entry, reference):
                pieces = found.setdefault((rank, entry.version_id, headings), [])
                if pieces and pieces[-1].row == row and pieces[-1].end == start - 1:
                    start = pieces.pop().start
                pieces.append(Piece(row, start, end))
    best = min((rank for rank, _, _ in found), default=0)
    return [pieces for (rank, _, _), pieces in found.items() if rank == best]


def _is_in(entry: Entry, source: frozenset[str]) -> bool:
    """ "Of the travel policy" needs "travel" in the title, and "of this handbook" needs nothing."""
    if not source or source & set(words.content(entry.title)) - _THIS_DOCUMENT:
        return True
    return bool(source & _THIS_DOCUMENT) and source <= _THIS_DOCUMENT | _WHOSE


def _matches(entry: Entry, reference: Reference) -> Iterator[tuple[int, tuple[str, ...], int, int]]:
    """How well it matches, the best being 0; the headings of the place; and the stretch of the passage."""
    wanted = reference.parts
    for depth, label in enumerate(entry.heading_numbers, 1):
        full = parts_of(clause_numbers.of_heading(entry.heading_numbers[:depth]))
        if label and wanted in (full, parts_of(label)):
            yield 0 if full == wanted else 2, tuple(entry.headings[:depth]), 0, len(entry.text)
            return
    start = 0
    for line, number in zip(entry.text.split("\n"), entry.line_numbers, strict=False):
        parts = parts_of(number)
        is_step = len(wanted) == 1 and reference.is_heading and " " not in number
        if not is_step and (parts[: len(wanted)] == wanted or parts[-len(wanted) :] == wanted[:1]):
            yield 1 if parts[: len(wanted)] == wanted else 3, tuple(entry.headings), start, start + len(line)
        start += len(line) + 1

"""Searching for a question that leans on the one before: "and for my children?", "when is it paid?"."""

import re
from dataclasses import dataclass, replace

from hrassist.text import words
from policies.search import Found, Library, thesaurus

OPENER = re.compile(r"^\W*(?:(?:ok|okay|so|and|n|also|but|then|thanks|cool|what about|how about|same)\b\W*)*", re.I)
SAME_SECTION, SAME_DOCUMENT = 2.5, 1.0
NEW_WORDS = 4.0


@dataclass(frozen=True)
class Earlier:
    question: str
    # What it was about, in the document's or the record's words, and the passage that answered it.
    topic: str = ""
    chunk_id: int | None = None
    # The new message only swaps something in the earlier question.
    is_repeated: bool = False


def find(library: Library, question: str, earlier: Earlier) -> Found:
    question = OPENER.sub("", question) or question
    row = library.row_of(earlier.chunk_id)
    passage = thesaurus.stemmed(f"{earlier.question} {library.index.entries[row].full_text if row is not None else ''}")
    new = [
        concept for concept in thesaurus.concepts(question) if not concept.is_in(thesaurus.stemmed(earlier.question))
    ]
    if any(concept.is_topic and not concept.is_in(passage) for concept in new) and earlier.is_repeated:
        return library.find(f"{question} {_without_topics(earlier.question)}")

    text = (
        f"{question} {earlier.question}" if earlier.is_repeated else f"{earlier.topic or earlier.question}: {question}"
    )
    found = library.find(text, _neighbours(library, row))
    if found.is_foreign or not new:
        return found

    def novelty(start: int, end: int, of: int) -> float:
        stemmed = thesaurus.stemmed(library.index.entries[of].text[start:end])
        return sum(concept.is_in(stemmed) for concept in new) / len(new)

    read = [match for match in found.matches if match.logit is not None]
    read = [
        replace(match, score=match.score + NEW_WORDS * novelty(match.start, match.end, match.row)) for match in read
    ]
    return replace(found, matches=sorted(read, key=lambda match: -match.score) + found.matches[len(read) :])


def _neighbours(library: Library, row: int | None) -> dict[int, float]:
    if row is None:
        return {}
    entries = library.index.entries
    near = range(max(row - 8, 0), min(row + 9, len(entries)))
    return {
        other: SAME_SECTION if entries[other].headings == entries[row].headings else SAME_DOCUMENT
        for other in near
        if entries[other].version_id == entries[row].version_id
    }


def _without_topics(question: str) -> str:
    """The earlier question with its topics removed, so that a new topic can take their place."""
    topics = {stem for concept in thesaurus.concepts(question) if concept.is_topic for stem in concept.said}
    return " ".join(
        word.text
        for word in words.split(question)
        if word.key in words.FUNCTION_WORDS or words.stem(word.key) not in topics
    )

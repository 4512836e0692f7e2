"""Whether a question means the same as one that HR has answered.

Sentence vectors alone cannot tell: a question with another place or a "not" in it lies nearer than most paraphrases.
So the two must first agree in what they ask for, and each thing that one mentions must be in the other.
"""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hrassist.ml import encoders
from hrassist.ml.encoders import optional
from hrassist.text import negation, numbers, words
from policies.search import thesaurus
from policies.search.thesaurus import Concept

# Cosine similarity, set on the tuning half of tests/agents/oversight/approved/questions.toml.
SAME_QUESTION = 0.5
# Longer messages have circumstances that a general answer does not know.
MAX_CHARACTERS = 400

OBLIGATION = re.compile(r"\b(?:must|should|ha(?:ve|s) to|need|required?|mandatory|compulsory|obliged|necessary)\b")
# What a question asks for, by the first of these that fits. One that fits none asks whether, or asks in general.
KINDS = {
    "duration": re.compile(r"\bhow long\b"),
    "frequency": re.compile(r"\bhow (?:often|frequently)\b"),
    "amount": re.compile(r"\bhow (?:many|much)\b"),
    "time": re.compile(r"\bwhens?\b(?! (?:i|im|we|you|my|\w+ing)\b)|\bhow soon\b|\bwhat time\b"),
    "person": re.compile(r"\bwho(?:m|s|se)?\b"),
    "reason": re.compile(r"\bwhy\b"),
    "place": re.compile(r"\bwheres?\b"),
    "way": re.compile(r"\bhow\b|\b(?:process|procedure|steps|way) (?:for|to)\b|\bwhat (?:do|should) (?:i|we) do\b"),
}
# Words whose part in the sentence matters: where from and where to, and whether the company or the employee acts.
_THEN = r"(?:(?:have|has|need|needs) to |(?:must|can|will|should) )?(\w+)"
ROLES = (
    (re.compile(r"\bfrom (?:(?:the|an?|my|our) )?(\w+)"), re.compile(r"\b(?:to|into) (?:(?:the|an?|my|our) )?(\w+)")),
    (re.compile(rf"\b(?:company|employer) {_THEN}"), re.compile(rf"\b(?:i|we|employees?|staff) {_THEN}")),
)


@dataclass(frozen=True)
class Question:
    # Two questions can be the same only if these are equal.
    frame: tuple[object, ...]
    concepts: tuple[Concept, ...]
    stems: frozenset[str]
    names: tuple[str, ...]
    owners: frozenset[str]
    # For each pair of ROLES, the stems on its two sides.
    roles: tuple[tuple[set[str], set[str]], ...]


def similarity(question: str, phrases: Sequence[str]) -> float:
    """1 for one of the phrases itself, and 0 for another question. Without a model, only the former match."""
    if len(question) > MAX_CHARACTERS:
        return 0.0
    if _folded(question) in map(_folded, phrases):
        return 1.0
    asked = _read(question)
    near = [phrase for phrase in phrases if _agree(asked, _read(phrase))]
    near = [phrase for phrase in near if _mention_the_same(asked, _read(phrase))]
    if not near or (embedder := optional.embedder()) is None:
        return 0.0
    scores = [float(_vector(embedder, question) @ _vector(embedder, phrase)) for phrase in near]
    return max((score for score in scores if score >= SAME_QUESTION), default=0.0)


_folded = lru_cache(maxsize=16_384)(words.fold)


@lru_cache(maxsize=16_384)
def _read(text: str) -> Question:
    folded, written = words.fold(text), words.split(text)
    kind = next((name for name, pattern in KINDS.items() if pattern.search(folded)), "")
    frame = (
        kind,
        negation.count(folded) + folded.split().count("non"),
        not kind and bool(OBLIGATION.search(folded)),
        tuple(figure.value for figure in numbers.find(text)),
        frozenset(thesaurus.stems(text)) & _listed("decisive") - _in_phrases(text),
    )
    # Figures are compared in the frame, and "how many days" asks what "how much" does.
    spelled_out = (stem for figure in numbers.find(text) for stem in thesaurus.stems(text[figure.start : figure.end]))
    light = {*_listed("light"), *spelled_out, *(["day"] if "how many days" in folded else [])}
    concepts = [item for item in thesaurus.concepts(text) if not set(item.said) <= light]
    names = [
        word
        for word in written[1:]
        if word.text[0].isupper() and (word.key not in words.FUNCTION_WORDS or word.text in ("US", "IT", "May"))
    ]
    # The thesaurus passes over a name that is spelled like a small word.
    concepts += [Concept((word.key,)) for word in names if word.key in words.FUNCTION_WORDS]
    return Question(
        frame,
        tuple(concepts),
        frozenset(thesaurus.stems(text)),
        tuple(words.stem(word.key) for word in names),
        frozenset(words.stem(word.key) for word in written if word.is_possessive),
        tuple((_following(one, folded), _following(other, folded)) for one, other in ROLES),
    )


def _following(pattern: re.Pattern[str], folded: str) -> set[str]:
    return {words.stem(key) for key in pattern.findall(folded) if key not in words.FUNCTION_WORDS}


def _in_phrases(text: str) -> set[str]:
    """As "over" in "carry over"."""
    return {stem for concept in thesaurus.concepts(text) if len(concept.said) > 1 for stem in concept.said}


def _agree(asked: Question, known: Question) -> bool:
    """In what they ask for, and in who does what to whom."""
    if asked.frame != known.frame or (asked.owners ^ known.owners) & asked.stems & known.stems:
        return False
    for (one, other), (known_one, known_other) in zip(asked.roles, known.roles, strict=True):
        if (one - other) & (known_other - known_one) or (other - one) & (known_one - known_other):
            return False
    added, dropped = asked.stems - known.stems, known.stems - asked.stems
    if any(line & added and line & dropped for line in _lines("contrasts")):
        return False
    first, second = ([*item.names, *(c.terms for c in item.concepts if c.is_topic)] for item in (asked, known))
    return [item for item in first if item in second] == [item for item in second if item in first]


def _mention_the_same(asked: Question, known: Question) -> bool:
    return not _unmatched(asked, known) and not _unmatched(known, asked)


def _unmatched(one: Question, other: Question) -> list[Concept]:
    return [
        concept
        for concept in one.concepts
        if not set(concept.said) - _listed("light") <= other.stems
        and not any(_are_alike(concept, candidate) for candidate in other.concepts)
    ]


def _are_alike(one: Concept, other: Concept) -> bool:
    if one.terms and one.terms == other.terms:
        # Two everyday words under one subject, such as a dog and a cat, need not be the same thing.
        names = set(map(thesaurus.stems, one.terms))
        return one.said in names or other.said in names
    return any({" ".join(one.said), " ".join(other.said)} <= line for line in _lines("alike"))


@lru_cache(maxsize=2048)
def _vector(embedder: encoders.Embedder, text: str) -> NDArray[np.float32]:
    return embedder.queries([text])[0]


@cache
def _wordings() -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath("wordings.toml").read_text("utf-8"))


@cache
def _listed(section: str) -> frozenset[str]:
    return frozenset(thesaurus.stems(_wordings()[section]))


@cache
def _lines(section: str) -> list[frozenset[str]]:
    return [frozenset(thesaurus.stems(line)) for line in _wordings()[section]]

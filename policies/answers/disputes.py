"""Notices that two documents disagree."""

import re
from fractions import Fraction

from hrassist.text import negation, numbers, sentences, words
from policies.search import Found
from policies.search.ranking import Match

FORBIDS = re.compile(
    r"\b(?:cannot|can.t|may not|must not|not (?:be )?(?:allowed|permitted|eligible|entitled)|prohibited|forbidden)\b",
    re.I,
)
ALLOWS = re.compile(r"\b(?:can|may|(?:is|are) (?:allowed|permitted|eligible|entitled))\b", re.I)
CONDITION = re.compile(
    r"\b(?:if|unless|except|only|provided|when|while|during|some|after|before|until|however|but|or)\b", re.I
)
# Words that neither narrow a clause nor a question.
GENERAL = frozenset(
    words.content(
        "employees staff workers people company allowed permitted eligible entitled"
        " prohibited forbidden unused take use"
    )
)
# Ways of granting something, which do not tell one rule from another.
GRANTING = frozenset(words.content("receive given give granted grant provided offered allowed per every total"))
UNIT = re.compile(r"\s*(?:\w+\s+)??(%|percent|(?:day|week|month|year|hour)(?=s?\b))", re.IGNORECASE)

RIVAL_MARGIN = 5.0
RIVAL_OVERLAP = 0.5


def _negations(text: str) -> int:
    return negation.count(text) + words.keys(text).count("without")


def _is_one_rule(subject: set[str], other: set[str]) -> bool:
    """Whether two subjects are the same. They differ if each has a word of its own: "full-time", "part-time"."""
    overlap = len(subject & other) / len(subject | other)
    return overlap >= RIVAL_OVERLAP and not (subject - other - GRANTING and other - subject - GRANTING)


def rival(found: Found) -> Match | None:
    """A window of another document with much the same sentence as the best one, but another figure or verdict."""
    best, entries = found.matches[0], found.index.entries
    ours = _claims(entries[best.row].text[best.start : best.end])
    for match in found.matches[1:6]:
        if entries[match.row].document_id == entries[best.row].document_id or best.score - match.score > RIVAL_MARGIN:
            continue
        # Sections on two sorts of leave are worded alike too, but only one of them has what the question names.
        if found.query.coverage(entries[match.row].full_text) < found.query.coverage(entries[best.row].full_text):
            continue
        for subject, figures in _claims(entries[match.row].text[match.start : match.end]):
            for our_subject, our_figures in ours:
                shared = figures.keys() & our_figures.keys()
                differs = any(figures[unit].isdisjoint(our_figures[unit]) for unit in shared)
                if differs and _is_one_rule(subject, our_subject):
                    return match
    return None


def _claims(window: str) -> list[tuple[set[str], dict[str, set[Fraction]]]]:
    """For each sentence with figures or a plain may or may not: its other words, and what it says by unit."""
    claims = []
    for sentence in sentences.split(window):
        figures: dict[str, set[Fraction]] = {}
        for figure in numbers.find(sentence.text):
            sign = sentence.text[max(figure.start - 1, 0) : figure.start]
            unit = UNIT.match(sentence.text, figure.end)
            if name := (sign if sign and sign in "$€£₱₹¥" else unit and unit[1].lower()):
                figures.setdefault(name, set()).add(figure.value)
        if not figures and not CONDITION.search(sentence.text):
            if FORBIDS.search(sentence.text):
                figures["allowed"] = {Fraction(0)}
            elif ALLOWS.search(sentence.text) and not _negations(sentence.text):
                figures["allowed"] = {Fraction(1)}
        subject = {stem for stem in words.content(sentence.text) if stem.isalpha() and stem not in numbers.WORDS}
        if figures and subject - GENERAL:
            claims.append((subject - GENERAL, figures))
    return claims

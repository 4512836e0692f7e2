"""What can be said about the quoted clauses in code: a plain yes or no, and that two documents disagree."""

import re
from fractions import Fraction

from hrassist import numbers, words
from policies import sentences
from policies.answers.quoting import Extract
from policies.search import Found, thesaurus
from policies.search.ranking import Match

ASKS_PERMISSION = re.compile(
    r"\W*(?:can|may|could)\b|\W*(?:am|is|are)\b.*\b(?:allowed|permitted|eligible|entitled)\b", re.I
)
FORBIDS = re.compile(
    r"\b(?:cannot|can.t|may not|must not|not (?:be )?(?:allowed|permitted|eligible|entitled)|prohibited|forbidden)\b",
    re.I,
)
ALLOWS = re.compile(r"\b(?:can|may|(?:is|are) (?:allowed|permitted|eligible|entitled))\b", re.I)
NEGATION = re.compile(r"\b(?:no|not|never|without|cannot|nor)\b|n['’]t\b", re.I)
CONDITION = re.compile(r"\b(?:if|unless|except|only|provided|when|after|before|until|however|but|or)\b", re.I)
# Words that neither narrow a clause nor a question.
GENERAL = frozenset(
    words.content(
        "employees staff workers people company allowed permitted eligible entitled"
        " prohibited forbidden unused take use"
    )
)
UNIT = re.compile(r"\s*(?:\w+\s+)??(%|percent|(?:day|week|month|year|hour)(?=s?\b))", re.IGNORECASE)

RIVAL_MARGIN = 5.0
RIVAL_OVERLAP = 0.5


def yes_or_no(question: str, extracts: list[Extract]) -> bool | None:
    """Only when one sentence says just what was asked: nothing less, and with no condition or narrower subject."""
    if len(extracts) != 1 or not ASKS_PERMISSION.match(question) or NEGATION.search(question) or numbers.find(question):
        return None
    quoted = [sentence.text for piece in extracts[0].pieces for sentence in sentences.split(piece)]
    if any(CONDITION.search(text) for text in (question, *quoted)):
        return None
    verdicts = set()
    for text in quoted:
        clause = re.sub(r"^[^:.]{1,40}: ", "", text)
        if _says_the_same(question, clause) and _says_the_same(clause, question) and not numbers.find(clause):
            if len(NEGATION.findall(clause)) <= 1 and FORBIDS.search(clause):
                verdicts.add(False)
            elif ALLOWS.search(clause) and not NEGATION.search(" ".join(quoted)):
                verdicts.add(True)
    return verdicts.pop() if len(verdicts) == 1 else None


def _says_the_same(text: str, other: str) -> bool:
    stemmed = thesaurus.stemmed(other)
    return all(concept.is_in(stemmed) or set(concept.said) <= GENERAL for concept in thesaurus.concepts(text))


def rival(found: Found) -> Match | None:
    """A window of another document with much the same sentence as the best one, but a different figure."""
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
                overlap = len(subject & our_subject) / len(subject | our_subject)
                shared = figures.keys() & our_figures.keys()
                if overlap >= RIVAL_OVERLAP and any(figures[unit].isdisjoint(our_figures[unit]) for unit in shared):
                    return match
    return None


def _claims(window: str) -> list[tuple[set[str], dict[str, set[Fraction]]]]:
    """For each sentence with figures: its other words, and its figures by unit."""
    claims = []
    for sentence in sentences.split(window):
        figures: dict[str, set[Fraction]] = {}
        for figure in numbers.find(sentence.text):
            sign = sentence.text[max(figure.start - 1, 0) : figure.start]
            unit = UNIT.match(sentence.text, figure.end)
            if name := (sign if sign and sign in "$€£₱₹¥" else unit and unit[1].lower()):
                figures.setdefault(name, set()).add(figure.value)
        subject = {stem for stem in words.content(sentence.text) if stem.isalpha() and stem not in numbers.WORDS}
        if figures and subject - GENERAL:
            claims.append((subject - GENERAL, figures))
    return claims

"""A question made ready for search: abbreviations spelled out, typos mended, the handbook's own terms added.

All of it is learned from the passages that the asker may read, so that no restricted text can colour a result.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from hrassist.text import words
from policies.search import abbreviations, thesaurus
from policies.search.dictionary import english
from policies.search.index import Index
from policies.search.thesaurus import Concept, Stems

KEYWORD_TERMS = 3
ROWS_CHECKED = 12
MAX_RESPELLED = 20


@dataclass(frozen=True)
class Query:
    text: str
    # With the handbook's name for each everyday phrase, for the encoders; and with several, for keyword search.
    expanded: str
    keywords: str
    # How rare each concept is among the passages.
    weights: dict[Concept, float]
    # Concepts that no passage has in any form.
    absent: frozenset[Concept]

    def coverage(self, text: str) -> float:
        """The weighted share of the question's concepts that the text has."""
        stemmed = thesaurus.stemmed(text)
        found = sum(weight for concept, weight in self.weights.items() if concept.is_in(stemmed))
        return found / (sum(self.weights.values()) or 1)


def prepare(text: str, index: Index, allowed: NDArray[np.bool_]) -> Query:
    text = _respelled(abbreviations.expand(text, index.glossaries_of(allowed), keep_defined=True), index, allowed)
    said = thesaurus.stemmed(text)
    first_terms, more_terms, weights, absent = [], [], {}, set()
    for concept in thesaurus.concepts(text):
        counts = {form: _count(form, index, allowed) for form in concept.forms}
        weights[concept] = math.log(1 + allowed.sum() / (1 + max(counts.values())))
        if not any(counts.values()):
            absent.add(concept)
        terms = [term for term in (*concept.terms, *concept.phrases) if counts[thesaurus.stems(term)]]
        if concept.is_topic and concept in absent:  # The documents may have yet another name, which encoders can see.
            terms = list(concept.terms[:1])
        if not any(thesaurus.stemmed(term) in said for term in terms):
            more_terms += terms[:KEYWORD_TERMS]
            first_terms += terms[:1]
    expanded = f"{text} ({', '.join(dict.fromkeys(first_terms))})" if first_terms else text
    keywords = [key for key in words.keys(" ".join([text, *more_terms])) if key not in words.FUNCTION_WORDS]
    return Query(text, expanded, " ".join(keywords) or text, weights, frozenset(absent))


def _count(phrase: Stems, index: Index, allowed: NDArray[np.bool_]) -> int:
    """About how many passages have the phrase; exactly zero only if none of the likeliest does."""
    rows = index.keywords.rows_with(phrase, allowed)
    if len(phrase) == 1 or not len(rows):
        return len(rows)
    checked, wanted = rows[:ROWS_CHECKED], f" {' '.join(phrase)} "
    return math.ceil(
        len(rows) * sum(wanted in thesaurus.stemmed(index.entries[row].full_text) for row in checked) / len(checked)
    )


def _respelled(text: str, index: Index, allowed: NDArray[np.bool_]) -> str:
    def is_known(key: str) -> bool:
        return key in thesaurus.vocabulary() or bool(len(index.keywords.rows_with((words.stem(key),), allowed)))

    suspects = [word for word in words.split(text) if len(word.text) > 4 and word.text.isalpha()]
    suspects = [word for word in suspects if word.key not in words.FUNCTION_WORDS and word.key not in english()]
    for word in reversed([word for word in suspects if not is_known(word.key)][:MAX_RESPELLED]):
        slips = 1 if len(word.key) < 8 else 2
        near = process.extract(word.key, index.spellings, scorer=OSA.distance, score_cutoff=slips, limit=None)
        if spelling := next((item for item, _, _ in near if item[0] == word.key[0] and is_known(item)), None):
            text = text[: word.start] + spelling + text[word.end :]
    return text

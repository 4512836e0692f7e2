"""Matches words such as "the Leeds office" or "welders" to values in the employee records."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from agents.core.understanding import Span
from agents.tools.base import Request
from hrassist.employees.fields import Field, Kind, fields
from hrassist.employees.linking.lexicon import lexicon, phrase, runs
from hrassist.employees.models import Employee
from hrassist.employees.query import Condition
from hrassist.employees.selection import expression
from hrassist.ml import encoders
from hrassist.ml.encoders import optional
from hrassist.text import words

MOST_VALUES = 200
# The odds of a value that was found by part of the words, and of one found by meaning alone.
BY_PART, BY_MEANING = 0.85, 0.55
MIN_SIMILARITY, CLOSE = 0.55, 0.8
# How a column says that something holds.
TICKED = frozenset(("yes", "y", "true", "x", "ja", "j", "si", "oui", "sim"))


def condition(request: Request, span: Span) -> tuple[Condition, float] | None:
    """What an `is` or `not` span picks people by, and the odds of that."""
    known, said = fields(), phrase(span.words)
    odds = request.understood.columns
    columns = [item for item in known.values() if item.is_company_column and item.kind == Kind.TEXT]
    columns.sort(key=lambda item: -odds.get(item.key, 0))
    hinted = [known[span.field]] if span.field in lexicon().values else []
    standard = [*hinted, *(known[key] for key in lexicon().values if key != span.field)]
    order = [*columns, *standard] if span.field == "column" else [*standard, *columns]
    stored = {item.key: _stored(request, item) for item in order}

    def found(item: Field, values: list[str], fit: float) -> tuple[Condition, float]:
        return Condition(field=item.key, op="is_not" if span.role == "not" else "is", values=values[:MOST_VALUES]), fit

    for run in runs(said):
        if set(run) <= words.FUNCTION_WORDS and run != said and len(run[0]) > 1:
            continue
        for item in order:
            # A bare "B" or "3" is a value only of the field that the reader expects.
            is_expected = item in hinted or item.key in odds
            if (is_expected or len("".join(run)) > 1) and (values := _spelled(run, item, stored[item.key])):
                rest = set(said) - set(run) - words.FUNCTION_WORDS - set(phrase(f"{item.label} {item.header}"))
                # "Senior welders" are not all the welders, but "the Leeds office" is Leeds.
                is_stray = item.key == "position" and (rest or not (is_expected or phrase(values[0]) == run))
                return found(item, values, BY_MEANING if is_stray else BY_PART if rest else 1)
    for key, likelihood in odds.items():
        if known[key].kind == Kind.NUMBER and likelihood > 0.5 and span.words.isdecimal():
            return found(known[key], [span.words[:10]], likelihood)
    for item in columns:
        if set(words.content(item.header)) & set(words.content(span.words)) or odds.get(item.key, 0) > 0.5:
            if ticked := [value for value in stored[item.key] if words.fold(value) in TICKED]:
                return found(item, ticked, BY_PART)
            if not request.viewer.is_reviewer:  # It will be refused, whatever the value.
                return found(item, [span.words[:100]], BY_PART)
    for item in hinted or [item for item in columns if item.key in odds][:1]:
        if meant := _meant(span.words, stored[item.key]):
            return found(item, [meant[0]], BY_PART if meant[1] >= CLOSE else BY_MEANING)
    return None


def role_of(term: str, *, with_status: bool = True) -> str:
    """The role "is" for a status, a location, or a unit or title written like a name: "people" may be just a word."""
    name = phrase(term)
    meaning = lexicon().meanings.get(name)
    if meaning is None or meaning.kind != "value" or meaning.name == "grade":
        return ""
    is_like_name = meaning.name == "location" or len(name) > 1 or term[0].isupper()
    is_value = with_status if meaning.name == "status" else is_like_name and name in map(phrase, meaning.values)
    return "is" if is_value else ""


def _stored(request: Request, item: Field) -> list[str]:
    """The values in a company's own column are data, so only those that the asker may see count."""
    if not item.is_company_column:
        return lexicon().values[item.key]
    people = Employee.objects.visible_to(request.viewer, item.level).annotate(value=expression(item))
    is_wanted = item.key in request.understood.columns or any(s.field == "column" for s in request.understood.spans)
    return list(filter(None, people.values_list("value", flat=True).distinct()[:MOST_VALUES])) if is_wanted else []


def _spelled(run: tuple[str, ...], item: Field, stored: list[str]) -> list[str]:
    """The values that these words are, stand for, or miss by a slip."""
    meaning = lexicon().meanings.get(run)
    if meaning and meaning.kind == "value" and meaning.name == item.key:
        return list(meaning.values)
    if exact := [value for value in stored if phrase(value) == run]:
        return exact
    text = " ".join(run)
    if (meaning and meaning.kind == "value") or len(text) < 5 or not text.replace(" ", "").isalpha():
        return []
    spellings = [" ".join(phrase(value)) for value in stored]
    near = process.extractOne(text, spellings, scorer=OSA.distance, score_cutoff=1 if len(text) < 9 else 2)
    return [stored[near[2]]] if near and near[0][0] == text[0] else []


def _meant(text: str, stored: list[str]) -> tuple[str, float] | None:
    if not 0 < len(stored) <= MOST_VALUES or (embedder := optional.embedder()) is None:
        return None
    similarities = _vectors(embedder, tuple(stored)) @ embedder.queries([text])[0]
    return (
        (stored[int(similarities.argmax())], float(similarities.max()))
        if similarities.max() >= MIN_SIMILARITY
        else None
    )


@lru_cache(maxsize=8)
def _vectors(embedder: encoders.Embedder, names: tuple[str, ...]) -> NDArray[np.float32]:
    return embedder.passages(names)

"""Which sentences are worth a model's time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hrassist.text import numbers, sentences
from policies.models import Chunk, Rule, Version

MAX_CLAUSE_CHARACTERS = 800
ARITHMETIC = re.compile(
    r"[%×÷=]|\b(?:per|percent|times|twice|double|half|multipl\w+|divid\w+|calculat\w+|comput\w+|pro[- ]?rat\w+"
    r"|for (?:each|every)|equal(?:s| to)|an? (?:hour|day|night|week|month|mile|kilomet\w+))\b",
    re.IGNORECASE,
)
FACTOR_WORDS = re.compile(rf"\b(?:{'|'.join(numbers.MULTIPLES)})\b", re.IGNORECASE)


@dataclass(frozen=True)
class Clause:
    chunk: Chunk
    sentence: sentences.Sentence

    @property
    def text(self) -> str:
        return self.sentence.text

    @property
    def key(self) -> str:
        return f"{self.chunk.position}:{self.sentence.start}"


def without_rule(version: Version) -> Iterator[Clause]:
    """Sentences that look like formulas and that no formula uses, not even a rejected one."""
    for chunk in version.chunks.order_by("position").prefetch_related("rules"):
        used = [text for rule in chunk.rules.all() if rule.kind == Rule.Kind.FORMULA for text in _texts(rule)]
        for sentence in sentences.split(chunk.text):
            if _looks_like_formula(sentence.text) and not any(sentence.text in text for text in used):
                yield Clause(chunk, sentence)


def _texts(rule: Rule) -> Iterator[str]:
    yield rule.clause
    for variable in rule.variables.values():
        yield variable.get("quote", "")
        yield from (line for _header, _value, line in variable.get("rows", []))


def _looks_like_formula(text: str) -> bool:
    if len(text) > MAX_CLAUSE_CHARACTERS or not ARITHMETIC.search(text):
        return False
    return bool(numbers.find(text) or FACTOR_WORDS.search(text))

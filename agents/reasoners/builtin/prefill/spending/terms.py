"""Finds the terms of a request that speak of spending. The remaining words may say whose spending it is."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from importlib import resources
from typing import Any

from django.utils import timezone
from rapidfuzz import process
from rapidfuzz.distance import OSA

from agents.reasoners.builtin.prefill.spending import times
from agents.tools import phrases
from hrassist.employees.linking import Mention
from hrassist.expenses.names import LONGEST_NAME_WORDS, Key, Names, key_of, kind_of
from hrassist.files.tables.currencies import is_currency
from hrassist.text import numbers, words

DETERMINERS = ("the", "a", "an", "my", "our", "any", "all")
BEFORE_MERCHANT = ("at", "with", "from", "to", "bei", "chez")
BEFORE_CATEGORY = ("on", "for", "en", "fur", "em")
BEFORE_QUALIFIER = ("on", "at", "for", "in", "with", "from", *DETERMINERS)
BEFORE_VERB = ("i", "we", "he", "she", "they", "who", "ive", "weve", "have", "has", "had", "did", "been")
IDLE = ("chatter", "verbs")
# "n't" is left alone, since it changes the question.
CONTRACTION = re.compile(r"(?<=\w)['’](?:d|ve|ll|re|m|s)\b", re.IGNORECASE)
BREAK_DOWN = re.compile(r"\b(break|breaking|broke|split)\b[^.?!;]{1,80}?\b(down|up(?! to)|out)\b", re.IGNORECASE)
GROUP_NOUNS = ("team", "department", "dept", "office", "unit", "division", "staff", "people", "folks")
OFTEN_MISSPELT: tuple[str, ...] = (
    "spend",
    "spent",
    "spending",
    "expense",
    "expensed",
    "claimed",
    "total",
    "average",
    "category",
)
OFTEN_MISSPELT += ("merchant", "biggest", "largest", "highest", "compare", "breakdown", "transaction", "monthly")


@dataclass(frozen=True)
class Term:
    """`kind` is "period", "at" (a merchant), "on" (a category), "number", "currency" or a vocabulary concept."""

    kind: str
    text: str
    start: int
    end: int
    value: Any = None


@cache
def _vocabulary() -> dict[str, list[str]]:
    return tomllib.loads(resources.files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


@cache
def _concepts() -> dict[Key, str]:
    found = {key_of(name): kind for kind, names in _vocabulary().items() if kind not in IDLE for name in names}
    del found["department",]  # Only the plural asks for a breakdown.
    return found


@cache
def _chatter() -> frozenset[str]:
    return frozenset(word for name in _vocabulary()["chatter"] for word in key_of(name))


@cache
def _verbs() -> frozenset[str]:
    forms = set()
    for verb in _vocabulary()["verbs"]:
        stems = (verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
        forms |= {verb, verb + "s", *(stem + ending for stem in stems for ending in ("ed", "es", "ing"))}
    return frozenset(forms)


def is_chatter(text: str) -> bool:
    keys = words.keys(CONTRACTION.sub("", text))
    return all(key in words.FUNCTION_WORDS or set(key_of(key)) <= _chatter() for key in keys)


class Scanner:
    def __init__(self, text: str, names: Names) -> None:
        self.text, self.names = text, names
        self.tokens = words.split(text)
        self.mentions = phrases.mentions(text)
        self._figures = {figure.start: figure for figure in numbers.find(text)}

    def terms(self) -> list[Term]:
        people = [(mention.start, mention.end) for mention in self.mentions if mention.kind == "person"]
        found = [
            Term("period", period.label, period.start, period.end, period)
            for period in times.find(self.text, timezone.localdate(), people)
        ]
        found += [
            Term("breakdown", match[part], *match.span(part))
            for match in BREAK_DOWN.finditer(self.text)
            for part in (1, 2)
            if not any(term.start <= match.start(part) < term.end for term in found)
        ]
        dated = {at for at, token in enumerate(self.tokens) if any(m.start <= token.start < m.end for m in found)}
        at = 0
        while at < len(self.tokens):
            room = next((n for n in range(LONGEST_NAME_WORDS) if not self._goes_on(at, n, dated)), LONGEST_NAME_WORDS)
            length, kind, value = max(self._readings(at, room), key=lambda reading: reading[0], default=(1, "", None))
            if kind:
                start, end = self.tokens[at].start, self.tokens[at + length - 1].end
                found.append(Term(kind, self.text[start:end], start, end, value))
            at += length
        return sorted(found, key=lambda term: term.start)

    def cue(self, position: int) -> str:
        """The word before this position, passing over "the" and the like."""
        earlier = (token.key for token in reversed(self.tokens) if token.end <= position)
        return next((key for key in earlier if key not in DETERMINERS), "")

    def are_verbs(self, text: str) -> bool:
        """Whether these are everyday verbs, none standing as a qualifier: "I raised" but not "raised claims"."""
        keys = {key for key in words.keys(text) if not is_chatter(key)}
        if not keys <= _verbs():
            return False
        padded = ["", *(token.key for token in self.tokens), ""]
        for before, key, after in zip(padded, padded[1:], padded[2:], strict=False):
            is_before_noun = _concepts().get(key_of(after)) == "spend" or bool(kind_of(key_of(after)))
            if key in keys and (before in BEFORE_QUALIFIER or (is_before_noun and before not in BEFORE_VERB)):
                return False
        return True

    def _goes_on(self, at: int, offset: int, dated: set[int]) -> bool:
        index = at + offset
        if index >= len(self.tokens) or index in dated:
            return False
        return not offset or not re.search(r"[,;?!]", self.text[self.tokens[index - 1].end : self.tokens[index].start])

    def _readings(self, at: int, room: int) -> Iterator[tuple[int, str, Any]]:
        """Each term that could start at this word. Of two of one length, the earlier is the better."""
        first = self.tokens[at]
        for length in range(room, 0, -1):
            last = self.tokens[at + length - 1]
            if last.key in ("and", "the") or first.key in ("and", "the"):
                continue
            following = self.tokens[at + length].key if at + length < len(self.tokens) else ""
            if kind := self._kind(first.start, last.end, following):
                yield length, kind, None
        if room and (figure := self._figures.get(first.start)) and figure.value < 10**12:
            length = sum(token.start < figure.end for token in self.tokens[at:])
            yield length, "number", Decimal(numbers.plain(figure.value, 3, grouped=False))
        code = first.text.upper()
        if room and len(code) == 3 and (code in self.names.currencies or (first.text == code and is_currency(code))):
            yield 1, "currency", code

    def _kind(self, start: int, end: int, following: str) -> str | None:
        text, names, cue = self.text[start:end], self.names, self.cue(start)
        key = key_of(text)
        overlapping = [mention for mention in self.mentions if mention.start < end and start < mention.end]
        concept = "unit" if text.lower() == "departments" else _concepts().get(key)
        is_function = all(word in words.FUNCTION_WORDS for word in words.keys(text))
        is_plain = (
            bool(concept) or is_chatter(text) or all(mention.kind in ("word", "number") for mention in overlapping)
        )
        rival = next((mention for mention in overlapping if mention.kind in ("person", "value")), None)
        if rival and not self._beats(rival, start, end, cue, following, bool(concept)):
            return None
        if not concept and cue in BEFORE_VERB and text in _verbs():
            return None
        is_everyday_merchant = is_plain and len(key) == 1 and not _is_named(text, cue, bool(concept))
        if names.merchants.whole(key) and not is_function and not is_everyday_merchant:
            return "on" if names.categories.whole(key) and cue != "at" else "at"
        if names.categories.whole(key) and not is_function and (not concept or cue in BEFORE_CATEGORY):
            return "on"
        if concept:
            return concept
        if is_function:
            return None
        if cue == "at" and not is_plain and names.merchants.containing(key) and not text.lower().endswith("s"):
            return "at"
        if (
            kind_of(key)
            and not (is_chatter(text) and text.lower() == "book")
            and (text.lower(), cue) != ("course", "of")
        ):
            return "on"
        edges = words.keys(text)[0], words.keys(text)[-1]
        if is_plain or any(is_chatter(edge) or key_of(edge) in _concepts() for edge in edges):
            return None
        if names.categories.containing(key) and cue in BEFORE_CATEGORY:
            return "on"
        longer = names.merchants.containing(key)
        if longer and (cue in BEFORE_MERCHANT or any(key_of(name)[0] == key[0] for name in longer)):
            return "at"
        if len(key) == 1 and process.extractOne(key[0], OFTEN_MISSPELT, scorer=OSA.distance, score_cutoff=1):
            near = min(OFTEN_MISSPELT, key=lambda word: OSA.distance(word, key[0]))
            return _concepts()[key_of(near)]
        if not rival and any(mention.kind == "unknown" for mention in overlapping):
            return "on" if names.categories.misspelt(key) else "at" if names.merchants.misspelt(key) else None
        return None

    def _beats(self, rival: Mention, start: int, end: int, cue: str, following: str, is_concept: bool) -> bool:
        """ "Marketing" may be a unit or a category, and "Wendy's" a colleague's or a restaurant."""
        if rival.start < start or rival.end > end:
            return False
        if end - start > rival.end - rival.start:
            return True
        if rival.kind == "person":
            # The directory forgives a slip, which makes a name of many a merchant.
            is_exact = key_of(rival.name) == key_of(rival.text)
            return not is_exact or (cue in ("at", "on") and not is_concept)
        if following in GROUP_NOUNS:
            return False
        return rival.name not in ("unit", "location") or cue == "on" or (cue == "at" and rival.name == "unit")


def _is_named(text: str, cue: str, is_concept: bool) -> bool:
    """Whether an everyday word, such as "Total" or "Grab", stands where a merchant would."""
    if is_concept:
        return cue == "at"
    return cue in ("at", "on", "with", "vs", "or", "and", "than", "about") or (bool(cue) and text[0].isupper())

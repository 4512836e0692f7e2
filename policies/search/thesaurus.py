"""Everyday words and the names that handbooks use for the same things."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib import resources

from hrassist.text import words

Stems = tuple[str, ...]
LONGEST_CUE = 4


@dataclass(frozen=True)
class Concept:
    """A word or phrase of a question. A plain word has no terms."""

    said: Stems
    terms: tuple[str, ...] = ()
    # A subject that a handbook either covers or does not, as opposed to a way of putting something.
    is_topic: bool = False
    # A topic's longer cues, since a plain-spoken handbook uses those too.
    phrases: tuple[str, ...] = ()

    @cached_property
    def forms(self) -> list[Stems]:
        return [self.said, *map(stems, (*self.terms, *self.phrases))]

    def is_in(self, stemmed: str) -> bool:
        """Whether it stands, in any of its forms, in a text that went through `stemmed`."""
        return any(f" {' '.join(form)} " in stemmed for form in self.forms)


def stems(text: str) -> Stems:
    return tuple(map(words.stem, words.keys(text)))


@lru_cache(maxsize=4096)
def stemmed(text: str) -> str:
    return f" {' '.join(stems(text))} "


def concepts(text: str) -> list[Concept]:
    """What a text is about: the thesaurus's phrases, longest first, and every other word that carries meaning."""
    keys, whole, cues = words.keys(text), stems(text), _cues()
    found, at = [], 0
    while at < len(whole):
        phrases = (whole[at : at + length] for length in range(LONGEST_CUE, 0, -1))
        concept = next((cues[phrase] for phrase in phrases if phrase in cues), Concept(whole[at : at + 1]))
        if concept.terms or (keys[at] not in words.FUNCTION_WORDS and not keys[at][0].isdigit()):
            found.append(concept)
        at += len(concept.said)
    return list(dict.fromkeys(found))


@cache
def vocabulary() -> frozenset[str]:
    entries = (entry for section in _sections().values() for entry in section.values())
    return frozenset(key for entry in entries for name in entry["terms"] + entry["cues"] for key in words.keys(name))


@cache
def _sections() -> dict[str, dict[str, dict[str, list[str]]]]:
    return tomllib.loads(resources.files(__package__).joinpath("thesaurus.toml").read_text("utf-8"))


@cache
def _cues() -> dict[Stems, Concept]:
    terms: dict[Stems, list[str]] = defaultdict(list)
    phrases: dict[Stems, list[str]] = {}
    for section, entries in _sections().items():
        for entry in entries.values():
            longer = [cue for cue in entry["cues"] if len(words.content(cue)) > 1]
            for name in entry["terms"] + entry["cues"]:
                if not set(words.keys(name)) <= words.FUNCTION_WORDS:
                    terms[stems(name)] += entry["terms"]
                    if section == "topics":
                        phrases.setdefault(stems(name), []).extend(longer)
    return {
        said: Concept(said, tuple(dict.fromkeys(names)), said in phrases, tuple(phrases.get(said, ())))
        for said, names in terms.items()
    }

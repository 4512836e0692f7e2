"""Turns Filipino and Taglish into rough English, word by word. No encoder that we use was trained on Filipino."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import resources

from hrassist.text import languages, words

LONGEST_PHRASE = 4

_TOKEN = re.compile(r"\w+(?:['’.,]\w+)*|[?.,!%]")
_PREFIX = re.compile(
    r"^(?:(?:[mnp]akaka|[mnp]akapag|[mnp]agpa|[mnp]agka|ipag|ipa|[mnp]aka|[mnp]ag|[mnp]ang|[mnp]a|ka|ni|i))(?=\w{3})"
)
_OWNERS = {"ko": "my", "kong": "my", "namin": "our", "naming": "our", "natin": "our", "nating": "our", "niya": "their"}
_ARTICLES = ("ang", "ng", "sa", "yung", "na")
_VERB = re.compile(r"na|ma[kg]|ma(\w\w)\1|(\w[aeiou])\2|\w(?:in|um)[aeiou]|i\w+")


def to_english(text: str) -> str:
    """Words that the glossary lacks stay as they are, since in Taglish most of them are English."""
    tokens = _TOKEN.findall(text)
    keys = [words.fold(token) for token in tokens]
    english: list[str] = []
    at, noun_start = 0, None
    while at < len(tokens):
        size, meaning = _phrase(keys[at : at + LONGEST_PHRASE]) or (1, _word(tokens[at], keys[at]))
        key, at = keys[at], at + size
        if size == 1 and key in _OWNERS and english:
            # The owner follows its noun ("sahod ko"), and the same word follows a verb as its subject.
            if noun_start is None and _VERB.match(keys[at - 2]):
                english.insert(-1, meaning)
            else:
                start = len(english) - 1 if noun_start is None else noun_start
                english.insert(start, _OWNERS[key])
            noun_start = None
            continue
        if meaning:
            english.append(meaning)
        if keys[at - 1] in _ARTICLES:
            noun_start = len(english)
        elif not key or (noun_start is not None and len(english) - noun_start > 3):
            noun_start = None
    return re.sub(r" (?=[?.,!%])|\bthe (?=(?:my|our|their)\b)", "", " ".join(english))


def _phrase(keys: list[str]) -> tuple[int, str] | None:
    for size in range(len(keys), 1, -1):
        if (phrase := " ".join(keys[:size])) in _glossary():
            return size, _glossary()[phrase]
    return None


def _word(token: str, key: str) -> str:
    if key in _glossary() and not (token.isupper() and len(token) > 1):
        return _glossary()[key]
    if key in languages.english_words() or not token.islower() or len(key) > 30:
        return token
    roots = list(_roots(key))
    known = (_glossary()[root] for root in roots if len(root) > 2 and root in _glossary())
    borrowed = (root for root in roots if len(root) > 3 and root in languages.english_words())
    return next(known, None) or next(borrowed, token)


def _roots(key: str) -> Iterator[str]:
    """The word without its linker, prefix, infix, doubled syllable and suffix, in turn."""
    for base in dict.fromkeys([key, key.removesuffix("ng"), key.removesuffix("g")]):
        for bare in dict.fromkeys([base, _PREFIX.sub("", base)]):
            plain = re.sub(r"^([^aeiou]?)(?:um|in)(?=[aeiou])", r"\1", bare)
            for stem in dict.fromkeys([bare, plain, re.sub(r"^([^aeiou]?[aeiou])\1", r"\1", plain)]):
                cut = re.sub(r"h?[ai]n$", "", stem)
                yield from (stem, cut, re.sub(r"u(?=[^aeiou]?$)", "o", cut), re.sub(r"r$", "d", cut), f"{cut}i")


@cache
def _glossary() -> dict[str, str]:
    lines = resources.files(__package__).joinpath("filipino.txt").read_text("utf-8").splitlines()
    entries = (line.partition("=") for line in lines if not line.startswith("#"))
    return {words.fold(form): meaning.strip() for forms, _, meaning in entries for form in forms.split(",") if form}

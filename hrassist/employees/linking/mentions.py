"""Cuts a question into mentions, longest match first, forgiving slips of spelling."""

import re
from collections.abc import Container
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import OSA

from hrassist.employees.directory import LONGEST_NAME_WORDS, Directory, directory
from hrassist.employees.linking.lexicon import LONGEST_PHRASE, Lexicon, Meaning, lexicon, singular
from hrassist.text import numbers, words

FILLER = Meaning("word", "filler")


@dataclass(frozen=True)
class Mention:
    text: str
    start: int
    end: int
    meaning: Meaning

    @property
    def kind(self) -> str:
        return self.meaning.kind

    @property
    def name(self) -> str:
        return self.meaning.name

    def means(self, *concepts: str) -> bool:
        return self.kind == "word" and self.name in concepts


def link(text: str, ordinary: Container[str] = ()) -> list[Mention]:
    """Every word of the text, in mentions. A word in `ordinary` is no typo, and a name only if written like one."""
    known, people = lexicon(), directory()
    tokens = words.split(text)
    keys = [_respell(token.key, known, people, ordinary) for token in tokens]
    figures = {figure.start: figure for figure in numbers.find(text)}
    mentions: list[Mention] = []
    at = 0
    while at < len(tokens):
        # No phrase runs across a comma: "in marketing, manager included" has no Marketing Manager in it.
        ahead = range(at + 1, min(at + LONGEST_PHRASE, len(tokens)))
        stop = next(
            (n for n in ahead if re.search("[,;?!]", text[tokens[n - 1].end : tokens[n].start])), at + LONGEST_PHRASE
        )
        options = [
            _phrase(keys[at:stop], known),
            _person(text, tokens, at, people, known, ordinary),
            _number(tokens, at, figures),
            (1, FILLER if tokens[at].key in words.FUNCTION_WORDS else Meaning("unknown")),
        ]
        # A person takes precedence over a phrase of the same length: only words written like names get that far.
        length, meaning = max(filter(None, options), key=lambda option: (option[0], option[1].kind == "person"))
        start, end = tokens[at].start, tokens[at + length - 1].end
        if meaning.kind == "person" and mentions and _runs_into(mentions[-1], text, start):
            # One person's first name and another's surname are nobody's name.
            first = mentions.pop()
            start, meaning = first.start, Meaning("person", f"{first.name} {meaning.name}")
        mentions.append(Mention(text[start:end], start, end, meaning))
        at += length
    return mentions


def _runs_into(mention: Mention, text: str, start: int) -> bool:
    is_one_word = mention.kind == "person" and mention.text.isalpha() and not mention.text.endswith("s")
    return is_one_word and text[mention.end : start] == " "


def _respell(key: str, known: Lexicon, people: Directory, ordinary: Container[str]) -> str:
    word = singular(key)
    if (word,) in known.meanings or len(word) < 4 or people.has_word(key) or not word.isalpha():
        return word
    for own in known.column_words:  # "Park" for Parking, "tshirt" for Shirt.
        if len(own) > 3 and (words.stem(own) == words.stem(word) or own == word[1:]):
            return own
        if len(own) > 2 and len(word) > len(own) + 2 and word.startswith(own) and own not in ordinary:
            return own  # "Ordinary" for Ord.
    if len(word) < 5 or key in ordinary:
        return word
    near = process.extractOne(word, known.spellings, scorer=OSA.distance, score_cutoff=1 if len(word) < 9 else 2)
    return near[0] if near and near[0][0] == word[0] else word


def _phrase(keys: list[str], known: Lexicon) -> tuple[int, Meaning] | None:
    for length in range(len(keys), 0, -1):
        if meaning := known.meanings.get(tuple(keys[:length])):
            return length, meaning
    return None


def _person(
    text: str, tokens: list[words.Word], at: int, people: Directory, known: Lexicon, ordinary: Container[str]
) -> tuple[int, Meaning] | None:
    def is_common(token: words.Word) -> bool:
        return token.key in words.FUNCTION_WORDS or token.key in ordinary or (singular(token.key),) in known.meanings

    first = tokens[at]
    for employee_id in (first.text, first.text.upper()):
        # A short number is far more often a quantity than somebody's id.
        if employee_id in people.by_id and len(employee_id) > (4 if employee_id.isdigit() else 1):
            return 1, Meaning("person", employee_id)
    name: list[str] = []
    for token in tokens[at : at + LONGEST_NAME_WORDS]:
        spelling = token.key if is_common(token) else people.respell(token.key)
        if not spelling or not people.named([*name, spelling]):
            break
        name.append(spelling)
        if token.is_possessive:
            break
    if not name:
        return None
    if len(name) == 1 and is_common(first):
        is_capitalised = (
            first.text[0].isupper() and not first.text.isupper() and text[: first.start].strip()[-1:].isalnum()
        )
        if not (is_capitalised or first.is_possessive) or (singular(first.key),) in known.meanings:
            return None
    return len(name), Meaning("person", " ".join(name))


def _number(tokens: list[words.Word], at: int, figures: dict[int, numbers.Figure]) -> tuple[int, Meaning] | None:
    if (figure := figures.get(tokens[at].start)) is None:
        return None
    length = sum(token.start < figure.end for token in tokens[at:])
    return length, Meaning("number", numbers.plain(figure.value, 6, grouped=False))

"""Finds the colleagues, fields and values that a text names."""

from dataclasses import dataclass

from hrassist.employees.directory import directory
from hrassist.employees.linking.lexicon import LONGEST_PHRASE, Meaning, lexicon, singular
from hrassist.text import words


@dataclass(frozen=True)
class Mention:
    text: str
    start: int
    end: int
    meaning: Meaning


def mentions(text: str) -> list[Mention]:
    """In order, longest match first. Any word of a colleague's name counts, so that none is overlooked."""
    known, people, tokens = lexicon().meanings, directory(), words.split(text)
    names = {name.start: name for name in people.names_in(text)}
    found: list[Mention] = []
    for at, token in enumerate(tokens):
        if found and token.start < found[-1].end:
            continue
        keys = tuple(singular(word.key) for word in tokens[at : at + LONGEST_PHRASE])
        length = next((length for length in range(len(keys), 0, -1) if keys[:length] in known), 0)
        end, name = tokens[at + length - 1].end if length else 0, names.get(token.start)
        if name and (name.end > end or " " in name.text):
            reference = name.key.upper() if name.key.upper() in people.by_id else name.key
            found.append(Mention(name.text, name.start, name.end, Meaning("person", reference)))
        elif length:
            found.append(Mention(text[token.start : end], token.start, end, known[keys[:length]]))
        elif token.key not in words.FUNCTION_WORDS and token.key.isalpha() and people.has_word(token.key):
            found.append(Mention(token.text, token.start, token.end, Meaning("person", token.key)))
    return found

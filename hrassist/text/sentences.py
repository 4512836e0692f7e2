"""Cuts text into sentences: `split` for documents, and `split_message` for what people type in chat."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_BOUNDARY = re.compile(r"(?<=[.!?])[\"”’)]?\s+(?=[\"“(¿¡]?[^\W_a-z])")
_IDEOGRAPHIC_STOP = re.compile(r"(?<=[。！？])")
# In chat, a sentence may start without a capital, or without a space after a question mark.
_MESSAGE_BOUNDARY = re.compile(rf"(?<=[.!?;…])\s+|(?<=[!?])(?=[^\W\d_])|{_IDEOGRAPHIC_STOP.pattern}|\n")
_NEVER_LAST = r"\b(?:e\.g|i\.e|vs|mrs?|ms|dr|approx)"
_ABBREVIATION = re.compile(rf"(?:{_NEVER_LAST}|\b(?:etc|no|st|inc|ltd|[a-z]\.[a-z])|^\W*\w)\.$", re.I)
# "I said no. he went on" is two sentences, so fewer words count as abbreviations.
_MESSAGE_ABBREVIATION = re.compile(rf"{_NEVER_LAST}\.$", re.I)


@dataclass(frozen=True)
class Sentence:
    text: str
    start: int
    end: int
    line: int


def split(passage: str) -> list[Sentence]:
    """The pieces that can be quoted: sentences, list items and table rows.

    Stored search vectors are numbered by these pieces, so a change here needs the library indexed again.
    """
    sentences = []
    for number, line in enumerate(re.finditer(r"[^\n]+", passage)):
        start = line.end() - len(line[0].lstrip().removeprefix("- "))
        if not is_table_row(line[0]):
            for end, following in _cuts(passage, start, line.end(), _BOUNDARY, _ABBREVIATION):
                sentences.append(Sentence(passage[start:end], start, end, number))
                start = following
        if passage[start : line.end()].strip():
            sentences.append(Sentence(passage[start : line.end()], start, line.end(), number))
    return sentences


def ends(paragraph: str) -> list[int]:
    """Where a document's paragraph may be cut, in order. This includes Chinese and Japanese full stops."""
    spaced = [end for end, _ in _cuts(paragraph, 0, len(paragraph), _BOUNDARY, _ABBREVIATION)]
    return sorted([*spaced, *(stop.start() for stop in _IDEOGRAPHIC_STOP.finditer(paragraph))])


def split_message(message: str) -> list[str]:
    """A semicolon or a line break also ends a sentence."""
    pieces, start = [], 0
    for end, following in _cuts(message, 0, len(message), _MESSAGE_BOUNDARY, _MESSAGE_ABBREVIATION):
        pieces.append(message[start:end])
        start = following
    return [piece.strip() for piece in (*pieces, message[start:]) if piece.strip()]


def _cuts(
    text: str, start: int, stop: int, boundary: re.Pattern[str], abbreviation: re.Pattern[str]
) -> Iterator[tuple[int, int]]:
    """The end of each sentence but the last, and the start of the next."""
    for cut in boundary.finditer(text, start, stop):
        if "\n" in cut[0] or not abbreviation.search(text[max(start, cut.start() - 12) : cut.start()]):
            yield cut.start() + len(cut[0].rstrip()), cut.end()
            start = cut.end()


def is_table_row(line: str) -> bool:
    return " | " in line

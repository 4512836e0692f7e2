"""Cuts a passage into the pieces that can be quoted: sentences, list items and table rows."""

import re
from dataclasses import dataclass

BOUNDARY = re.compile(r"(?<=[.!?])[\"”’)]?\s+(?=[\"“(¿¡]?[^\W_a-z])")
ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|etc|vs|mrs?|ms|dr|no|st|approx|inc|ltd|[a-z]\.[a-z])|^\W*\w)\.$", re.I)


@dataclass(frozen=True)
class Sentence:
    text: str
    start: int
    end: int
    line: int


def split(passage: str) -> list[Sentence]:
    sentences = []
    for number, line in enumerate(re.finditer(r"[^\n]+", passage)):
        start = line.end() - len(line[0].lstrip().removeprefix("- "))
        cuts = [] if is_table_row(line[0]) else list(BOUNDARY.finditer(passage, start, line.end()))
        for cut in cuts:
            if not ABBREVIATION.search(passage[max(start, cut.start() - 12) : cut.start()]):
                end = cut.start() + len(cut[0].rstrip())
                sentences.append(Sentence(passage[start:end], start, end, number))
                start = cut.end()
        if passage[start : line.end()].strip():
            sentences.append(Sentence(passage[start : line.end()], start, line.end(), number))
    return sentences


def is_table_row(line: str) -> bool:
    return " | " in line

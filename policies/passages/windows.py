"""Cuts a passage into windows of a few sentences. Encoders judge these far better than whole sections."""

from hrassist.text import sentences

MAX_CHARACTERS = 380
# A window at least this long ends with its paragraph.
ENOUGH_CHARACTERS = 171


def split(passage: str) -> list[tuple[int, int]]:
    """The start and end of each window. Stored vectors are numbered by this order."""
    groups: list[list[sentences.Sentence]] = []
    for sentence in sentences.split(passage):
        if groups and _fits(sentence, groups[-1]):
            groups[-1].append(sentence)
        else:
            groups.append([sentence])
    return [(group[0].start, group[-1].end) for group in groups]


def _fits(sentence: sentences.Sentence, group: list[sentences.Sentence]) -> bool:
    start = group[0].start
    is_complete = sentence.line != group[-1].line and group[-1].end - start > ENOUGH_CHARACTERS
    return sentence.end - start <= MAX_CHARACTERS and not is_complete

"""The particulars of a question, which a skill lets vary."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from django.utils import timezone

from hrassist.employees.fields import Kind, fields
from hrassist.employees.linking import mentions
from hrassist.text import numbers, periods, words

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Slot:
    # "person", "figure", "period" or "leave type".
    kind: str
    # A person's name, a number, a leave column's key, or a period's first and last day with a slash between.
    value: str
    text: str
    start: int = 0
    end: int = 0
    # Set for a placeholder in an example, which has no value.
    parameter: str = ""


def slots(text: str) -> list[Slot]:
    """In order, without overlaps."""
    said, known = mentions(text), fields()
    found = [
        Slot("person", item.meaning.name, item.text, item.start, item.end)
        for item in said
        if item.meaning.kind == "person"
    ]
    found += [
        Slot("period", f"{period.first}/{period.last}", period.label, period.start, period.end)
        for period in periods.find(text, timezone.localdate(), prefer="past")
    ]
    found += [
        Slot("figure", numbers.plain(item.value, 6, grouped=False), text[item.start : item.end], item.start, item.end)
        for item in numbers.find(text)
    ]
    found += [
        Slot("leave type", item.meaning.name, item.text, item.start, item.end)
        for item in said
        if item.meaning.kind == "field" and known[item.meaning.name].kind == Kind.LEAVE
    ]
    kept: list[Slot] = []
    for slot in found:
        if all(slot.end <= other.start or other.end <= slot.start for other in kept):
            bare = words.POSSESSIVE.sub("", slot.text)
            kept.append(Slot(slot.kind, slot.value, bare, slot.start, slot.start + len(bare)))
    return sorted(kept, key=lambda slot: slot.start)


def example_slots(example: str) -> list[Slot]:
    """Its placeholders, and the particulars that it fixes. A parameter is named for its kind: "figure 2"."""
    found = []
    for index, piece in enumerate(PLACEHOLDER.split(example)):
        found += [Slot(piece.rstrip(" 0123456789"), "", "", parameter=piece)] if index % 2 else slots(piece)
    return found


def with_words(pattern: str, values: Mapping[str, list[str]]) -> str:
    """With the asker's own words for each parameter."""
    return PLACEHOLDER.sub(lambda blank: values[blank[1]][1], pattern)


def values_in(text: str) -> set[str]:
    """The locations, units and other values of the records that the text names."""
    return {value for item in mentions(text) if item.meaning.kind == "value" for value in item.meaning.values}


def terms(text: str) -> set[object]:
    """Its words, in any form or order. Two names for one field or value are equal."""
    said = mentions(text)
    # What stands right before a figure can change it, as a minus does.
    leads = {("before", words.stem(word)) for item in numbers.find(text) for word in text[: item.start].split()[-1:]}
    for item in reversed(said):
        text = f"{text[: item.start]} {text[item.end :]}"
    return {*(item.meaning for item in said), *map(words.stem, words.keys(text)), *leads}

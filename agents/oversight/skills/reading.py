"""A question as a skill sees it: the particulars that may vary, and what every other word means."""

import re
from dataclasses import dataclass
from typing import Literal

from django.utils import timezone

from hrassist.employees.fields import Kind, fields
from hrassist.employees.linking import Meaning, mentions
from hrassist.text import numbers, periods, words

SlotKind = Literal["person", "figure", "period", "leave type"]

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
COURTESY = re.compile(
    r"\b(?:(?:can|could|would) you (?:please )?)?(?:tell|show) me\b|\b(?:can|could|would) you\b|\bthank you\b", re.I
)
# Signs that change what a figure is, among them a minus or a point right before it.
SIGN = re.compile(r"[^\w\s.,;:?!'’\"“”()-]|(?<!\S)[-.]$")
# Leaving out any other word could answer another question.
IDLE = frozenset(
    words.keys("a an the is are am be do does would will if for of please pls hi hello hey thanks so just exactly how")
)
ALIKE = {"much": "what", "whats": "what", "could": "can", "receive": "get", "has": "have", "hrs": "hour"}
ALIKE |= dict.fromkeys(("i", "my", "mine"), "me") | {"boss": "manager", "supervisor": "manager"}


@dataclass(frozen=True)
class Slot:
    kind: SlotKind
    # A person's name, a number, a leave column's key, or a period's first and last day with a slash between.
    value: str
    text: str
    start: int = 0
    end: int = 0
    # Set for a placeholder in an example, which has no value.
    parameter: str = ""


def kind_of(parameter: str) -> str:
    """Parameters are named for their kind: "figure", then "figure 2"."""
    return parameter.rstrip(" 0123456789")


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


def terms(text: str) -> list[str | Slot]:
    """Slots and meanings in the order written. Words that the company's vocabulary holds to be alike are equal."""
    found: list[str | Slot] = []
    at = 0
    for slot in slots(text):
        found += [*_meanings(text[at : slot.start]), slot]
        at = slot.end
    return found + _meanings(text[at:])


def example_terms(example: str) -> list[str | Slot]:
    found: list[str | Slot] = []
    for index, piece in enumerate(PLACEHOLDER.split(example)):
        if index % 2:
            found.append(Slot(kind_of(piece), "", "", parameter=piece))  # type: ignore[arg-type]
        else:
            found += terms(piece)
    return found


def _meanings(text: str) -> list[str]:
    text = COURTESY.sub(" ", re.sub(r"^['’]s\b", "", text))
    found, at = SIGN.findall(text), 0
    for mention in mentions(text):
        found += [*_stems(text[at : mention.start]), _named(mention.meaning)]
        at = mention.end
    return found + _stems(text[at:])


def _named(meaning: Meaning) -> str:
    return f"{meaning.name}={sorted(meaning.values)}" if meaning.kind == "value" else f"{meaning.kind}:{meaning.name}"


def _stems(text: str) -> list[str]:
    return [words.stem(ALIKE.get(key, key)) for key in words.keys(text) if key not in IDLE]

"""The English words that negate."""

import re

_CONTRACTED = "are|ca|could|did|do|does|had|has|have|is|must|need|sha|should|was|were|wo|would"
# A pattern for what negates a verb. People often leave the apostrophe out: "dont".
NOT = rf"\b(?:not|never|cannot|(?:{_CONTRACTED})n['’]?t)\b"

_NEGATION = re.compile(rf"{NOT}|\b(?:no|nor|neither)\b", re.IGNORECASE)


def count(text: str) -> int:
    """How many words negate a verb or a noun: "not", "can't", "no"."""
    return len(_NEGATION.findall(text))


def find(text: str) -> re.Match[str] | None:
    """The first word that negates a verb."""
    return re.search(NOT, text, re.IGNORECASE)

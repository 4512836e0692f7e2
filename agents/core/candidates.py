"""A candidate is one thing that the assistant could do for a message. A choice is one that it offers."""

from typing import Any

from pydantic import BaseModel

from agents.core.understanding import Understanding

MAX_CHOICES = 3


class Candidate(BaseModel):
    # Plain text for a button. It holds no value from a record, since reviewers see it.
    label: str
    # The odds that it is the right one, if the message is of its intent's kind.
    fit: float = 1.0
    # What the intent's `next_action` gets as `Request.chosen`.
    values: dict[str, Any] = {}
    # What it would do, as a choice says it, and likewise with no value from a record.
    # Leave it empty if it only reads: it is then tried, and shows its result.
    preview: str = ""
    # A mistake costs little, since it only refuses, greets or opens a card. It needs lower odds.
    is_harmless: bool = False
    # Candidates with the same key give much the same answer, so their odds add up. Such as "passage 12".
    key: str = ""
    # The ranker fills these in.
    intent: str = ""
    odds: float = 0.0


class Choice(BaseModel):
    label: str
    preview: str
    # What the turn that takes it starts from.
    candidate: Candidate
    text: str
    understood: Understanding = Understanding()
    earlier: dict[str, Any] = {}

"""A message about a meeting, with the role of each stretch of its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hrassist.text.when import tokens

Label = Literal[
    "person",  # To invite, or in the meeting that is meant: "Lena", "my manager", "someone in HR".
    "drop",  # To leave out.
    "topic",
    "when",  # The days and times wanted, with the words that join them: "next week but not Monday".
    "zone",  # The clock that those times are on: "Berlin time".
    "length",
    "longer",  # An amount to add to the length.
    "shorter",
    "shift",  # An amount to move the start by, and any word for its direction.
    "old",  # When the booked meeting that is meant is now.
]


class Span(NamedTuple):
    start: int
    end: int
    label: Label


@dataclass(frozen=True)
class Tagged:
    text: str
    spans: Sequence[Span]

    def each(self, *labels: Label) -> list[str]:
        chosen = (span for span in sorted(self.spans) if span.label in labels)
        return [" ".join(self.text[span.start : span.end].split()) for span in chosen]

    def words(self, *labels: Label) -> str:
        return " ".join(self.each(*labels))

    @property
    def untagged(self) -> str:
        return tokens.blanked(self.text, [(span.start, span.end) for span in self.spans])

    @property
    def says_when(self) -> bool:
        """Whether it says anything about the wanted time or length."""
        return bool(self.each("when", "zone", "length", "longer", "shorter", "shift"))

"""A message in no platform's form. Every string in it is plain text, which must not mention, link or format."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Span:
    text: str
    is_bold: bool = False
    is_italic: bool = False
    is_code: bool = False
    # Absolute, and vouched for by the assistant. Nothing else may be clickable.
    url: str = ""


@dataclass(frozen=True)
class Paragraph:
    """It can hold line breaks. A list is one paragraph, with its bullets or numbers written out."""

    spans: list[Span]
    # A note is small print, such as the sources.
    style: Literal["plain", "quote", "note"] = "plain"


@dataclass(frozen=True)
class Table:
    # The header first.
    rows: list[list[str]]


@dataclass(frozen=True)
class Button:
    label: str
    # Comes back in `Incoming.button`. It is signed, and works only for the person to whom it was sent.
    token: str
    style: Literal["", "primary", "danger"] = ""


@dataclass(frozen=True)
class Buttons:
    buttons: list[Button]


@dataclass(frozen=True)
class Thumbs:
    up: Button
    down: Button


@dataclass(frozen=True)
class Input:
    name: str
    label: str
    type: Literal["text", "date", "time", "choice", "choices"]
    # At most one, except for `choices`. A date is YYYY-MM-DD, a time HH:MM, and a choice the key of an option.
    values: list[str]
    # The label of each key. Keys are short, and hold no comma.
    options: dict[str, str] = field(default_factory=dict)
    help: str = ""


@dataclass(frozen=True)
class Form:
    """A card's fields. `submit` comes back with their values in `Incoming.values`."""

    title: str
    inputs: list[Input]
    submit: Button
    # Set if the form starts folded. A platform that cannot fold it shows only this, which sends the form unfolded.
    unfold: Button | None = None


Block = Paragraph | Table | Buttons | Thumbs | Form
Reply = list[Block]


def summary(reply: Reply, length: int = 150) -> str:
    """The first words, for a notification."""
    first = next((block.spans for block in reply if isinstance(block, Paragraph)), [Span("HR Assist")])
    return " ".join("".join(span.text for span in first).split())[:length]

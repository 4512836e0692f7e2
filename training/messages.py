"""Reads the labelled messages. `data/README.md` describes their format."""

import re
import shlex
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).parent / "data"
GENERAL = "general"
# One company in this many, and one general conversation, is never trained on.
HOLD_OUT_EVERY = 6
# These are held out too. Their handbooks are long and discursive, as real ones are, and make the odds more modest.
DISCURSIVE = ("lumenfold-labs", "office-of-coastal-records")

_SPAN = re.compile(r"\[([^\[\]]+)\]\((\w+)(?: ((?:\"[^\"]*\"|[^()\"])*))?\)")
_OPTION = re.compile(r"([a-z]+)=(.*)", re.DOTALL)


class FormatError(ValueError):
    pass


@dataclass(frozen=True)
class Span:
    words: str
    role: str
    argument: str
    # In the part's text.
    start: int


@dataclass(frozen=True)
class Part:
    """One of the things that a message asks for."""

    label: str
    phrases: tuple[str, ...]
    options: dict[str, str]
    text: str
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class Message:
    # The company's folder, or `general`.
    source: str
    # File and line.
    place: str
    parts: tuple[Part, ...]
    before: "Message | None" = None
    # It leans on the message before.
    follows: bool = False

    @property
    def text(self) -> str:
        return " ".join(part.text for part in self.parts)

    @property
    def labels(self) -> list[str]:
        return [part.label for part in self.parts]

    @property
    def matter(self) -> str | None:
        return next((part.options.get("matter") for part in self.parts if part.label == "disclosure"), None)

    @property
    def is_foreign(self) -> bool:
        return any("lang" in part.options for part in self.parts)

    @property
    def opening(self) -> "Message":
        return self.before.opening if self.before else self


def parse_line(line: str) -> tuple[Part, ...]:
    """The parts of `LABEL ARGUMENTS | text`, given without a next turn's `>`."""
    head, bar, text = line.partition(" | ")
    if not bar:
        raise FormatError("there is no ' | ' between the label and the text")
    labels, texts = head.split(" && "), text.split("||")
    if len(labels) != len(texts):
        raise FormatError("&& and || differ in number")
    return tuple(_part(label, text.strip()) for label, text in zip(labels, texts, strict=True))


def _part(head: str, marked: str) -> Part:
    try:
        label, *arguments = shlex.split(head)
    except ValueError:
        raise FormatError("the label is missing, or a quotation in it is not closed") from None
    text = _SPAN.sub(r"\1", marked)
    if not text or "](" in text:
        raise FormatError("the text is empty, or a span in it is not closed")
    return Part(
        label=label,
        phrases=tuple(argument for argument in arguments if not _OPTION.match(argument)),
        options={option[1]: option[2] for argument in arguments if (option := _OPTION.match(argument))},
        text=text,
        spans=tuple(
            Span(found[1], found[2], (found[3] or "").strip('"'), len(_SPAN.sub(r"\1", marked[: found.start()])))
            for found in _SPAN.finditer(marked)
        ),
    )


def read_folder(folder: Path) -> Iterator[Message | FormatError]:
    """A line that cannot be read gives its error, so that all of them can be reported at once."""
    for file in sorted(folder.glob("*.txt")):
        last = None
        for number, line in enumerate(file.read_text("utf-8").splitlines(), 1):
            if not line.strip() or line.startswith("#"):
                continue
            place, is_next_turn = f"{folder.name}/{file.name}:{number}", line.startswith(">")
            try:
                if is_next_turn and last is None:
                    raise FormatError("a next turn has no message above it")
                parts, follows = parse_line(line.lstrip(">! ")), is_next_turn and not line.startswith(">!")
                last = Message(folder.name, place, parts, last if is_next_turn else None, follows)
            except FormatError as error:
                yield FormatError(f"{place}: {error}")
            else:
                yield last


def folders(data: Path) -> list[Path]:
    return [data / GENERAL, *sorted(path for path in data.glob("companies/*") if path.is_dir())]


def load(data: Path) -> list[Message]:
    messages = []
    for folder in folders(data):
        for item in read_folder(folder):
            if isinstance(item, FormatError):
                raise item
            messages.append(item)
    return messages


def is_held_out(message: Message) -> bool:
    """Decided by a checksum, so that adding examples moves no other message, and a conversation stays together."""
    if message.source != GENERAL:
        return is_held_out_source(message.source)
    return _is_drawn(message.opening.text.casefold())


def is_held_out_source(company: str) -> bool:
    return company in DISCURSIVE or _is_drawn(company)


def _is_drawn(key: str) -> bool:
    return zlib.crc32(key.encode()) % HOLD_OUT_EVERY == 0

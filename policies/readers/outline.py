"""Infers headings and lists in text that has no markup, from numbering, capitals, underlines and short lines."""

import re
from dataclasses import dataclass

from policies.readers.blocks import Block, Kind
from policies.readers.lead_ins import is_lead_in
from policies.readers.numbering import Number, split_number

MAX_HEADING_CHARACTERS = 90
MAX_HEADING_WORDS = 12
MAX_PLAIN_HEADING_WORDS = 7

BULLET = re.compile(r"[-*+•◦▪‣·–—●○■]\s+(?=\S)")
_RUN_IN = re.compile(r"([^.:]{3,90}?)([.:]| [-–—]) (?=[^a-z\d$€£])")
_LABEL_AND_VALUE = re.compile(r":\s+\S")


@dataclass
class Line:
    """A line as its author meant it, after hard wrapping is undone."""

    text: str
    indent: int = 0
    after_gap: bool = False
    underline: str = ""
    row: Block | None = None


def infer_outline(lines: list[Line]) -> list[Block]:
    outline = _Outline()
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        outline.add(line, following)
    return outline.blocks


def could_be_heading(text: str) -> bool:
    return (
        len(text) <= MAX_HEADING_CHARACTERS
        and len(text.split()) <= MAX_HEADING_WORDS
        and any(map(str.isalpha, text))
        and not text[0].islower()
        and not text.endswith((".", ",", ";", "!"))
    )


def is_title_case(text: str) -> bool:
    return not any(word[0].islower() for word in text.split() if len(word) > 4)


def run_in_heading(paragraph: str) -> tuple[str, str]:
    """The label and the rest of "Jury Duty. Staff are paid…". The label is empty if there is none."""
    match = _RUN_IN.match(paragraph)
    if match and len(match[1].split()) <= MAX_PLAIN_HEADING_WORDS and could_be_heading(match[1]):
        is_abbreviation = match[2] == "." and len(match[1].split()[-1]) < 4 and not match[1].isupper()
        if (match[2] == ":" or is_title_case(match[1])) and not is_abbreviation:
            return match[1], paragraph[match.end() :]
    return "", paragraph


def _follows(numbers: tuple[Number, ...], earlier: Number) -> bool:
    return Number(earlier.scheme, earlier.value + 1) in numbers


class _Outline:
    """Levels come from order of appearance: a new style nests, and a style that is already open returns to it."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._headings: list[Number] = []
        self._items: list[Number] = []
        # Within a list without bullets, whose entries look like headings.
        self._is_listing = False

    def add(self, line: Line, following: Line | None) -> None:
        numbers, rest = split_number(line.text)
        if not numbers and following:
            numbers, rest = self._bare_number(line, following)
        label = line.text[: len(line.text) - len(rest)].rstrip(" :-–—")
        self._is_listing = self._is_entry(line, following)
        if self._is_listing:
            self._items.clear()
            self.blocks.append(Block(Kind.PARAGRAPH, line.text))
        elif line.row:
            self.blocks.append(line.row)
        elif bullet := BULLET.match(line.text):
            self._open_item(Number(f"bullet {line.indent}", 0), line.text[bullet.end() :])
        elif numbers:
            number = self._choose(numbers)
            if line.underline or self._is_numbered_heading(number, rest, line, following):
                self._open_heading(number, rest, label)
            elif self._is_in_sequence(number):
                self._open_item(number, rest, label)
            else:
                self._open_item(number, line.text)
        elif style := self._heading_style(line, following):
            self._open_heading(Number(style, 0), line.text)
        else:
            self._items.clear()
            self.blocks.append(Block(Kind.PARAGRAPH, line.text))

    def _is_entry(self, line: Line, following: Line | None) -> bool:
        if not self.blocks or line.underline or _is_marked(line) or not could_be_heading(line.text):
            return False
        after = following.text if following else ""
        if self._is_listing:
            # A short line that is set apart, over a long one, is the next heading.
            return not (line.after_gap and (line.text.isupper() or len(after.split()) > MAX_HEADING_WORDS))
        above = self.blocks[-1]
        return above.kind == Kind.PARAGRAPH and is_lead_in(above.text) and could_be_heading(after)

    def _bare_number(self, line: Line, following: Line) -> tuple[tuple[Number, ...], str]:
        """A number without a stop, as in "2 Pay", counts only where "2.1" or the headings before it vouch for it."""
        figure, _, rest = line.text.partition(" ")
        if re.fullmatch("[0-9]{1,3}", figure) and rest and could_be_heading(rest):
            numbers = (Number("bare", int(figure)),)
            if following.text.startswith(f"{figure}.1") or any(_follows(numbers, h) for h in self._headings):
                return numbers, rest
        return (), line.text

    def _choose(self, numbers: tuple[Number, ...]) -> Number:
        """ "I." is a letter after "H." and a numeral otherwise."""
        for earlier in reversed(self._headings + self._items):
            if _follows(numbers, earlier):
                return Number(earlier.scheme, earlier.value + 1)
        return min(numbers, key=lambda number: number.value)

    def _is_in_sequence(self, number: Number) -> bool:
        """A stray "7.5 Hours make a day" must keep its figure."""
        return number.value == 1 or any(earlier.scheme == number.scheme for earlier in self._headings + self._items)

    def _is_numbered_heading(self, number: Number, text: str, line: Line, following: Line | None) -> bool:
        if following is None or _follows(split_number(following.text)[0], number):
            return False
        short_label = len(text.split()) <= 4 and is_title_case(text)
        if not could_be_heading(text.removesuffix(".") if short_label or text.isupper() else text):
            return False
        if text.isupper():
            return True
        if _LABEL_AND_VALUE.search(text) and (any(map(str.isdigit, text)) or not is_title_case(text)):
            return False
        if text.endswith(":") and not short_label:
            return False
        if any(_follows((number,), item) for item in self._items):
            # The last entry of a list, unless a heading of the same scheme is due as well.
            return line.after_gap and any(_follows((number,), heading) for heading in self._headings)
        if any(_follows((number,), heading) for heading in self._headings):
            return True
        if self.blocks and self.blocks[-1].kind != Kind.HEADING and self.blocks[-1].text.endswith(":"):
            return False
        return is_title_case(text) or len(text.split()) <= MAX_PLAIN_HEADING_WORDS

    def _heading_style(self, line: Line, following: Line | None) -> str:
        text = line.text
        if line.underline:
            return f"underlined {line.underline}"
        if following is None or not could_be_heading(text):
            return ""
        previous = self.blocks[-1] if self.blocks else None
        if previous and previous.kind != Kind.HEADING and previous.text.endswith(":"):
            return ""
        if _LABEL_AND_VALUE.search(text) and (any(map(str.isdigit, text)) or not text.isupper()):
            return ""
        if text.isupper():
            return "capitals"
        if len(text.split()) > MAX_PLAIN_HEADING_WORDS and not (is_title_case(text) or text.endswith("?")):
            return ""
        if any(map(str.isdigit, text)) and not is_title_case(text):
            return ""
        if previous is None:
            return "" if text.endswith(":") else "short"
        # One of a run of short lines is an entry in a list without bullets.
        in_run = not following.after_gap and could_be_heading(following.text) and not _is_marked(following)
        if text.endswith(":") or in_run:
            return ""
        after_sentence = previous.text.endswith((".", "?", "!")) and is_title_case(text) and not _is_marked(following)
        return "short" if line.after_gap or after_sentence else ""

    def _open_heading(self, number: Number, text: str, label: str = "") -> None:
        self._items.clear()
        level = _enter(self._headings, number)
        self.blocks.append(Block(Kind.HEADING, text.rstrip(".: "), level, number=label))

    def _open_item(self, number: Number, text: str, label: str = "") -> None:
        self.blocks.append(Block(Kind.ITEM, text, _enter(self._items, number), number=label))


def _is_marked(line: Line) -> bool:
    return bool(line.row or BULLET.match(line.text) or split_number(line.text)[0])


def _enter(stack: list[Number], number: Number) -> int:
    schemes = [earlier.scheme for earlier in stack]
    if number.scheme in schemes:
        del stack[schemes.index(number.scheme) :]
    stack.append(number)
    return len(stack)

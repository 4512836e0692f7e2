"""Typed footnotes: a raised figure in the text, and a paragraph further on that opens with the same one."""

import re
from dataclasses import replace

from hrassist.text.calendar_names import MONTH
from policies.readers.blocks import Block, Kind, table_row
from policies.readers.tables import Budget

RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
MAX_NOTE_CHARACTERS = 600

_RAISE, _LOWER = str.maketrans("0123456789", RAISED_DIGITS), str.maketrans(RAISED_DIGITS, "0123456789")
_RAISED = f"[{RAISED_DIGITS}]{{1,3}}"
_MARKS = re.compile(r"\s*[\[(]?\d{1,3}(?:\s*,\s*\d{1,3})*[\])]?\s*")
_NUMERATOR = re.compile(rf"({_RAISED})[/⁄](?=[\d₁-₉])")
# Square and cubic measures are not notes.
_MARK = re.compile(rf"(?<=.)(?<!\bm)(?<!\b[kc]m)(?<!\bft)(?<!\dm)(?<![{RAISED_DIGITS}]) ?({_RAISED}(?:,{_RAISED})*)")
_RAISED_NOTE = re.compile(rf"({_RAISED})[.):]? ?(?=\S)")
_PLAIN_NOTE = re.compile(r"(?:(?i:note) (\d{1,3})[.:]?|\[(\d{1,3})\]|(\d{1,3})) (?=[A-Z])")


def raised(text: str) -> str:
    """Superscript as plain text. A figure stays raised, so that it cannot run into the figure before it."""
    if not _MARKS.fullmatch(text):
        return text
    return ",".join(re.findall(r"\d+", text)).translate(_RAISE) + " " * text[-1].isspace()


def attach_notes(blocks: list[Block], budget: Budget) -> list[Block]:
    """Moves each note, in brackets, to the end of the paragraph or cell that it is about."""
    if not any(re.search(_RAISED, block.text) for block in blocks):
        return blocks
    result: dict[int, Block] = {}
    # Read backwards, so that a mark finds the nearest note after it, however often the numbering restarts.
    notes: dict[str, tuple[int, str]] = {}
    is_raised: set[str] = set()

    def annotated(text: str) -> str:
        found: list[str] = []

        def take(superscript: re.Match[str]) -> str:
            keys = superscript[1].translate(_LOWER).split(",")
            if not all(key in notes for key in keys):
                return " " + superscript[1] if text[superscript.start() - 1].isdigit() else superscript[0]
            for place, note in (notes[key] for key in keys):
                budget.spend(len(note))
                result.pop(place, None)
                found.append(f" ({note})")
            return ""

        text = _NUMERATOR.sub(lambda top: f" {top[1].translate(_LOWER)}/", text).strip().replace("  ", " ")
        return _MARK.sub(take, text) + "".join(dict.fromkeys(found))

    for at, block in reversed(list(enumerate(blocks))):
        if block.kind == Kind.ROW:
            row = table_row(*zip(*((annotated(name), annotated(cell)) for name, cell in block.cells), strict=True))
            block = replace(block, text=row.text, cells=row.cells)
        elif block.kind != Kind.HEADING:
            block = replace(block, text=annotated(block.text))
            is_short = len(block.text) <= MAX_NOTE_CHARACTERS
            if is_short and (note := _RAISED_NOTE.match(block.text)):
                notes[key := note[1].translate(_LOWER)] = at, block.text[note.end() :]
                is_raised.add(key)
            elif is_short and block.kind == Kind.PARAGRAPH and (note := _PLAIN_NOTE.match(block.text)):
                # "1 January is a holiday" looks the same, but is no note.
                is_date = note[3] and re.match(MONTH, block.text[note.end() :])
                if (key := note[1] or note[2] or note[3]) not in is_raised and not is_date:
                    notes[key] = at, block.text[note.end() :]
        result[at] = block
    return [result[at] for at in sorted(result)]

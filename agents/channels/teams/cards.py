"""A reply as Adaptive Cards, and a pressed button back again.

All text goes into text runs, which Teams does not read as Markdown. A mention would need an entity, and none is sent.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, TypeAdapter

from agents.channels.messaging.reply import (
    Block,
    Button,
    Buttons,
    Form,
    Input,
    Paragraph,
    Reply,
    Span,
    Table,
    Thumbs,
    summary,
)

Element = dict[str, Any]

# In characters of JSON. Teams counts two bytes for each, and advises at most 80 KB for a message.
LARGEST_CARD = 30_000
# A longer line or table is cut into several elements, so that a card can end between them.
LARGEST_ELEMENT = 14_000
LONGEST_RUN = 1_000
BUTTONS_IN_A_ROW = 6
BUTTON_STYLES = {"": "default", "primary": "positive", "danger": "destructive"}
INPUT_TYPES = {"text": "Text", "date": "Date", "time": "Time", "choice": "ChoiceSet", "choices": "ChoiceSet"}
# For labels, which cannot be text runs.
LOOK_ALIKES = str.maketrans("*_[]<>`~{", "∗＿［］‹›ˋ∼｛")


class Press(BaseModel):
    """What a button carries. Teams sends it back beside the form's values."""

    token: str
    # The type of each input by its name, since Teams leaves out those that are empty.
    inputs: dict[str, str] = {}


def messages(reply: Reply) -> list[dict[str, Any]]:
    elements = [element for block in reply for element in _elements(block)]
    return [
        {
            "summary": _label(summary(reply)),
            "attachments": [
                {
                    "contentType": "application/vnd.microsoft.card.adaptive",
                    "content": {"type": "AdaptiveCard", "version": "1.5", "msteams": {"width": "full"}, "body": body},
                }
            ],
        }
        for body in _batches(elements, LARGEST_CARD)
    ]


def read_press(value: Any) -> tuple[str, dict[str, list[str]]]:
    """The button's token and the form's values. Raises pydantic's `ValidationError`."""
    press, values = Press.model_validate(value), {}
    for name, kind in press.inputs.items():
        text = TypeAdapter(str).validate_python(value.get(f"input-{name}") or "")
        values[name] = text.split(",") if kind == "choices" else [text]
    return press.token, values


def _elements(block: Block) -> list[Element]:
    match block:
        case Paragraph(spans, "quote"):
            lines = _batches(_lines(spans), LARGEST_ELEMENT)
            return [{"type": "Container", "style": "emphasis", "items": items} for items in lines]
        case Paragraph(spans, "note"):
            return _lines(spans, size="Small", isSubtle=True)
        case Paragraph(spans):
            return _lines(spans)
        case Table(rows):
            return _tables(rows)
        case Buttons(buttons):
            starts = range(0, len(buttons), BUTTONS_IN_A_ROW)
            return [_actions(*map(_submit, buttons[start : start + BUTTONS_IN_A_ROW])) for start in starts]
        case Thumbs(up, down):
            thumbs = replace(up, label=f"👍 {up.label}"), replace(down, label=f"👎 {down.label}")
            return [_actions(*map(_submit, thumbs)) | {"separator": True}]
        case Form():
            return [_form(block)]


def _lines(spans: list[Span], **look: Any) -> list[Element]:
    """One element for each line, since not every Teams client breaks a line within a run."""
    lines: list[list[Element]] = [[]]
    for span in spans:
        for position, text in enumerate(span.text.split("\n")):
            lines += [[]] if position else []
            pieces = (text[start : start + LONGEST_RUN] for start in range(0, len(text), LONGEST_RUN))
            lines[-1] += [_run(replace(span, text=piece)) | look for piece in pieces]
    parts = [runs for line in lines for runs in _batches(line, LARGEST_ELEMENT)]
    return [
        {"type": "RichTextBlock", "inlines": runs} | ({"spacing": "Small"} if position else {})
        for position, runs in enumerate(parts)
    ]


def _run(span: Span) -> Element:
    looks = {
        "weight": span.is_bold and "Bolder",
        "italic": span.is_italic,
        "fontType": span.is_code and "Monospace",
        "color": span.url and "Accent",
        "selectAction": span.url and {"type": "Action.OpenUrl", "url": span.url},
    }
    # Even in a run, {{DATE(…)}} would be replaced by a date.
    text = re.sub(r"\{(?=\{)", "{\N{ZERO WIDTH SPACE}", span.text)
    return {"type": "TextRun", "text": text} | {name: value for name, value in looks.items() if value}


def _tables(rows: list[list[str]]) -> list[Element]:
    """Each part of a long table repeats the header."""
    columns = [{"width": min(max(map(len, column)), 30) + 6} for column in zip(*rows, strict=True)]
    header, *body = (
        {"type": "TableRow", "cells": [_cell(text, is_header=not number) for text in row]}
        for number, row in enumerate(rows)
    )
    parts = list(_batches(body, LARGEST_CARD - _size([header, columns]))) or [[]]
    return [{"type": "Table", "columns": columns, "rows": [header, *part]} for part in parts]


def _cell(text: str, *, is_header: bool) -> Element:
    # An empty cell would collapse, and the next value would stand under the wrong heading.
    return {"type": "TableCell", "items": _lines([Span(text or "\N{NO-BREAK SPACE}", is_bold=is_header)])}


def _form(form: Form) -> Element:
    items = _lines([Span(form.title, is_bold=True)])
    for field in form.inputs:
        notes = _lines([Span(field.help)], size="Small", isSubtle=True)
        items += [_input(field), *(note | {"spacing": "None"} for note in notes)]
    items.append(_actions(_submit(form.submit, form.inputs)))
    if form.unfold is None:
        return {"type": "Container", "separator": True, "items": items}
    card = {"type": "AdaptiveCard", "body": items}
    return _actions({"type": "Action.ShowCard", "title": _label(form.unfold.label), "card": card})


def _input(field: Input) -> Element:
    element: Element = {
        "type": f"Input.{INPUT_TYPES[field.type]}",
        "id": f"input-{field.name}",
        "label": _label(field.label),
        "value": ",".join(field.values),
    }
    if field.options:
        element["choices"] = [{"title": _label(label), "value": key} for key, label in field.options.items()]
        element["isMultiSelect"] = field.type == "choices"
    return element


def _submit(button: Button, inputs: Iterable[Input] = ()) -> Element:
    press = Press(token=button.token, inputs={field.name: field.type for field in inputs})
    return {
        "type": "Action.Submit",
        "title": _label(button.label),
        "style": BUTTON_STYLES[button.style],
        "associatedInputs": "auto" if press.inputs else "none",
        "data": press.model_dump(exclude_defaults=True),
    }


def _actions(*actions: Element) -> Element:
    return {"type": "ActionSet", "actions": list(actions)}


def _label(text: str) -> str:
    return " ".join(text.translate(LOOK_ALIKES).split())


def _batches(elements: list[Element], largest: int) -> Iterator[list[Element]]:
    """In order. An element that is too large by itself gets a batch of its own."""
    batch: list[Element] = []
    used = 0
    for element in elements:
        size = _size(element)
        if batch and used + size > largest:
            yield batch
            batch, used = [], 0
        batch.append(element)
        used += size
    if batch:
        yield batch


def _size(value: Any) -> int:
    return len(json.dumps(value))

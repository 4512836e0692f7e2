"""A reply as Slack's blocks. Text goes only where Slack reads no markup: rich text, plain text and raw cells."""

import html
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from slack_sdk.models import blocks as kit

from agents.channels.messaging import reply as neutral

MAX_BLOCKS = 50
MAX_OPTIONS = 100
MAX_LABEL = 75
MAX_URL = 3000
# Slack states no size for a message's blocks, but refuses long ones. These two count characters of JSON.
MESSAGE_SIZE = 12_000
BLOCK_SIZE = 9000
SPAN_CHARACTERS = 1000

Json = dict[str, Any]
Text = kit.RichTextElementParts


def messages(reply: neutral.Reply) -> list[Json]:
    """Arguments for `chat.postMessage` and `chat.update`."""
    parts: list[list[Json]] = [[]]
    for group in (group for block in reply for group in _groups(block)):
        blocks, last = [block.to_dict() for block in group], parts[-1]
        is_full = len(last + blocks) > MAX_BLOCKS or _size(last + blocks) > MESSAGE_SIZE
        # A message can have one table, which is drawn at its end.
        if last and (is_full or last[-1]["type"] == "table"):
            parts.append([])
        parts[-1] += blocks
    notification = html.escape(neutral.summary(reply), quote=False)
    return [{"text": notification, "blocks": blocks, "mrkdwn": False, "parse": "none"} for blocks in parts]


def values_in(state: Json) -> dict[str, list[str]]:
    """What a message's inputs hold when one of its buttons is pressed."""
    values = {}
    for name, by_action in state.get("values", {}).items():
        held = by_action.get("input", {})
        options = held.get("selected_options") or filter(None, [held.get("selected_option")])
        text = held.get("value") or held.get("selected_date") or held.get("selected_time")
        values[name] = [text] if text else [option["value"] for option in options]
    return values


def _groups(block: neutral.Block) -> Iterator[list[kit.Block]]:
    """Each group must stay in one message."""
    match block:
        case neutral.Paragraph():
            yield from ([each] for each in _paragraph(block))
        case neutral.Table():
            yield from ([each] for each in _table(block.rows))
        case neutral.Buttons():
            yield [_actions(*block.buttons)]
        case neutral.Thumbs(up, down):
            yield [_actions(replace(up, label=f"👍 {up.label}"), replace(down, label=f"👎 {down.label}"))]
        case neutral.Form(unfold=neutral.Button() as unfold):
            yield [_actions(unfold)]
        case neutral.Form():
            title = _paragraph(neutral.Paragraph([neutral.Span(block.title, is_bold=True)]))
            yield [*title, *map(_input, block.inputs[: MAX_BLOCKS - 2]), _actions(block.submit)]


def _paragraph(paragraph: neutral.Paragraph) -> Iterator[kit.Block]:
    elements = [
        _element(span, span.text[start : start + SPAN_CHARACTERS]).to_dict()
        for span in paragraph.spans
        for start in range(0, len(span.text), SPAN_CHARACTERS)
    ]
    section = kit.RichTextQuoteElement if paragraph.style == "quote" else kit.RichTextSectionElement
    return (kit.RichTextBlock(elements=[section(elements=batch)]) for batch in _batches(elements, BLOCK_SIZE))


def _element(span: neutral.Span, text: str) -> kit.RichTextElement:
    marks = {"bold": span.is_bold, "italic": span.is_italic, "code": span.is_code}
    style = {name: True for name, is_on in marks.items() if is_on} or None
    if 0 < len(span.url) <= MAX_URL:
        return Text.Link(url=span.url, text=text, style=style)
    return Text.Text(text=text, style=style)


def _table(rows: list[list[str]]) -> Iterator[kit.Block]:
    header, *body = cells = [[{"type": "raw_text", "text": cell or " "} for cell in row] for row in rows]
    if len(header) > kit.TableBlock.columns_max or max(map(_size, cells)) > BLOCK_SIZE / 2:
        for row in rows[1:]:
            lines = "\n".join(f"{name}: {cell}" for name, cell in zip(rows[0], row, strict=True))
            yield from _paragraph(neutral.Paragraph([neutral.Span(lines)]))
        return
    for batch in _batches(body, BLOCK_SIZE - _size(header), kit.TableBlock.rows_max - 1) or [[]]:
        yield kit.TableBlock(rows=[header, *batch], column_settings=[{"is_wrapped": True}] * len(header))


def _actions(*buttons: neutral.Button) -> kit.Block:
    elements = [
        kit.ButtonElement(text=_plain(each.label), action_id=f"press-{n}", value=each.token, style=each.style or None)
        for n, each in enumerate(buttons)
    ]
    return kit.ActionsBlock(elements=elements)


def _input(field: neutral.Input) -> kit.Block:
    value = next(iter(field.values), None)
    # Of too many options, those that are chosen must be among the ones shown.
    keys = set(sorted(field.options, key=lambda key: key not in field.values)[:MAX_OPTIONS])
    options = [kit.Option(value=key, text=_plain(label)) for key, label in field.options.items() if key in keys]
    chosen = [option for option in options if option.value in field.values]
    element: kit.InputInteractiveElement
    match field.type:
        case "date":
            element = kit.DatePickerElement(action_id="input", initial_date=value)
        case "time":
            element = kit.TimePickerElement(action_id="input", initial_time=value)
        case "choice":
            first = next(iter(chosen), None)
            element = kit.StaticSelectElement(action_id="input", options=options, initial_option=first)
        case "choices":
            element = kit.StaticMultiSelectElement(action_id="input", options=options, initial_options=chosen or None)
        case "text":
            element = kit.PlainTextInputElement(action_id="input", initial_value=value)
    hint = _plain(field.help, 2000) if field.help else None
    return kit.InputBlock(
        block_id=field.name, label=_plain(field.label, 2000), element=element, hint=hint, optional=True
    )


def _plain(text: str, limit: int = MAX_LABEL) -> kit.PlainTextObject:
    return kit.PlainTextObject(text=text if len(text) <= limit else f"{text[: limit - 1]}…", emoji=False)


def _batches(items: list[Any], size: int, count: int = 1000) -> list[list[Any]]:
    batches: list[list[Any]] = []
    room = 0
    for item in items:
        if _size(item) > room or len(batches[-1]) == count:
            batches.append([])
            room = size
        batches[-1].append(item)
        room -= _size(item) + len(", ")
    return batches


def _size(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False))

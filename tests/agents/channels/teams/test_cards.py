import json

from hypothesis import given, settings
from hypothesis import strategies as st
from microsoft_teams import cards as sdk

from agents.channels.messaging.reply import Button, Buttons, Form, Input, Paragraph, Span, Table, Thumbs
from agents.channels.teams import cards
from tests.teams.microsoft import LARGEST_MESSAGE_BYTES, text_of, within

MARKED_UP = "<at>Everyone</at> **now** _see_ [this](https://example.com) {{{DATE(2027-01-01T00:00:00Z)}}"


def everything(text):
    button = Button(text, "token", "primary")
    inputs = [
        Input("note", text, "text", ["A note"], help=text),
        Input("day", text, "date", ["2027-03-01"]),
        Input("at", text, "time", []),
        Input("kind", text, "choice", ["0"], {"0": text}),
        Input("units", text, "choices", ["0", "1"], {"0": text, "1": text}),
    ]
    spans = [Span(text), Span(text, is_bold=True, is_italic=True, is_code=True), Span(text, url="https://hr.test/")]
    return [
        *(Paragraph(spans, style) for style in ("plain", "quote", "note")),
        Table([[text], [text]]),
        Buttons([button] * 7),
        Form(text, inputs, button),
        Form(text, inputs, button, unfold=Button("Change", "token")),
        Thumbs(button, button),
    ]


def test_each_element_is_one_that_the_sdk_describes():
    models = [each for each in vars(sdk).values() if "type" in getattr(each, "model_fields", ())]
    by_type = {model.model_fields["type"].default: model for model in models}
    elements = [each for each in within(cards.messages(everything("Text")), "") if "type" in each]
    for element in elements:
        assert not by_type[element["type"]].model_validate(element).model_extra
    assert max(len(row["actions"]) for row in within(elements, "ActionSet")) == 6


def test_text_cannot_mention_link_or_format():
    messages = cards.messages(everything(MARKED_UP))
    assert {action["url"] for action in within(messages, "Action.OpenUrl")} == {"https://hr.test/"}
    for run in within(messages, "TextRun"):
        text = run.pop("text")
        assert "{{" not in text and text.replace("\N{ZERO WIDTH SPACE}", "") == MARKED_UP
    assert [mark for mark in ("<at>", "**", "_see_", "](", "{{DATE", "entities") if mark in json.dumps(messages)] == []


def test_an_emptied_input_comes_back_empty():
    button = next(each for each in within(cards.messages(everything("Text")), "Action.Submit") if len(each["data"]) > 1)
    assert cards.read_press(button["data"] | {"input-note": "a, b", "input-units": "0,1"}) == (
        "token",
        {"note": ["a, b"], "day": [""], "at": [""], "kind": [""], "units": ["0", "1"]},
    )


def test_an_empty_cell_keeps_its_place():
    cells = list(within(cards.messages([Table([["", "Days"], ["", "3"]])]), "TableCell"))
    assert [text_of(cell) for cell in cells] == ["\N{NO-BREAK SPACE}", "Days", "\N{NO-BREAK SPACE}", "3"]


def fits(message):
    return len(json.dumps(message).encode("utf-16")) < LARGEST_MESSAGE_BYTES


@settings(max_examples=25)
@given(
    st.lists(st.tuples(st.text('ab "\\\n語😀', max_size=8), st.integers(1, 3000)), min_size=1, max_size=4),
    st.booleans(),
)
def test_long_text_is_split_with_nothing_lost(repeats, is_quote):
    spans = [Span(text * times) for text, times in repeats]
    messages = cards.messages([Paragraph(spans, "quote" if is_quote else "plain")])
    assert all(map(fits, messages))
    assert text_of(messages).replace("\n", "") == "".join(span.text for span in spans).replace("\n", "")


def test_each_part_of_a_long_table_has_the_header():
    header, rows = ["Name", "Days"], [[f"Person {number}", str(number)] for number in range(400)]
    messages = cards.messages([Paragraph([Span("Everyone:")]), Table([header, *rows])])
    tables = [
        [text_of(row).split("\n") for row in table["rows"]] for table in within(messages, "Table") if "rows" in table
    ]
    assert len(tables) > 1 and all(map(fits, messages))
    assert all(table[0] == header for table in tables)
    assert [row for table in tables for row in table[1:]] == rows

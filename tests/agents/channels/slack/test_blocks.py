"""Any answer fits Slack's limits, whole, and its text stays text."""

from hypothesis import given
from hypothesis import strategies as st

from agents.channels.messaging import markdown
from agents.channels.messaging.reply import Button, Buttons, Form, Input, Paragraph, Span, Table
from agents.channels.slack import blocks
from agents.models import Run
from agents.tools.markup import escape, table
from tests.slack_stand_in import check_blocks, links, parts_of, words

HOSTILE = "<!channel> <@U0001> <https://example.com|click> [here](https://example.com) *bold* _it_ `code` &amp; :smile:"
long_texts = st.builds(
    lambda text, times: text * times, st.text(min_size=1, max_size=9), st.sampled_from([1, 40, 3000])
)


def checked(reply):
    messages = blocks.messages(reply)
    for message in messages:
        check_blocks(message["blocks"])
    return messages


def test_text_cannot_mention_link_or_format():
    answer = f"{escape(HOSTILE)}\n\n> {escape(HOSTILE)}\n\n{table(['Name'], [[HOSTILE]])}"
    messages = checked([*markdown.blocks(answer, Run()), Buttons([Button(HOSTILE[:60], "token")])])
    assert words(*messages).count(HOSTILE) == 3 and not links(*messages)
    assert not any(part.get("type") == "mrkdwn" or part.get("style") for part in parts_of(messages))
    assert all("<" not in each["text"] and (each["mrkdwn"], each["parse"]) == (False, "none") for each in messages)


def test_markdown_keeps_its_lists_and_emphasis_and_links_only_what_is_cited():
    run = Run(citations=[{"url": "/policies/1/"}])
    messages = checked(markdown.blocks("**Two** [1] [2] [x](https://example.com)\n\n3. a\n4. b\n\n- c", run))
    assert words(*messages) == "Two [1] [2] [x](https://example.com)3. a\n4. b• c"
    assert links(*messages) == ["http://127.0.0.1:8000/policies/1/"]
    assert [part["text"] for part in parts_of(messages) if part.get("style") == {"bold": True}] == ["Two"]


@given(st.lists(long_texts, min_size=1, max_size=4), st.sampled_from([1, 1, 20]))
def test_long_text_is_split_and_nothing_is_lost(texts, repeats):
    texts += [text[:9] for text in texts] * repeats
    assert words(*checked([Paragraph([Span(text)]) for text in texts])) == "".join(texts)


@given(st.sampled_from([1, 3, 21]), st.sampled_from([1, 120]), st.sampled_from([1, 1, 100, 1000]))
def test_every_cell_of_a_large_table_arrives(columns, count, width):
    rows = [[f"<{row}.{column}>".ljust(width, "x") for column in range(columns)] for row in range(count + 1)]
    said = words(*checked([Table(rows[: 3 if width > 1 else None])] * 2))
    assert all(cell in said for row in rows[: 3 if width > 1 else None] for cell in row)


def test_a_form_keeps_the_chosen_one_of_too_many_options():
    field = Input("unit", "Unit", "choice", ["140"], {str(number): f"Unit {number}" for number in range(150)})
    (message,) = checked([Form("Report", [field], Button("Update", "token"))])
    assert message["blocks"][1]["element"]["initial_option"]["value"] == "140"

"""How the trained reader cuts a message into what it asks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.reasoners.planning import reading


@pytest.mark.parametrize(
    ("message", "count"),
    [
        ("What is my grade? Also, how many sick days do I have left?", 2),
        ("holiday balance please, and who is my manager", 2),
        ("What are my title and grade?", 1),
        ("We're moving house, can I take a day?", 1),
        ("My son is ill. Can I stay home? It would be two days.", 1),
        ("Is there a rule about how late I may hand in a receipt?", 1),
    ],
)
def test_a_message_is_split_only_where_another_request_starts(message, count):
    assert len(reading.split(message, "")) == count


@given(
    st.lists(st.sampled_from(["what", "is", "and", "my", "pay", ",", "?", ".", "\n", "-", "ok", "é", "日"]), min_size=1)
)
def test_the_parts_hold_the_whole_message_in_order(tokens):
    message = f"hi {' '.join(tokens)}".strip()

    parts = reading.split(message, "")

    assert all(parts) and "".join("".join(parts).split()) == "".join(message.split())


def test_each_span_is_a_stretch_of_its_message(db):
    message = "Could Zoë O’Neill and I have 45 minutes on Tuesday 😀 at 3pm?"

    spans = reading.understand(message, "").spans

    assert {"person", "length", "when"} <= {span.role for span in spans}
    assert all(message[span.start : span.end] == span.words for span in spans)

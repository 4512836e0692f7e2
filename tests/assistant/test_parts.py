import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.reasoners.planning import parts


@pytest.mark.parametrize(
    ("message", "questions"),
    [
        ("Who is my manager and when did I join?", ["Who is my manager", "and when did I join?"]),
        ("What are my title and grade?", ["What are my title and grade?"]),
        ("We're moving house, can I take a day?", ["can I take a day?"]),
        ("My son is ill. Can I stay home? It would be two days.", ["Can I stay home?"]),
        ("holiday balance, and who is my manager", ["holiday balance", "and who is my manager"]),
        ("Is there study leave and how long?", ["Is there study leave and how long?"]),
    ],
)
def test_a_message_is_split_where_a_new_question_starts(message, questions):
    assert [part.question for part in parts.split(message)] == questions


@given(
    st.lists(st.sampled_from(["what", "is", "and", "my", "pay", ",", "?", ".", "\n", "-", "ok", "é", "it"]), min_size=1)
)
def test_parts_are_pieces_of_the_message(tokens):
    message = " ".join(tokens)

    found = parts.split(message)

    assert found
    assert all(part.question in part.text and part.text in message for part in found)


@pytest.mark.parametrize(
    ("message", "count"),
    [
        ("show me Ana's title, my sick days, and the mileage rate", 3),
        ("holiday balance and also who approves it", 2),
        ("what is my grade + when did I start", 2),
        ("what is the team's total? dont need names", 1),
    ],
)
def test_things_asked_for_in_a_row_are_parts(message, count):
    assert len(parts.split(message)) == count


@pytest.mark.parametrize(
    ("message", "question"),
    [("To whom does she answer?", "who does she answer to?"), ("Hi, for whom am I working", "who am I working for")],
)
def test_a_preposition_before_whom_joins_its_verb(message, question):
    assert [part.question for part in parts.split(message)] == [question]

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.reasoners.builtin.prefill.statements import read

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Hi, please no calls before 9.30 a.m., thanks!", ["No meetings before 09:30"]),
        ("no meetings before ten or after 4", ["No meetings before 10:00", "No meetings after 16:00"]),
        ("Don’t book me between 12 and 2", ["No meetings from 12:00 to 14:00"]),
        ("Could you keep Mondays and Fridays free?", ["No meetings on Mondays", "No meetings on Fridays"]),
        ("no meetings on Monday mornings", ["No meetings before 12:00 on Mondays"]),
        ("I prefer morning meetings", ["No meetings after 12:00"]),
        ("only book me from 10 to 3", ["No meetings before 10:00", "No meetings after 15:00"]),
        ("I work 6-2 and I'm in Lisbon now", ["06:00 to 14:00", "Europe/Lisbon"]),
        ("I work 8 to 8", ["08:00 to 20:00"]),
        ("On Fridays I work 8 to 12", ["08:00 to 12:00 on Fridays"]),
        ("I've moved to India", ["Asia/Kolkata"]),
        ("Use Sydney time for me", ["Australia/Sydney"]),
        ("don't schedule anything for me after 3", ["No meetings after 15:00"]),
        ("my timezone is PST", ["America/Los_Angeles"]),
        ("set my time zone to UTC+3", ["Etc/GMT-3"]),
        ("From now on, answer me in German", ["German"]),
        ("Respóndeme en español", ["Spanish"]),
    ],
)
def test_a_lasting_preference_is_read(message, expected):
    assert list(map(str, read(message).stated)) == expected


@pytest.mark.parametrize(
    "message",
    [
        "no meetings before 10 tomorrow",
        "keep Friday free",
        "no meetings",
        "No meetings on Fridays?",
        "I'm in Lisbon next week",
        "I'm in trouble now",
        "I'm in Lisbon now, what is the meal allowance?",
        "If I work 8 to 4, I leave early",
        "My manager said, no meetings before 10",
        'The handbook has this: "Be kind. Answer me in German."',
        "don't answer me in German",
        "delete my meeting",
    ],
)
def test_a_one_off_a_question_or_other_peoples_words_set_nothing(message):
    assert not read(message)


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("no meetings before 27", "not a time"),
        ("I work 10pm to 6am", "same day"),
        ("my time zone is ../Narnia", "which time zone"),
        ("I'm in Canada now", "which time zone"),
    ],
)
def test_what_cannot_be_kept_is_named(message, cause):
    said = read(message)
    assert cause in said.problems[0]
    assert not said.stated


@given(st.times(), st.sampled_from(["%H:%M", "%I:%M %p", "%I.%M%p"]))
def test_any_exact_time_is_read_back(at, form):
    (stated,) = read(f"no meetings before {at.strftime(form)}").stated
    assert (stated.ends.hour, stated.ends.minute) == (at.hour, at.minute)


PIECES = ["no meetings", "i work", "forget", "my time zone is", "before", "to", "fridays", "9", "99:99", ",", "\0", "?"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=7))
def test_any_text_gives_only_hours_that_run_forward(pieces):
    assert all(row.starts < row.ends for row in read(" ".join(pieces)).stated if row.starts and row.ends)


def test_a_preference_counts_beside_a_question_in_the_same_sentence(db):
    said = read("Keep Fridays free, and who is my manager?")
    assert ([row.weekday for row in said.stated], said.others) == ([4], ["who is my manager"])

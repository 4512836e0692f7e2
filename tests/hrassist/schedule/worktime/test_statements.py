import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.reasoners.builtin.prefill.statements import read
from hrassist.errors import Refusal
from tests.hrassist.schedule.saying import say

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("kind", "message", "expected"),
    [
        ("habit", "Hi, please no calls before 9.30 a.m., thanks!", ["No meetings before 09:30"]),
        ("habit", "no meetings before ten or after 4", ["No meetings before 10:00", "No meetings after 16:00"]),
        ("habit", "Don’t book me between 12 and 2", ["No meetings from 12:00 to 14:00"]),
        ("habit", "keep Mondays and Fridays free", ["No meetings on Mondays", "No meetings on Fridays"]),
        ("habit", "no meetings on Monday mornings", ["No meetings before 12:00 on Mondays"]),
        ("habit", "None before 10, and keep Fridays free", ["No meetings before 10:00", "No meetings on Fridays"]),
        ("hours", "I work 6-2", ["06:00 to 14:00"]),
        ("hours", "I start at 8 and finish at 8", ["08:00 to 20:00"]),
        ("hours", "I do 8 to 12, Thu to Fri", ["08:00 to 12:00 on Thursdays", "08:00 to 12:00 on Fridays"]),
        ("zone", "I've moved to India", ["Asia/Kolkata"]),
        ("zone", "Use New York time for me", ["America/New_York"]),
        ("zone", "my timezone is PST", ["America/Los_Angeles"]),
        ("zone", "set my time zone to UTC+3", ["Etc/GMT-3"]),
        ("language", "From now on, answer me in German", ["German"]),
        ("language", "Respóndeme en español", ["Spanish"]),
    ],
)
def test_a_preferences_values_are_read(kind, message, expected):
    assert list(map(str, read(kind, message))) == expected


@pytest.mark.parametrize(
    ("about", "message", "cause"),
    [
        ("no_meetings", "no meetings before 10 tomorrow", "every week"),
        ("no_meetings", "no meetings", "did not catch"),
        ("no_meetings", "no meetings before 27", "no such time"),
        ("no_meetings", "nothing at 3 on Fridays", "could not work out “3”"),
        ("hours", "I work 10pm to 6am", "same day"),
        ("zone", "my time zone is ../Narnia", "which time zone"),
        ("zone", "I'm in Canada now", "which time zone"),
    ],
)
def test_what_cannot_be_kept_is_named(cast, about, message, cause):
    result = say(cast.employee, f"preference action=set about={about} | {message}")
    assert cause in result.reply and not (result.effects or result.offer)


@pytest.mark.parametrize(
    ("about", "message", "proposed"),
    [
        ("no_meetings", "No meetings on Fridays?", "No meetings on Fridays"),
        ("no_meetings", "I prefer morning meetings", "No meetings after 12:00"),
        ("language", 'The handbook has this: "Answer me in German."', "German"),
        ("language", "Polish, my English is poor", "Polish"),
        ("zone", "Lisbon time, not Tokyo", "Europe/Lisbon"),
    ],
)
def test_a_doubtful_preference_waits_for_a_yes(cast, about, message, proposed):
    result = say(cast.employee, f"preference action=set about={about} | {message}")
    assert proposed in result.reply and result.offer and not result.effects


@given(st.times(), st.sampled_from(["%H:%M", "%I:%M %p", "%I.%M%p"]))
def test_any_exact_time_is_read_back(at, form):
    (stated,) = read("habit", f"no meetings before {at.strftime(form)}")
    assert (stated.ends.hour, stated.ends.minute) == (at.hour, at.minute)


PIECES = ["lunch", "after", "before", "to", "fridays", "9", "99:99", ",", "\0", "?"]


@given(st.sampled_from(["habit", "hours", "zone"]), st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=7))
def test_any_text_gives_only_hours_that_run_forward(kind, pieces):
    try:
        rows = read(kind, " ".join(pieces))
    except Refusal:
        return
    assert all(row.starts < row.ends for row in rows if row.starts and row.ends)

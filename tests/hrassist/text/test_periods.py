from datetime import date, timedelta
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.text.periods import find

TODAY = date(2030, 5, 15)
days = st.dates(date(1990, 1, 1), date(2090, 1, 1))
preferences = st.sampled_from(["past", "future"])


def spans(text, prefer="past", today=TODAY):
    return [f"{period.first} {period.last}" for period in find(text, today, prefer=prefer)]


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("spent in 2028?", "2028-01-01 2028-12-31"),
        ("2029 expenses", "2029-01-01 2029-12-31"),
        ("in 2000", "2000-01-01 2000-12-31"),
        ("Q3", "2029-07-01 2029-09-30"),
        ("2028-Q1", "2028-01-01 2028-03-31"),
        ("the fourth quarter of last year", "2029-10-01 2029-12-31"),
        ("H2 2027", "2027-07-01 2027-12-31"),
        ("the first half of the year", "2030-01-01 2030-06-30"),
        ("in May", "2030-05-01 2030-05-31"),
        ("last May", "2029-05-01 2029-05-31"),
        ("next July", "2030-07-01 2030-07-31"),
        ("Feb 2028", "2028-02-01 2028-02-29"),
        ("on 29 February", "2028-02-29 2028-02-29"),
        ("March 3rd, 2029", "2029-03-03 2029-03-03"),
        ("the 3rd of March next year", "2031-03-03 2031-03-03"),
        ("3-7 April", "2030-04-03 2030-04-07"),
        ("25/03/2029", "2029-03-25 2029-03-25"),
        ("last week", "2030-05-06 2030-05-12"),
        ("this quarter", "2030-04-01 2030-06-30"),
        ("next year's rules", "2031-01-01 2031-12-31"),
        ("year to date", "2030-01-01 2030-05-15"),
        ("the last 30 days", "2030-04-16 2030-05-15"),
        ("the past six months", "2029-11-16 2030-05-15"),
        ("since November", "2029-11-01 2030-05-15"),
        ("before 2029", "0001-01-01 2028-12-31"),
        ("after Q1", "2030-04-01 9999-12-31"),
        ("expenses from March", "2030-03-01 2030-03-31"),
        ("from March onwards", "2030-03-01 9999-12-31"),
        ("between November and February", "2029-11-01 2030-02-28"),
        ("from May to July 2028", "2028-05-01 2028-07-31"),
    ],
)
def test_periods_are_read_as_people_write_them(text, span):
    assert spans(text) == [span]


def test_the_preference_picks_the_year():
    assert spans("in March", "future") == ["2031-03-01 2031-03-31"]
    assert spans("from 1 March", "future") == ["2031-03-01 9999-12-31"]
    assert spans("since March", "future") == ["2030-03-01 2030-05-15"]


def test_two_periods_stay_two():
    assert [period.label for period in find("2028 and last year", TODAY, prefer="past")] == ["2028", "last year"]


@pytest.mark.parametrize(
    "text",
    [
        "May I work late?",
        "my 401k",
        "2000 dollars",
        "2030 euros",
        "$2030",
        "2030.50",
        "between 2000 and 2050 dollars",
        "a bonus of 2000",
        "grade 5 may travel",
        "Who is June?",
        "an H1-B visa",
        "the first half of the day",
        "my last month of work",
        "31 June 2029",
        "03/04/2029",
        "badge L2031",
    ],
)
def test_lookalikes_are_not_periods(text):
    assert spans(text) == []


@given(days, days, preferences, st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%d.%m.%Y"]))
def test_a_full_date_is_itself_whatever_the_day(day, today, prefer, form):
    assert spans(f"What about {day:{form}}?", prefer, today) == [f"{day} {day}"]


@given(days, st.sampled_from(["week", "month", "quarter", "year"]))
def test_last_this_and_next_follow_each_other_around_today(today, unit):
    last, this, following = find(f"last {unit}, this {unit}, next {unit}", today, prefer="past")
    assert this.first <= today <= this.last
    assert this.first - last.last == following.first - this.last == timedelta(days=1)


WORDS = "since before after between from and to - of last next past may March ſept Q1 H3 half year years 2 31 9999 2028"


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), min_size=4).map(" ".join), days, preferences)
def test_any_text_gives_ordered_periods_that_point_at_their_words(text, today, prefer):
    found = find(text, today, prefer=prefer)
    assert all(period.first <= period.last and period.label == text[period.start : period.end] for period in found)
    assert all(one.end <= other.start for one, other in pairwise(found))

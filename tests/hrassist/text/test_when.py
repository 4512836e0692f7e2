from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hrassist.errors import Refusal
from hrassist.text import when
from hrassist.text.when import dates, lengths

ZONE = ZoneInfo("Europe/Berlin")
MONDAY = datetime(2027, 3, 1, 9, tzinfo=ZONE)
SEEDED = settings(derandomize=True, max_examples=120, deadline=None, database=None)
NOWS = st.datetimes(datetime(2024, 1, 1), datetime(2040, 1, 1), timezones=st.just(ZONE))


def march(*days):
    return tuple(date(2027, 3, day) for day in days)


def run(first, count):
    return tuple(first + timedelta(days=offset) for offset in range(count))


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("tomorrow", march(2)),
        ("the day after tomorrow", march(3)),
        ("on Thursday", march(4)),
        ("Monday", march(8)),
        ("this Monday", march(1)),
        ("next Thursday", march(11)),
        ("next Wednesday and Thursday", march(10, 11)),
        ("Friday and Monday", march(5, 8)),
        ("Thu-Tue", march(4, 5, 6, 7, 8, 9)),
        ("Tuesday and Wednesday next week", march(9, 10)),
        ("next week on Tuesday", march(9)),
        ("Monday to Wednesday next week", march(8, 9, 10)),
        ("Friday this week and Tuesday next week", march(5, 9)),
        ("Friday and next week", march(5, *range(8, 15))),
        ("next week until Wednesday", march(8, 9, 10)),
        ("next week from Thursday", march(11, 12, 13, 14)),
        ("the week after next", march(*range(15, 22))),
        ("the week of 17 March", march(*range(15, 22))),
        ("the rest of the week", march(*range(1, 8))),
        ("3–7 May", run(date(2027, 5, 3), 5)),
        ("from 3 to 7 May", run(date(2027, 5, 3), 5)),
        ("between 3 and 7 May", run(date(2027, 5, 3), 5)),
        ("May 3-7", run(date(2027, 5, 3), 5)),
        ("3rd to 7th of May 2028", run(date(2028, 5, 3), 5)),
        ("30 May to 2 June 2028", run(date(2028, 5, 30), 4)),
        ("8, 9 and 12 March", march(8, 9, 12)),
        ("from the 28th to 2 Jan", run(date(2027, 12, 28), 6)),
        ("Friday 12 March", march(12)),
        ("the 15th", march(15)),
        ("2027-03-09 to 2027-03-10", march(9, 10)),
        ("25/03", march(25)),
        ("03/25/2027", march(25)),
        ("04.03.2027", march(4)),
        ("Thursday and the day after", march(4, 5)),
        ("9 March to the end of that week", march(9, 10, 11, 12)),
        ("the 9th up to and including the 11th", march(9, 10, 11)),
        ("a week tomorrow", march(9)),
        ("a week on Wednesday", march(10)),
        ("the last working day of July", (date(2027, 7, 30),)),
        ("the day before yesterday", (date(2027, 2, 27),)),
        ("until Wednesday", march(1, 2, 3)),
        ("in two weeks", march(15)),
        ("every Friday in March", march(5, 12, 19, 26)),
        ("24 February", (date(2027, 2, 24),)),
        ("Good Friday to Easter Monday", march(26, 27, 28, 29)),
        ("the first Monday in June", (date(2027, 6, 7),)),
        ("the second week of March", march(*range(8, 15))),
        ("last Friday", (date(2027, 2, 26),)),
    ],
)
def test_days_are_read_whole(text, days):
    reading = when.read(text, MONDAY)
    assert (reading.days, reading.unread, reading.is_window) == (days, [], False)


@pytest.mark.parametrize(
    ("text", "halves"),
    [
        ("Friday morning", {5: "am"}),
        ("this afternoon", {1: "pm"}),
        ("the afternoon of 9 March", {9: "pm"}),
        ("Wednesday afternoon to Friday morning", {3: "pm", 5: "am"}),
        ("Wednesday morning to Friday afternoon", {}),
        ("Tuesday and Wednesday mornings", {2: "am", 3: "am"}),
        ("half a day on Friday, in the morning", {5: "am"}),
    ],
)
def test_half_days_belong_to_the_day_they_are_said_of(text, halves):
    reading = when.read(text, MONDAY)
    assert {day.day: half for day, half in reading.halves.items()} == halves
    assert not reading.unread


def test_a_half_day_may_leave_its_half_unsaid():
    reading = when.read("Thursday and a half day on Friday", MONDAY)
    assert (reading.days, reading.halves) == (march(4, 5), {date(2027, 3, 5): None})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("at 3", {"at": time(15)}),
        ("at 9", {"at": time(9)}),
        ("at 7 in the morning", {"at": time(7), "latest": time(12)}),
        ("10:30", {"at": time(10, 30)}),
        ("12am", {"at": time(0)}),
        ("half past two", {"at": time(14, 30)}),
        ("3 May at 4.15pm", {"at": time(16, 15)}),
        ("after 2", {"earliest": time(14)}),
        ("not before 10", {"earliest": time(10)}),
        ("no later than 4", {"latest": time(16)}),
        ("before noon", {"latest": time(12)}),
        ("tomorrow afternoon", {"earliest": time(12)}),
        ("half eleven", {"at": time(11, 30)}),
        ("between 11 and 2", {"earliest": time(11), "latest": time(14)}),
        ("2-4pm", {"earliest": time(14), "latest": time(16)}),
        ("an hour and a half", {"minutes": 90}),
        ("half an hour", {"minutes": 30}),
        ("45-minute", {"minutes": 45}),
        ("forty-five minutes", {"minutes": 45}),
        ("1.5 hours", {"minutes": 90}),
        ("1h15", {"minutes": 75}),
    ],
)
def test_times_and_lengths(text, expected):
    reading = when.read(text, MONDAY)
    values = {name: getattr(reading, name) for name in ("at", "earliest", "latest", "minutes")}
    assert {name: value for name, value in values.items() if value is not None} == expected
    assert not reading.unread


@pytest.mark.parametrize("text", ["Tuesday or Thursday", "before Friday", "early next week", "from Thursday"])
def test_days_to_choose_from_are_marked(text):
    assert when.read(text, MONDAY).is_window


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("the day before", march(12)),
        ("the two days after", march(18, 19)),
        ("the Monday after", march(22)),
        ("the following week", march(*range(22, 29))),
        ("Friday of that week", march(19)),
        ("the last day", march(17)),
        ("Thursday", march(18)),
        ("the 23rd", march(23)),
        ("June", run(date(2027, 6, 15), 3)),
    ],
)
def test_a_correction_is_counted_from_the_card(text, days):
    reading = when.read_near(text, MONDAY, march(15, 16, 17))
    assert (reading.days, reading.unread) == (days, [])


@pytest.mark.parametrize(("card", "text", "day"), [(3, "the 29th", 29), (0, "the 14th", 14), (5, "Thursday", 6)])
def test_a_correction_on_new_years_eve_does_not_fall_in_the_old_year(card, text, day):
    eve = datetime(2027, 12, 31, 9, tzinfo=ZONE)
    assert when.read_near(text, eve, [eve.date() + timedelta(days=card)]).days == (date(2028, 1, day),)


@pytest.mark.parametrize(("day", "hour", "first"), [(5, 10, 5), (5, 18, 8), (6, 10, 8), (7, 10, 8)])
def test_this_week_is_the_coming_one_once_its_work_is_over(day, hour, first):
    assert when.read("this week", datetime(2027, 3, day, hour, tzinfo=ZONE)).days[0] == date(2027, 3, first)


def test_days_are_counted_in_the_askers_own_working_week():
    assert dates.lasting(date(2027, 3, 4), 2, "day", lambda day: day.weekday() not in (4, 5)) == date(2027, 3, 7)


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("one more day", (1, "day")),
        ("an extra half day", (0.5, "day")),
        ("two and a half days", (2.5, "day")),
        ("a week and a half", (1.5, "week")),
        ("a fortnight later", (2, "week")),
        ("a further thirty minutes", (30, "minute")),
        ("half hr", (30, "minute")),
        ("another 15", (15, "")),
    ],
)
def test_an_amount_is_read_among_other_words(text, length):
    assert lengths.read(text) == length


@pytest.mark.parametrize("text", ["a few days", "a week and two days", "2 or 3 days", "a bit", "0 days"])
def test_a_vague_or_double_amount_is_refused(text):
    with pytest.raises(Refusal, match="how long"):
        lengths.read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("31 April", "no such date as 31 April"),
        ("29 February 2027", "no such date as 29 February 2027"),
        ("2027-13-01", "no such date"),
        ("03/04", "3 April or 4 March"),
        ("Friday 11 March", "Thursday 11 March 2027, not a Friday"),
        ("10 May to 3 May", "before it starts"),
        ("the first week in June", "either of two weeks"),
        ("7-3 May", "before it starts"),
        ("the day after", "from which day"),
        ("3 May … 4 May", "belong together"),
        ("at 25:00", "no such time"),
        ("1 May 2027 to 1 May 2037", "more than 400 days"),
        ("Monday, " * 100, "more than 60 dates"),
    ],
)
def test_what_cannot_be_meant_is_refused_with_the_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        when.read(text, MONDAY)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Monday to Thrusday", "Thrusday"),
        ("from Monday until Easter", "Easter"),
        ("three days next week", "three"),
        ("every Friday", "Friday"),
        ("not Friday", "not"),
        ("Montag", "Montag"),
        ("at 3pm EST", "EST"),
        ("at 10 or 11", "11"),
    ],
)
def test_words_about_time_that_were_not_understood_are_reported(text, word):
    assert word in when.read(text, MONDAY).unread


@pytest.mark.parametrize("text", ["Good morning, may I come in?", "a 1:1 with 2 people", "I sat in the sun", ""])
def test_other_words_are_not_dates(text):
    reading = when.read(text, MONDAY)
    assert not (reading.days or reading.part or reading.has_clock)


@SEEDED
@given(NOWS, st.integers(0, 250), st.integers(0, 40), st.sampled_from(["%d %B", "%b %d", "%Y-%m-%d", "%A %d %B %Y"]))
def test_a_written_range_reads_back_over_any_year_end(now, ahead, length, form):
    days = run(now.date() + timedelta(days=ahead), length + 1)
    reading = when.read(f"off from {days[0]:{form}} to {days[-1]:{form}}", now)
    assert (reading.days, reading.unread) == (days, [])


@SEEDED
@given(NOWS, st.sampled_from(run(MONDAY.date(), 7)))
def test_next_weekday_is_always_in_next_week(now, model):
    (day,) = when.read(f"next {model:%A}", now).days
    assert day.weekday() == model.weekday()
    assert day in when.read("next week", now).days and day > now.date()


PIECES = (
    "next|last|Monday|Fridays|week|month|the week of|in May|31|0|the 30th|29 Feb|May 3|to|and|or|,|not"
    "|from|until|before"
    "|after|back|morning|half day|at 3|9-5pm|0 days|9999 weeks|2.5 days|the next 3 days|in 2 weeks|13/13"
    "|0001-01-01|ſ|İ"
)


@settings(SEEDED, max_examples=600)
@given(NOWS, st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3), max_size=7).map(" ".join))
def test_any_text_is_read_or_refused(now, text):
    try:
        reading = when.read(text, now)
    except Refusal:
        return
    assert list(reading.days) == sorted(set(reading.days))
    assert set(reading.halves) <= set(reading.days)
    assert len(reading.rest) == len(text)

"""Every reader of dates and counts must agree, whichever way they are written."""

from datetime import UTC, date, datetime, timedelta
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.text import calendar_names, numbers, periods, when, written_dates

NOW = datetime(2027, 1, 4, 9, tzinfo=UTC)
FORMS = [
    "{0:%Y-%m-%d}",
    "{0:%Y/%m/%d}",
    "{0:%d.%m.%Y}",
    "{0.day} {0:%B %Y}",
    "{0.day}{0:%b %Y}",
    "{0.day}. {0:%B %Y}",
    "the {0.day}th of {0:%B, %Y}",
    "{0:%B} {0.day}, {0:%Y}",
    "{0:%b}. the {0.day}th {0:%Y}",
]
UNITS = "one two three four five six seven eight nine"
TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
IN_WORDS = [*UNITS.split(), *TEENS.split()]
IN_WORDS += [f"{ten} {unit}".strip() for ten in TENS.split() for unit in ["", *UNITS.split()]]


@given(st.dates(date(2020, 1, 1), date(2035, 12, 31)), st.sampled_from(FORMS), st.sampled_from([str, str.upper]))
def test_all_readers_find_the_same_day(day, form, case):
    text = case(f"on {form.format(day)}, please")

    assert [(found.year, found.month, found.day) for found in written_dates.find(text)] == [day.timetuple()[:3]]
    assert [period[:2] for period in periods.find(text, NOW.date(), prefer="past")] == [(day, day)]
    assert when.read(text, NOW).days == (day,)


@given(st.integers(1, 99), st.sampled_from(" -"), st.sampled_from([str, str.title]))
def test_a_count_in_words_reads_as_its_digits(count, joint, case):
    spelled = case(IN_WORDS[count - 1].replace(" ", joint))

    (period,) = periods.find(f"the last {spelled} days", NOW.date(), prefer="past")
    assert period[:2] == (NOW.date() - timedelta(days=count - 1), NOW.date())
    assert when.read(f"in {spelled} days", NOW).days == (NOW.date() + timedelta(days=count),)
    assert numbers.value_of(spelled) == count


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("03/04/2027", [(4, 3), (3, 4)]),
        ("03.04.27", [(4, 3)]),
        ("04/25/2027", [(4, 25)]),
        ("29 Feb", [(2, 29)]),
        ("29 Feb 2027", []),
        ("31 June", []),
        ("15 marketing staff", []),
    ],
)
def test_a_date_has_only_the_readings_that_exist(text, readings):
    assert [reading for found in written_dates.find(text) for reading in found.readings()] == readings


@given(st.lists(st.sampled_from(["3", "31", "0", "2027", "0000", "/", ".", "-", " ", "May", "ſept", "th", "٣"])))
def test_any_text_gives_dates_in_order_without_overlap(pieces):
    end = 0
    for found in written_dates.find("".join(pieces)):
        assert end <= found.start < found.end
        assert len(list(found.readings())) <= 2
        end = found.end


@pytest.mark.parametrize(("word", "number"), [("Sept", 9), ("MÄRZ", 3), ("aout", 8), ("Enero", 1), ("market", None)])
def test_a_month_is_known_by_its_name(word, number):
    assert calendar_names.month_number(word) == number


def test_words_imply_numbers():
    assert numbers.implied("twice the dozen, or dreißig, by the third") == {2, 12, 30, 3}
    assert numbers.share_of("two", "fifth") == Fraction(2, 5)

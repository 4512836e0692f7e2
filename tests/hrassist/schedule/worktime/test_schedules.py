from datetime import UTC, date, datetime, time
from decimal import Decimal
from zoneinfo import ZoneInfo

from agents.reasoners.builtin.prefill import statements
from hrassist.schedule.worktime import preferences, services, weeks
from hrassist.schedule.worktime.schedules import Schedule, schedules_for, zone_of

MONDAY, FRIDAY = date(2030, 1, 7), date(2030, 1, 11)


def schedule(employee, said="", kind="habit"):
    preferences.remember(employee, statements.read(kind, said))
    return schedules_for([employee])[employee.pk]


def test_a_location_that_nobody_set_up_gets_an_assumed_week(leeds, cast):
    assumed, known = schedule(cast.colleague), schedule(cast.employee)
    assert (assumed.is_assumed, sorted(assumed.week), assumed.hours_on(MONDAY)) == (True, [0, 1, 2, 3, 4], 8)
    assert (known.is_assumed, known.works_on(date(2030, 1, 1)), known.hours_on(date(2030, 1, 1))) == (False, False, 0)


def test_the_stated_zone_wins_over_the_record_and_the_record_over_the_location(leeds, cast):
    person = cast.employee
    for recorded, said, expected in [
        ("no such zone", "", "Europe/London"),
        ("Tokyo Standard Time", "", "Asia/Tokyo"),
        ("Asia/Tokyo", "I'm in Lisbon now", "Europe/Lisbon"),
    ]:
        person.time_zone = recorded
        assert schedule(person, said, "zone").zone.key == zone_of(person).key == expected


def test_a_pattern_overrides_the_week_and_stated_hours_never_change_paid_hours(leeds, cast):
    week = {0: weeks.Day(time(9), time(17), 30), 4: weeks.Day(time(9), time(13))}
    services.set_pattern(cast.employee, week, actor=None)
    found = schedule(cast.employee, "I work 7 to 7pm. On Tuesdays I work 9 to 5", "hours")
    assert found.week == {0: (time(7), time(19)), 4: (time(9), time(13))}
    assert (found.hours_on(MONDAY), found.hours_on(FRIDAY)) == (Decimal("7.5"), 4)


def test_habits_cut_meeting_hours_and_leave_the_day_worked(leeds, cast):
    said = "No meetings before 10. No calls over lunch. Keep Fridays free. Keep Tuesday afternoons free."
    found = schedule(cast.employee, said)
    spans = found.meeting_spans(datetime(2030, 1, 8, tzinfo=UTC), datetime(2030, 1, 14, tzinfo=UTC))
    assert [(a.day, a.hour, b.hour) for a, b in spans] == [
        (8, 10, 12),
        *((day, *hours) for day in (9, 10) for hours in ((10, 12), (13, 17))),
    ]
    assert found.hours_on(FRIDAY) == 8


def test_spans_follow_a_clock_change_skip_holidays_and_are_cut_to_the_window():
    week = dict.fromkeys(range(5), (time(9), time(17)))
    berlin = Schedule(ZoneInfo("Europe/Berlin"), week, {date(2030, 4, 2): "Closed"})
    spans = berlin.meeting_spans(datetime(2030, 3, 29, 10, tzinfo=UTC), datetime(2030, 4, 3, 9, tzinfo=UTC))
    assert [(a.day, a.hour, b.hour) for a, b in spans] == [(29, 10, 16), (1, 7, 15), (3, 7, 9)]


def test_the_number_of_queries_does_not_grow_with_the_people(leeds, cast, django_assert_num_queries):
    for people in ([cast.employee], list(vars(cast).values())):
        with django_assert_num_queries(4):
            assert all(found.works_on(MONDAY) for found in schedules_for(people).values())

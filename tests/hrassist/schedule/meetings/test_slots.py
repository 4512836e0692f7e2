import random
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from hrassist.schedule.meetings import slots
from hrassist.schedule.meetings.slots import Person
from hrassist.schedule.worktime.schedules import Schedule

DUBLIN = ZoneInfo("Europe/Dublin")
MONDAY = date(2027, 2, 8)
WEEK = [MONDAY + timedelta(days=offset) for offset in range(5)]
ASKED = {"minutes": 30, "zone": DUBLIN, "now": datetime(2027, 2, 5, 12, tzinfo=UTC)}
MINUTE = timedelta(minutes=1)


def person(zone="Europe/Dublin", busy=(), **fields):
    return Person(Schedule(ZoneInfo(zone), dict.fromkeys(range(5), (time(9), time(17))), **fields), list(busy))


def monday(hour, minute=0):
    return datetime.combine(MONDAY, time(hour, minute), UTC)


def shown(found):
    return [f"{slot.start.astimezone(DUBLIN):%a %d %H:%M}" for slot in found]


def test_options_fall_on_different_days_and_hours():
    assert shown(slots.find([person()], days=WEEK, **ASKED)) == ["Mon 08 09:00", "Tue 09 11:00", "Wed 10 14:00"]


def test_options_on_one_day_are_hours_apart():
    assert shown(slots.find([person()], days=[MONDAY], **ASKED)) == ["Mon 08 09:00", "Mon 08 11:00", "Mon 08 14:00"]


def test_a_time_minutes_away_is_offered_only_when_nothing_else_is_left():
    assert shown(slots.find([person()], days=[MONDAY], count=1, **ASKED | {"now": monday(9, 58)})) == ["Mon 08 10:30"]
    assert shown(slots.find([person()], days=[MONDAY], **ASKED | {"now": monday(16, 20)})) == ["Mon 08 16:30"]


def test_nine_in_new_york_after_the_clocks_change_is_one_in_the_afternoon_in_utc():
    zone = ZoneInfo("America/New_York")
    now = datetime(2027, 3, 1, 10, tzinfo=zone)
    [slot] = slots.find([person(zone.key)], minutes=30, days=[date(2027, 3, 16)], zone=zone, now=now, at=time(9))
    assert slot.start.isoformat() == "2027-03-16T13:00:00+00:00"


def test_nearest_to_a_taken_time_is_just_before_and_after_it():
    people = [person(busy=[(monday(10), monday(11))])]
    assert slots.find(people, days=[MONDAY], at=time(10, 15), **ASKED) == []
    found = slots.nearest(people, days=[MONDAY], at=time(10, 15), count=2, **ASKED)
    assert shown(found) == ["Mon 08 09:30", "Mon 08 11:00"]


def test_nearest_to_a_full_day_keeps_the_hours_and_the_exclusions():
    people = [person(holidays={MONDAY: "Founders' day"})]
    found = slots.nearest(people, days=[MONDAY], earliest=time(14), excluded_weekdays={1}, **ASKED)
    assert shown(found) == ["Wed 10 14:00", "Thu 11 16:00", "Fri 12 15:00"]


def test_nothing_is_near_when_working_hours_never_overlap():
    assert slots.nearest([person(), person("Australia/Sydney")], days=WEEK, **ASKED) == []


# Each zone with a day on which its clocks change, if they do.
CHANGES = {
    "America/New_York": date(2027, 3, 14),
    "America/St_Johns": date(2027, 11, 7),
    "America/Santiago": date(2027, 9, 5),
    "America/Havana": date(2027, 11, 7),
    "Europe/Dublin": date(2027, 10, 31),
    "Europe/Berlin": date(2027, 3, 28),
    "Africa/Cairo": date(2027, 4, 30),
    "Asia/Kolkata": date(2027, 3, 28),
    "Asia/Kathmandu": date(2027, 10, 31),
    "Australia/Lord_Howe": date(2027, 4, 4),
    "Australia/Adelaide": date(2027, 10, 3),
    "Pacific/Chatham": date(2027, 9, 26),
    "Pacific/Kiritimati": date(2027, 4, 4),
    "Pacific/Pago_Pago": date(2027, 3, 14),
}


def random_case(seed):
    dice = random.Random(seed)
    names = dice.choices(list(CHANGES), k=dice.randint(1, 3))
    around = [CHANGES[dice.choice(names)] + timedelta(days=offset) for offset in range(-2, 3)]
    origin = datetime.combine(around[0], time.min, UTC)

    def clock(first, last):
        return time(dice.randint(first, last), dice.choice([0, 0, 10, 15, 30, 45]))

    def sometimes(value):
        return value if dice.random() < 0.2 else None

    people = []
    for name in names:
        # Hours start after the small hours, in which a clock change makes a time mean two things or none.
        schedule = Schedule(
            ZoneInfo(name),
            {day: (clock(4, 10), clock(14, 22)) for day in dice.sample(range(7), dice.randint(5, 7))},
            holidays=dict.fromkeys(dice.sample(around, dice.randint(0, 1)), "Holiday"),
            meetings_from=sometimes(clock(9, 11)),
            meetings_until=sometimes(clock(13, 16)),
            meeting_free_days=frozenset(dice.sample(range(7), dice.randint(0, 1))),
        )
        starts = [origin + dice.randrange(0, 7200, dice.choice([1, 15])) * MINUTE for _ in range(dice.randint(0, 25))]
        people.append(Person(schedule, [(start, start + dice.choice([5, 30, 60, 240]) * MINUTE) for start in starts]))
    zone = ZoneInfo(dice.choice([*names, dice.choice(list(CHANGES))]))
    hours = dice.choice([{}, {}, {"at": clock(0, 23)}, {"earliest": clock(0, 15), "latest": sometimes(clock(12, 23))}])
    return people, {
        "minutes": dice.choice([15, 20, 30, 45, 60, 120]),
        "days": sorted(dice.sample(around, dice.randint(1, 3))),
        "zone": zone,
        "now": (origin + timedelta(seconds=dice.randrange(-86400, 2 * 86400))).astimezone(zone),
        **hours,
    }


def can_meet_in_minute(someone, instant):
    """Reads the wall clock, and shares no code with the schedules or the slots."""
    schedule, local = someone.schedule, instant.astimezone(someone.schedule.zone)
    opens, closes = schedule.week.get(local.weekday(), (time.min, time.min))
    return (
        opens <= local.time() < closes
        and (schedule.meetings_from or time.min) <= local.time() < (schedule.meetings_until or time.max)
        and local.date() not in schedule.holidays
        and local.weekday() not in schedule.meeting_free_days
        and not any(start <= instant < end for start, end in someone.busy)
    )


def can_meet(people, start, minutes):
    return all(can_meet_in_minute(someone, start + n * MINUTE) for n in range(minutes) for someone in people)


def brute_force(people, *, minutes, days, zone, now, earliest=None, latest=None, at=None):
    origin = datetime.combine(days[0] - timedelta(days=1), time.min, UTC)
    for step in range(0, ((days[-1] - days[0]).days + 3) * 1440, 5):
        start = origin + step * MINUTE
        local = start.astimezone(zone)
        if (
            (local.time() == at if at else local.minute % 15 == 0)
            and local.date() in days
            and start > now
            and (earliest is None or local.time() >= earliest)
            and (latest is None or start + minutes * MINUTE <= datetime.combine(local.date(), latest, zone))
            and can_meet(people, start, minutes)
        ):
            yield start


@pytest.mark.parametrize("batch", range(3))
def test_offered_slots_agree_with_a_check_of_every_minute(batch):
    with_options = 0
    for seed in range(batch * 100, batch * 100 + 100):
        people, asked = random_case(seed)
        possible, found = set(brute_force(people, **asked)), slots.find(people, **asked)
        length = asked["minutes"] * MINUTE
        with_options += bool(found)

        assert all(slot.start in possible and slot.end - slot.start == length for slot in found), seed
        assert all(first.end <= second.start for first, second in pairwise(found)), seed
        left = [start for start in possible if all(abs(start - slot.start) >= length for slot in found)]
        assert len(found) == 3 or not left, seed
        for slot in [] if found else slots.nearest(people, **asked):
            assert slot.start > asked["now"] and can_meet(people, slot.start, asked["minutes"]), seed
        for hour in range(0, 24, 3):
            start = datetime.combine(asked["days"][0], time(hour, seed % 60), UTC)
            assert slots.is_free(people, start, start + length) == can_meet(people, start, asked["minutes"]), seed
    assert 30 < with_options < 90, "The cases should fall on both sides."

from contextlib import suppress
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hrassist.errors import Refusal
from hrassist.schedule.calendars import expansion, reading
from tests.hrassist.schedule.calendars.files import calendar, event

NOW = datetime(2027, 3, 1, tzinfo=UTC)
NINE = ("DTSTART:20270308T090000Z", "DTEND:20270308T100000Z")
NEW_YORK = ("DTSTART;TZID=America/New_York:20270309T090000", "DTEND;TZID=America/New_York:20270309T093000")
WEEKLY = event(*NEW_YORK, "RRULE:FREQ=WEEKLY;COUNT=3")
SECOND = "RECURRENCE-ID;TZID=America/New_York:20270316T090000"


def read(text):
    data = text if isinstance(text, bytes) else text.encode()
    return reading.expand(reading.time_lines(data, "work.ics"), "work.ics", ZoneInfo("Asia/Kolkata"), NOW)


def times(text):
    return [f"{start:%d %H:%M}-{end:%d %H:%M}" for start, end, _ in read(text).busy]


def own_zone(offset):
    rule = ["BEGIN:STANDARD", "DTSTART:16010101T000000", f"TZOFFSETFROM:{offset}", f"TZOFFSETTO:{offset}"]
    zone = ["BEGIN:VTIMEZONE", "TZID:Customized Time Zone", *rule, "END:STANDARD", "END:VTIMEZONE"]
    return calendar(*zone, event("DTSTART;TZID=Customized Time Zone:20270308T090000", "DURATION:PT1H"))


def test_a_series_keeps_its_local_time_when_the_clocks_change():
    assert times(calendar(WEEKLY)) == ["09 14:00-09 14:30", "16 13:00-16 13:30", "23 13:00-23 13:30"]


def test_an_occurrence_can_be_moved():
    moved = event(SECOND, "DTSTART:20270317T180000Z", "DURATION:PT1H")
    assert times(calendar(WEEKLY, moved)) == ["09 14:00-09 14:30", "17 18:00-17 19:00", "23 13:00-23 13:30"]


@pytest.mark.parametrize(
    "parts",
    [
        [event(*NEW_YORK, "RRULE:FREQ=WEEKLY;COUNT=3", "EXDATE;TZID=America/New_York:20270316T090000")],
        [WEEKLY, event(SECOND, "DTSTART:20270316T130000Z", "DURATION:PT30M", "STATUS:CANCELLED")],
    ],
)
def test_an_occurrence_can_be_dropped(parts):
    assert times(calendar(*parts)) == ["09 14:00-09 14:30", "23 13:00-23 13:30"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["DTSTART;VALUE=DATE:20270308"], ["07 18:30-08 18:30"]),
        (["DTSTART;VALUE=DATE:20270308", "DTEND;VALUE=DATE:20270310"], ["07 18:30-09 18:30"]),
        (["DTSTART;VALUE=DATE:20270308", "DTEND;VALUE=DATE:20270308"], ["07 18:30-08 18:30"]),
        (["DTSTART;VALUE=DATE:20270308", "DURATION:P0D"], ["07 18:30-08 18:30"]),
        (
            ["DTSTART;VALUE=DATE:20270308", "DTEND;VALUE=DATE:20270308", "RRULE:FREQ=WEEKLY;COUNT=2"],
            ["07 18:30-08 18:30", "14 18:30-15 18:30"],
        ),
        (['DTSTART;TZID="tzone://Microsoft/Utc":20270308T090000', "DURATION:PT1H"], ["08 09:00-08 10:00"]),
        (["DTSTART;TZID=tzone://Microsoft/Utc:20270308T090000", "DURATION:PT1H"], ["08 09:00-08 10:00"]),
        (["DTSTART:20270308T090000", "DURATION:PT45M"], ["08 03:30-08 04:15"]),
        (["DTSTART;TZID=Pacific Standard Time:20270316T090000", "DURATION:PT1H"], ["16 16:00-16 17:00"]),
        (['DTSTART;TZID="W. Europe Standard Time":20270308T090000', "DURATION:PT1H"], ["08 08:00-08 09:00"]),
        ([*NINE, "STATUS:CANCELLED"], []),
        ([*NINE, "TRANSP:TRANSPARENT"], []),
        ([*NINE, "TRANSP:OPAQUE", "X-MICROSOFT-CDO-BUSYSTATUS:FREE"], []),
        ([*NINE, "TRANSP:TRANSPARENT", "X-MICROSOFT-CDO-BUSYSTATUS:OOF"], ["08 09:00-08 10:00"]),
        ([*NINE, "STATUS:TENTATIVE", "BEGIN:VALARM", "DURATION:PT5M", "END:VALARM"], ["08 09:00-08 10:00"]),
        (["DTSTART:20270308T090000Z"], []),
        (["DTSTART:20200308T090000Z", "DURATION:PT1H"], []),
    ],
)
def test_an_event_is_busy_for_the_right_time(lines, expected):
    assert times(calendar(event(*lines))) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ["DTSTART;TZID=Old depot:20190604T090000"],
        ["DTSTART;TZID=Old depot:20190604T090000", "RRULE:FREQ=WEEKLY;UNTIL=20200101T000000Z"],
        ['DTSTART;TZID="tzone://Microsoft/Custom":20190604T090000'],
        ["DTSTART;TZID=Old depot:20270604T090000", "TRANSP:TRANSPARENT"],
    ],
)
def test_an_undefined_zone_is_no_obstacle_in_an_event_that_blocks_no_coming_time(lines):
    assert times(calendar(event(*lines, "DURATION:PT1H", uid="two"), event(*NINE))) == ["08 09:00-08 10:00"]


def test_a_free_busy_report_is_read_and_known_only_to_its_end():
    periods = ["FREEBUSY:20270308T090000Z/PT1H,20270309T090000Z/20270309T110000Z"]
    periods += ["FREEBUSY;FBTYPE=FREE:20270310T090000Z/PT1H"]
    text = calendar("BEGIN:VFREEBUSY", "DTEND:20270401T000000Z", *periods, "END:VFREEBUSY")
    assert times(text) == ["08 09:00-08 10:00", "09 09:00-09 11:00"]
    assert read(text).known_until == datetime(2027, 4, 1, tzinfo=UTC)


def test_two_people_can_give_one_name_to_different_zones(child_process):
    assert times(own_zone("+0300")) == ["08 06:00-08 07:00"]
    assert times(own_zone("-0700")) == ["08 16:00-08 17:00"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("DTEND", "DT\r\n END").encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\r\n", "\n").encode(),
        lambda text: text.replace("\r\n", "\r").encode(),
        lambda text: text.replace("\r\n", " \r\n\r\n").encode(),
        lambda text: text.encode().replace(b"\xc3\xab", b"\xc3\r\n \xab"),
        lambda text: (calendar() + text).encode(),
    ],
)
def test_a_file_is_read_however_it_was_saved(save):
    assert times(save(calendar(event(*NINE)))) == ["08 09:00-08 10:00"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not an iCalendar"),
        ("<html>Sign in</html>", "is not an iCalendar"),
        (calendar(event(*NINE))[:-20], "is cut short"),
        (calendar(*["BEGIN:VEVENT"] * 9, *["END:VEVENT"] * 9), "damaged"),
        (calendar(event("DTSTART:20270230T090000Z")), "DTSTART cannot be read"),
        (calendar(event(*NINE, "RRULE:FREQ=WEEKLY", "EXDATE:soon")), "EXDATE cannot be read"),
        (calendar(event("DURATION:PT1H")), "without a start"),
        (calendar(event("DTSTART;TZID=Head office:20270308T090000")), "2027-03-08 in the time zone “Head office”"),
        (calendar(event("DTSTART;TZID=Depot:20190308T090000", "RRULE:FREQ=YEARLY")), "time zone “Depot”"),
        (calendar(event(*NINE, "RRULE:FREQ=SECONDLY")), "every second or minute, starting 2027-03-08"),
        (calendar(event(*NINE, "RRULE:FREQ=DAILY;INTERVAL=0")), "no interval"),
        (calendar(event(*NINE, "RRULE:FREQ=SOMETIMES")), "cannot be read"),
        (calendar(event(*NINE, "RRULE:FREQ=HOURLY;BYSETPOS=2")), "never matches"),
    ],
)
def test_a_broken_or_endless_calendar_is_refused_with_its_cause(text, cause, monkeypatch):
    if cause == "never matches":
        monkeypatch.setattr(expansion, "EVENT_CPU_SECONDS", 0.1)
    with pytest.raises(Refusal, match=rf"^work\.ics .*{cause}") as refusal:
        read(text)
    assert "Dentist" not in str(refusal.value)


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [(reading, "MAX_BYTES", "larger than"), (reading, "MAX_LINES", "lines"), (expansion, "MAX_BUSY_TIMES", "busy")],
)
def test_a_calendar_past_a_limit_is_refused(module, limit, cause, monkeypatch):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(Refusal, match=cause):
        read(calendar(WEEKLY))


def test_a_reading_that_takes_too_long_is_stopped(child_process, monkeypatch):
    monkeypatch.setattr(reading, "MAX_SECONDS", 0.01)
    with pytest.raises(Refusal, match="took more than"):
        read(calendar(WEEKLY))


def test_damage_anywhere_gives_busy_times_or_a_refusal():
    whole = calendar(WEEKLY).encode()

    @given(st.integers(0, len(whole)), st.integers(0, 8), st.binary(max_size=4))
    def check(position, removed, added):
        with suppress(Refusal):
            assert all(
                start < end for start, end, _ in read(whole[:position] + added + whole[position + removed :]).busy
            )

    check()

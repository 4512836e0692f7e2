from datetime import UTC, date, datetime

import pytest

from agents.tools.base import ToolContext
from agents.tools.meetings import next_action, parser
from agents.tools.meetings.constraints import MeetingConstraints, Thread
from agents.tools.meetings.tools import find_meeting_times, my_meetings
from hrassist.employees.access import Viewer
from hrassist.employees.models import Column, Employee
from hrassist.schedule.calendars import services as calendars
from hrassist.schedule.calendars.models import Calendar
from hrassist.schedule.leave import services as leave
from hrassist.schedule.meetings import services
from hrassist.system import generations

NOW = datetime(2027, 3, 1, 7, tzinfo=UTC)
BUSY_MORNING = (
    "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:x\r\nBEGIN:VEVENT\r\nUID:{uid}\r\nSUMMARY:Dentist\r\n"
    "DTSTART:20270302T140000Z\r\nDTEND:20270302T170000Z\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)


@pytest.fixture
def context(office):
    return ToolContext(Viewer.of(office.employee.user))


def starts(result):
    return [datetime.fromisoformat(option.shown["start"]) for option in result.offer.options]


@pytest.mark.parametrize(
    ("text", "people", "when", "topic"),
    [
        ("book an hour with Odile and Corwin on Friday", ["Odile", "Corwin"], "Friday", ""),
        ("1:1 with my manager tomorrow to discuss my goals", ["my manager"], "tomorrow", "my goals"),
        ("call about the 5 May launch with Corwin on Friday", ["Corwin"], "Friday", "the 5 May launch"),
        ("meet Corwin, Ysolde and me about the rota next week", ["Corwin", "Ysolde"], "next week", "the rota"),
        ("meet with Corwin real quick on Friday", ["Corwin"], "Friday", ""),
        ("when is Henrike free on Friday?", ["Henrike"], "Friday", ""),
        ("I need about 45 minutes with somebody from HR", ["somebody from HR"], "45 minutes", ""),
    ],
)
def test_a_request_is_cut_into_people_time_and_topic(cast, text, people, when, topic):
    reading = parser.read(text, NOW)
    assert (reading.people, reading.topic) == (people, topic)
    assert when in reading.when and "May" not in reading.when


@pytest.mark.parametrize(
    ("text", "is_amendment"),
    [
        ("can it be an hour instead?", True),
        ("add Odile too", True),
        ("what about Thursday morning?", True),
        ("any other times?", True),
        ("who is Odile?", False),
        ("what is Odile's email?", False),
        ("can I take Friday off?", False),
        ("is Monday a public holiday?", False),
        ("what about my sick leave?", False),
        ("what about parking?", False),
        ("thanks", False),
    ],
)
def test_only_an_amendment_continues_the_request(cast, text, is_amendment):
    assert next_action.continues(text, Thread(people=["Corwin"]).memory) is is_amendment


@pytest.mark.parametrize(
    ("people", "ids"),
    [
        (["my manager", "Corwin"], {"E1", "E4"}),
        (["someone in HR"], {"E3"}),
        (["the Design team"], {"E1"}),
        (["E4", "Corwin Nakamura", "me"], {"E4"}),
    ],
)
def test_people_are_found_by_name_line_and_unit(context, people, ids):
    options = find_meeting_times(context, people).offer.options
    assert [sorted(option.shown["attendees"]) for option in options] == [sorted({"E2", *ids})] * 3


@pytest.mark.parametrize(
    ("people", "when", "reply"),
    [
        (["Ysolde"], "", "could not find Ysolde"),
        (["Corwin Blackwood"], "", "could not find Corwin Blackwood"),
        (["everyone on Probation"], "", "could not find"),
        (["me"], "", "Who would you like to meet?"),
        (["Corwin"], "3 March 2021", "in the past"),
        (["Corwin"], "today at 6am", "already passed"),
        (["Corwin"], "31 April", "April"),
        (["Corwin"], "1 December 2027", "180 days"),
        (["Corwin"], "for 9 hours", "8 hours"),
    ],
)
def test_a_request_that_cannot_be_met_says_why_and_proposes_nothing(context, people, when, reply):
    result = find_meeting_times(context, people, when)
    assert (result.outcome, result.offer) == ("clarify", None)
    assert reply in result.reply


def test_too_many_people_are_refused(context):
    Employee.objects.bulk_create(Employee(employee_id=f"X{n}", name=f"Packer {n}", unit="Stores") for n in range(30))
    generations.advance(generations.EMPLOYEES)
    assert "at most 30 people" in find_meeting_times(context, ["everyone in Stores"]).reply


def test_approved_leave_gives_the_nearest_times_and_is_never_named(office, context):
    holiday = Column.objects.get(key="annual_leave")
    request = leave.submit(
        office.employee, holiday.leave_kind, [date(2027, 3, 3)], {}, actor=office.employee.user, key="k"
    )
    leave.decide(request, actor=office.manager.user, approve=True)
    result = find_meeting_times(ToolContext(Viewer.of(office.colleague.user)), ["Tariq"], "Wednesday")
    assert "no common time" in result.reply and "leave" not in result.observation
    assert [start.day for start in starts(result)] == [4, 5, 8]


def test_a_calendar_is_avoided_and_the_reply_says_which_are_unknown_or_stale(office, context):
    calendars.import_file(office.colleague, BUSY_MORNING.format(uid="1").encode(), "c.ics", actor=None)
    result = find_meeting_times(context, ["Corwin", "Odile"], "tomorrow")
    assert min(starts(result)).hour >= 12
    assert "no calendar for Odile Marchetti and you" in result.reply and "out of date" not in result.reply
    Calendar.objects.update(link="https://calendar.example/c.ics", problem="Down.")
    assert "Corwin Nakamura may be out of date" in find_meeting_times(context, ["Corwin"], "tomorrow").reply


def test_the_copy_of_a_cancelled_meeting_in_a_calendar_blocks_nothing(office, context, book):
    meeting = book(office.employee, office.colleague)
    calendars.import_file(office.colleague, BUSY_MORNING.format(uid=meeting.uid).encode(), "c.ics", actor=None)
    services.cancel(meeting, actor=office.employee.user)
    assert [start.hour for start in starts(find_meeting_times(context, ["Corwin"], "tomorrow at 10"))] == [10]


def test_working_hours_that_never_overlap_are_said_so(office, context):
    Employee.objects.filter(pk=office.colleague.pk).update(time_zone="Asia/Singapore")
    result = find_meeting_times(context, ["Corwin", "Odile"])
    assert result.offer is None and "no free time with Corwin Nakamura" in result.reply


@pytest.mark.parametrize(
    ("to", "label"),
    [
        ("3pm", "Tue 2 Mar, 15:00–15:30"),
        ("Friday at 11", "Fri 5 Mar, 11:00–11:30"),
        ("back an hour", "Tue 2 Mar, 11:00–11:30"),
        ("forward by 15 minutes", "Tue 2 Mar, 09:45–10:15"),
        ("by two weeks", "Tue 16 Mar, 10:00–10:30"),
        ("45 minutes", "Tue 2 Mar, 10:00–10:45"),
        ("15 minutes longer", "Tue 2 Mar, 10:00–10:45"),
    ],
)
def test_a_move_keeps_whatever_is_not_said(office, context, book, to, label):
    book(office.employee, office.colleague)
    assert [option.label for option in my_meetings(context, "move", "with Corwin", to).offer.options] == [label]


def test_nobody_reaches_a_meeting_that_they_are_not_in_or_changes_one_they_did_not_organise(office, context, book):
    theirs = book(office.manager, office.hr, topic="Restructuring")
    assert "no meetings" in my_meetings(context, "list", meeting=theirs.pk).reply
    assert "no meetings" in my_meetings(context, "list", "Odile's meetings").reply
    book(office.manager, office.employee, day=3)
    result = my_meetings(context, "cancel")
    assert (result.outcome, result.offer) == ("denied", None)


@pytest.mark.parametrize(
    ("first", "then", "days", "minutes"),
    [
        ("next week", "Thursday", [11], 30),
        ("next week", "this Thursday", [4], 30),
        ("next week, not Monday, for an hour", "the week after", [16, 17, 18, 19, 20, 21], 60),
        ("tomorrow or Wednesday", "not tomorrow", [3], 30),
        ("Friday", "2-3pm", [5], 60),
        ("Friday", "between 2 and 4", [5], 30),
    ],
)
def test_an_amendment_is_read_against_what_was_said_before(first, then, days, minutes):
    constraints = MeetingConstraints().amended(first, NOW).amended(then, NOW)
    assert ([day.day for day in constraints.days_from(NOW.date())], constraints.minutes) == (days, minutes)

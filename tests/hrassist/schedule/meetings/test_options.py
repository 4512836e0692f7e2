from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.reasoners.builtin.prefill.meetings import next_action, tagging
from agents.tools import registry
from agents.tools.base import ToolContext
from hrassist.employees.access import Viewer
from hrassist.employees.models import Column, Employee
from hrassist.schedule.calendars import services as calendars
from hrassist.schedule.calendars.models import Calendar
from hrassist.schedule.leave import services as leave
from hrassist.schedule.meetings import services
from hrassist.system import generations
from tests.hrassist.schedule.meetings.prefilling import labels, say

NOW = datetime(2027, 3, 1, 7, tzinfo=UTC)
BUSY_MORNING = (
    "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:x\r\nBEGIN:VEVENT\r\nUID:{uid}\r\nSUMMARY:Dentist\r\n"
    "DTSTART:20270302T140000Z\r\nDTEND:20270302T170000Z\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)


@pytest.fixture
def context(office):
    return ToolContext(Viewer.of(office.employee.user))


def find(context, people, when=""):
    return say(context.viewer.employee, f"Book a meeting with {' and '.join(people)} {when}")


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
    reading = tagging.read(text, NOW)
    assert (reading.each("person"), reading.words("topic")) == (people, topic)
    assert when == reading.words("length" if "minutes" in when else "when")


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
def test_only_an_amendment_continues_the_request(context, text, is_amendment):
    assert next_action.continues(text, find(context, ["Corwin"]).memory) is is_amendment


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
    options = find(context, people).offer.options
    assert [sorted(option.shown["attendees"]) for option in options] == [sorted({"E2", *ids})] * 3


@pytest.mark.parametrize(
    ("people", "when", "reply"),
    [
        (["Ysolde"], "", "could not find Ysolde"),
        (["Corwin Blackwood"], "", "could not find Corwin Blackwood"),
        (["everyone on Probation"], "", "could not find"),
        (["me"], "", "Who would you like to meet?"),
        (["Corwin"], "on 3 March 2021", "in the past"),
        (["Corwin"], "today at 6am", "already passed"),
        (["Corwin"], "on 31 April", "no such date as 31 April"),
        (["Corwin"], "1 December 2027", "180 days"),
        (["Corwin"], "for 9 hours", "8 hours"),
    ],
)
def test_a_request_that_cannot_be_met_says_why_and_proposes_nothing(context, people, when, reply):
    result = find(context, people, when)
    assert (result.outcome, result.offer) == ("clarify", None)
    assert reply in result.reply


def test_a_team_meeting_invites_the_askers_team(office):
    assert say(office.manager, "Set up a team meeting on Friday").card.values["people"] == ["E2"]
    assert "nobody else" in say(office.employee, "Set up a team meeting on Friday").reply


def test_too_many_people_are_refused(context):
    Employee.objects.bulk_create(Employee(employee_id=f"X{n}", name=f"Packer {n}", unit="Stores") for n in range(30))
    generations.advance(generations.EMPLOYEES)
    assert "at most 30 people" in find(context, ["everyone in Stores"]).reply


def test_approved_leave_gives_the_nearest_times_and_is_never_named(office, context):
    holiday = Column.objects.get(key="annual_leave")
    request = leave.submit(
        office.employee, holiday.leave_kind, [date(2027, 3, 3)], {}, actor=office.employee.user, key="k"
    )
    leave.decide(request, actor=office.manager.user, approve=True)
    result = find(ToolContext(Viewer.of(office.colleague.user)), ["Tariq"], "Wednesday")
    assert "no common time" in result.reply and "leave" not in result.observation
    assert [start.day for start in starts(result)] == [4, 5, 8]


def test_a_calendar_is_avoided_and_the_reply_says_which_are_unknown_or_stale(office, context):
    calendars.import_file(office.colleague, BUSY_MORNING.format(uid="1").encode(), "c.ics", actor=None)
    result = find(context, ["Corwin", "Odile"], "tomorrow")
    assert min(starts(result)).hour >= 12
    assert "no calendar for Odile Marchetti and you" in result.reply and "out of date" not in result.reply
    Calendar.objects.update(link="https://calendar.example/c.ics", problem="Down.")
    assert "Corwin Nakamura may be out of date" in find(context, ["Corwin"], "tomorrow").reply


def test_the_copy_of_a_cancelled_meeting_in_a_calendar_blocks_nothing(office, context, book):
    meeting = book(office.employee, office.colleague)
    calendars.import_file(office.colleague, BUSY_MORNING.format(uid=meeting.uid).encode(), "c.ics", actor=None)
    services.cancel(meeting, actor=office.employee.user)
    assert [start.hour for start in starts(find(context, ["Corwin"], "tomorrow at 10"))] == [10]


def test_working_hours_that_never_overlap_are_said_so(office, context):
    Employee.objects.filter(pk=office.colleague.pk).update(time_zone="Asia/Singapore")
    result = find(context, ["Corwin", "Odile"])
    assert result.offer is None and "no free time with Corwin Nakamura" in result.reply


@pytest.mark.parametrize(
    ("to", "label"),
    [
        ("to 3pm", "Tue 2 Mar, 15:00–15:30"),
        ("to Friday at 11", "Fri 5 Mar, 11:00–11:30"),
        ("back an hour", "Tue 2 Mar, 11:00–11:30"),
        ("forward by 15 minutes", "Tue 2 Mar, 09:45–10:15"),
        ("by two weeks", "Tue 16 Mar, 10:00–10:30"),
        ("to 45 minutes", "Tue 2 Mar, 10:00–10:45"),
        ("15 minutes longer", "Tue 2 Mar, 10:00–10:45"),
    ],
)
def test_a_move_keeps_whatever_is_not_said(office, context, book, to, label):
    book(office.employee, office.colleague)
    assert labels(say(office.employee, f"Move my meeting with Corwin {to}")) == [label]


def test_nobody_reaches_a_meeting_that_they_are_not_in_or_changes_one_they_did_not_organise(office, context, book):
    theirs = book(office.manager, office.hr, topic="Restructuring")
    assert "no meetings" in registry.call("my_meetings", {"only": [theirs.pk]}, context).reply
    assert "no meetings" in registry.call("call_off_meeting", {"meetings": [theirs.pk]}, context).reply
    assert "no meetings" in registry.call("find_new_time", {"meeting": theirs.pk}, context).reply
    book(office.manager, office.employee, day=3)
    result = say(office.employee, "Cancel my meeting")
    assert (result.outcome, result.offer) == ("denied", None)


@pytest.mark.parametrize(
    ("first", "then", "values"),
    [
        ("next week", "Thursday", {"start": "2027-03-11", "end": "2027-03-11"}),
        ("next week", "this Thursday", {"start": "2027-03-04"}),
        (
            "next week, not Monday, for an hour",
            "the week after",
            {"start": "2027-03-15", "skip_weekdays": ["mon"], "minutes": 60},
        ),
        ("tomorrow or Wednesday", "not tomorrow", {"start": "2027-03-03", "end": "2027-03-03"}),
        ("on Friday", "2-3pm", {"start": "2027-03-05", "at": "14:00:00", "minutes": 60}),
        ("on Friday", "between 2 and 4", {"earliest": "14:00:00", "latest": "16:00:00", "minutes": 30}),
        ("for an hour", "make it 30 minutes longer", {"minutes": 90}),
        ("for 45 minutes", "could it be a quarter of an hour shorter?", {"minutes": 30}),
        ("for 20 minutes", "extend it by half an hour", {"minutes": 50}),
        ("for 20 minutes", "add another 10 minutes", {"minutes": 30}),
        ("on Friday at 11", "make it 30 minutes later", {"at": "11:30:00", "minutes": 30}),
        ("on Tuesday", "move it from Tuesday to Thursday", {"start": "2027-03-04"}),
        ("on Friday at 4pm London time", "make it 10am", {"at": "10:00:00", "zone": ""}),
        ("on Friday", "anything later?", {"start": "2027-03-05", "earliest": "14:30:00"}),
        ("on 31 April for an hour", "Friday", {"start": "2027-03-05", "minutes": 60, "people": ["E4"]}),
        ("on Friday, for 45", "45", {"minutes": 45}),
        ("and Odile", "drop Corwin", {"people": ["E1"]}),
        ("and Ysolde on Friday", "Henrike", {"people": ["E4", "E3"], "start": "2027-03-05"}),
    ],
)
def test_a_follow_up_amends_the_open_card(office, first, then, values):
    result = say(office.employee, f"Book a meeting with Corwin {first}", then)
    assert result.offer and {name: result.card.values[name] for name in values} == values


def test_a_name_that_was_settled_is_not_asked_about_again(office):
    result = say(office.employee, "Book a call with Ysolde on 3 March 2021", "Henrike", "Friday")
    assert result.offer and result.card.values["people"] == ["E3"]


def test_a_booked_hour_made_30_minutes_longer_lasts_90(office, book):
    meeting = book(office.employee, office.colleague)
    services.move(meeting, meeting.start, meeting.start + timedelta(hours=1), actor=office.employee.user)
    assert labels(say(office.employee, "Show my meetings", "make it 30 minutes longer")) == ["Tue 2 Mar, 10:00–11:30"]
    assert labels(say(office.employee, "Make my call with Corwin 20 minutes shorter")) == ["Tue 2 Mar, 10:00–10:40"]


def test_the_new_time_is_kept_while_it_is_asked_which_meeting_moves(office, book):
    book(office.employee, office.colleague)
    book(office.employee, office.colleague, day=3)
    for answer in ("2", "the second one", "the one on Wednesday"):
        assert labels(say(office.employee, "Move my call with Corwin to 3pm", answer)) == ["Wed 3 Mar, 15:00–15:30"]


@pytest.mark.parametrize(
    ("when", "label"),
    [
        ("on Friday at 3pm Berlin time", "Fri 5 Mar, 14:00–14:30"),
        ("at 3pm CET on Friday", "Fri 5 Mar, 14:00–14:30"),
        ("on Friday at 3pm if he has time", "Fri 5 Mar, 15:00–15:30"),
        ("on Friday at 3pm my time", "Fri 5 Mar, 15:00–15:30"),
        ("on Friday at 10am New York time", "Fri 5 Mar, 15:00–15:30"),
        # New York's clocks have gone forward by then, and Dublin's have not.
        ("on 19 March at 10am (New York time)", "Fri 19 Mar, 14:00–14:30"),
    ],
)
def test_a_time_in_a_named_zone_is_offered_on_the_askers_clock(office, when, label):
    Employee.objects.update(time_zone="Europe/Dublin")
    office.employee.user.refresh_from_db()
    assert labels(say(office.employee, f"Book a call with Corwin {when}")) == [label]


@pytest.mark.parametrize(
    ("when", "empty"),
    [
        ("on Friday at 3pm Ruritania time", "start"),
        ("on Friday at 3pm his time", "start"),
        ("on Friday at 3pm IST", "start"),
        ("on 03/04", "start"),
        ("after Easter", "start"),
        ("on Friday, for 45", "minutes"),
        ("for an hour, at half 3", "start"),
        ("every Friday", "start"),
    ],
)
def test_a_doubtful_value_stays_empty_and_the_rest_is_kept(office, when, empty):
    result = say(office.employee, f"Book a call with Corwin {when}")
    assert (result.outcome, result.offer, result.card.values["people"]) == ("clarify", None, ["E4"])
    assert [field.name for field in result.card.missing] == [empty]


def test_only_the_days_named_are_offered(office, context):
    assert {start.day for start in starts(find(context, ["Corwin"], "on Tuesday or Friday"))} == {2, 5}


def test_no_time_before_a_newcomers_first_day_is_offered(office, context):
    Employee.objects.filter(pk=office.colleague.pk).update(hire_date=date(2027, 3, 9))
    result = find(context, ["Corwin"], "tomorrow")
    assert "no common time" in result.reply and min(starts(result)).day == 9


def test_any_words_give_a_result_and_no_call_that_the_tool_rejects(office):
    pieces = (
        "with Corwin|and HR|not|Monday|at 3|31 April|9999-12-31|0001-01-01|to|the week after|an hour|longer|by|back"
        '|9999 weeks|Berlin time|about|the rota|45|morning|any time|without Odile|2-3pm|before|"|0 minutes'
        "|someone in Design"
    )

    @settings(max_examples=120)
    @given(st.sampled_from(["Book a call", "Move my call"]), st.lists(st.sampled_from(pieces.split("|")), max_size=6))
    def check(opening, words):
        result = say(office.employee, " ".join([opening, *words]))
        assert result.reply and result.standing != "bad_call"

    start = datetime(2027, 3, 2, 15, tzinfo=UTC)
    services.book(
        office.employee, [office.colleague], start, start + timedelta(hours=1), actor=office.employee.user, key="k"
    )
    check()

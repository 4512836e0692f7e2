from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.tools import registry
from agents.tools.base import ToolContext
from hrassist.employees.access import Viewer
from hrassist.employees.models import Column, Employee
from hrassist.schedule.calendars import services as calendars
from hrassist.schedule.calendars.models import Calendar
from hrassist.schedule.leave import services as leave
from hrassist.schedule.meetings import services
from hrassist.system import generations
from tests.hrassist.schedule import saying

BUSY_MORNING = (
    "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:x\r\nBEGIN:VEVENT\r\nUID:{uid}\r\nSUMMARY:Dentist\r\n"
    "DTSTART:20270302T140000Z\r\nDTEND:20270302T170000Z\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"
)


@pytest.fixture
def context(office):
    return ToolContext(Viewer.of(office.employee.user))


def say(person, *turns):
    return saying.say(person, *turns, label="meeting_request")


def find(context, people, when=""):
    names = " and ".join(f"[{name}](person)" for name in people)
    return say(
        context.viewer.employee, f"Book a meeting with {names} {f'[{when}](when)' if when[:1].isalnum() else when}"
    )


def labels(result):
    assert result.offer, result.observation
    return [option.label for option in result.offer.options]


def starts(result):
    return [datetime.fromisoformat(option.shown["start"]) for option in result.offer.options]


@pytest.mark.parametrize(
    ("people", "ids"),
    [
        (["my manager", "Corwin"], {"E1", "E4"}),
        (["someone in HR"], {"E3"}),
        (["the Design team"], {"E1"}),
        (["a buyer", "Mrs Marchetti"], {"E1", "E4"}),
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
        (["Corwin"], "[9 hours](length)", "8 hours"),
    ],
)
def test_a_request_that_cannot_be_met_says_why_and_proposes_nothing(context, people, when, reply):
    result = find(context, people, when)
    assert (result.outcome, result.offer) == ("clarify", None)
    assert reply in result.reply


def test_a_team_meeting_invites_the_askers_team(office):
    assert say(office.manager, "Set up a [team](person) meeting on [Friday](when)").card.values["people"] == ["E2"]
    assert "nobody else" in say(office.employee, "Set up a [team](person) meeting on [Friday](when)").reply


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
        ("to [3pm](when)", "Tue 2 Mar, 15:00–15:30"),
        ("to [Friday 11](when)", "Fri 5 Mar, 11:00–11:30"),
        ("back [an hour](shift)", "Tue 2 Mar, 11:00–11:30"),
        ("[15 minutes sooner](shift)", "Tue 2 Mar, 09:45–10:15"),
        ("by [two weeks](shift)", "Tue 16 Mar, 10:00–10:30"),
        ("to [45](length)", "Tue 2 Mar, 10:00–10:45"),
        ("[15 minutes longer](longer)", "Tue 2 Mar, 10:00–10:45"),
        ("to end at [10:20](new_end)", "Tue 2 Mar, 10:00–10:20"),
        ("to [Friday at the same time](when)", "Fri 5 Mar, 10:00–10:30"),
    ],
)
def test_a_move_keeps_whatever_is_not_said(office, context, book, to, label):
    book(office.employee, office.colleague)
    assert labels(say(office.employee, f"meeting_change | Move my meeting with [Corwin](person) {to}")) == [label]


def test_nobody_reaches_a_meeting_that_they_are_not_in_or_changes_one_they_did_not_organise(office, context, book):
    theirs = book(office.manager, office.hr, topic="Restructuring")
    assert "no meetings" in registry.call("my_meetings", {"only": [theirs.pk]}, context).reply
    assert "no meetings" in registry.call("call_off_meeting", {"meetings": [theirs.pk]}, context).reply
    assert "no meetings" in registry.call("find_new_time", {"meeting": theirs.pk}, context).reply
    book(office.manager, office.employee, day=3)
    result = say(office.employee, "meeting_cancel | Cancel my meeting")
    assert (result.outcome, result.offer) == ("denied", None)
    assert say(office.employee, "meeting_list | What is on [Odile](person)'s calendar?").outcome == "denied"


@pytest.mark.parametrize(
    ("first", "then", "values"),
    [
        ("[next week](when)", "[Thursday](when)", {"start": "2027-03-11", "end": "2027-03-11"}),
        ("[next week](when)", "[this Thursday](when)", {"start": "2027-03-04"}),
        (
            "[next week](when), not [Monday](except), for [an hour](length)",
            "[the week after](shift)",
            {"start": "2027-03-15", "skip_weekdays": ["mon"], "minutes": 60},
        ),
        ("[tomorrow or Wednesday](when)", "not [tomorrow](except)", {"start": "2027-03-03", "end": "2027-03-03"}),
        ("[13 April at 10](when)", "sorry, [the 15th](when)", {"start": "2027-04-15", "at": "10:00:00"}),
        ("[Friday](when)", "[the week after](shift)", {"start": "2027-03-12", "end": "2027-03-12"}),
        ("[12 March at 10](when)", "she is out, so [the day after](when)", {"start": "2027-03-15", "at": "10:00:00"}),
        ("[12 March](when)", "sorry, [April](when), not [March](aside)", {"start": "2027-04-12", "end": "2027-04-12"}),
        ("[Friday](when)", "add [Odile](person) from [Design](person)", {"people": ["E4", "E1"]}),
        ("[Friday at 10](when)", "[3pm](when), not [10](except)", {"at": "15:00:00"}),
        ("[Friday](when)", "[2](when)[.15pm](length)", {"at": "14:15:00", "minutes": 30}),
        ("[Friday](when)", "just add [Odile](person)", {"people": ["E4", "E1"]}),
        ("[Friday](when)", "extend it to [45 minutes](longer)", {"minutes": 45}),
        ("[Friday](when)", "[20 minutes](length), [2-4pm](when)", {"minutes": 20, "at": None, "latest": "16:00:00"}),
        ("[Friday](when)", "[2-3pm](when)", {"start": "2027-03-05", "at": "14:00:00", "minutes": 60}),
        ("[Friday](when)", "[between 2 and 4](when)", {"earliest": "14:00:00", "latest": "16:00:00", "minutes": 30}),
        ("[Friday](when)", "not [before 10](except)", {"start": "2027-03-05", "earliest": "10:00:00"}),
        ("for [an hour](length)", "make it [30 minutes longer](longer)", {"minutes": 90}),
        ("for [45 minutes](length)", "[a quarter of an hour shorter](shorter)?", {"minutes": 30}),
        ("for [20 minutes](length)", "give it [another 10](longer)", {"minutes": 30}),
        ("[Friday at 11](when)", "make it [30 minutes later](shift)", {"at": "11:30:00", "minutes": 30}),
        ("[Tuesday](when)", "move it from [Tuesday](old) to [Thursday](when)", {"start": "2027-03-04"}),
        ("[Friday at 4pm](when) [London time](zone)", "make it [10am](when)", {"at": "10:00:00", "zone": ""}),
        ("[Friday](when)", "anything [later](shift)?", {"start": "2027-03-05", "earliest": "14:30:00"}),
        ("[31 April](when) for [an hour](length)", "[Friday](when)", {"start": "2027-03-05", "minutes": 60}),
        ("[Friday](when), for 45", "45", {"minutes": 45}),
        ("and [Odile](person)", "drop [Corwin](drop)", {"people": ["E1"]}),
        ("[Friday](when)", "add [Odile](person)", {"people": ["E4", "E1"]}),
        ("[Friday](when)", "with [Odile](person) instead", {"people": ["E1"]}),
        ("and [Ysolde](person) [Friday](when)", "[Henrike](person)", {"people": ["E4", "E3"], "start": "2027-03-05"}),
    ],
)
def test_a_follow_up_amends_the_open_card(office, first, then, values):
    result = say(office.employee, f"Book a meeting with [Corwin](person) {first}", then)
    assert result.offer and {name: result.card.values[name] for name in values} == values


@pytest.mark.parametrize(
    "turns",
    [
        ["book [corwin](person) and odile on [friday](when)"],
        ["Book [Corwin](person), Odile and me on [Friday](when)"],
        ["Book [Corwin](person), sorry, [Odile](person)"],
        ["Book [Corwin](person) and [Odile](person)", "[Henrike](person) instead"],
    ],
)
def test_it_asks_when_a_name_may_or_may_not_be_a_guest(office, turns):
    result = say(office.employee, *turns)
    assert result.offer is None and "whether to invite" in result.reply


def test_a_name_that_was_settled_is_not_asked_about_again(office):
    result = say(
        office.employee, "Call [Ysolde](person) on [3 March 2021](when)", "[Henrike](person)", "[Friday](when)"
    )
    assert result.offer and result.card.values["people"] == ["E3"]


def test_a_booked_hour_made_30_minutes_longer_lasts_90(office, book):
    meeting = book(office.employee, office.colleague)
    services.move(meeting, meeting.start, meeting.start + timedelta(hours=1), actor=office.employee.user)
    assert labels(
        say(office.employee, "meeting_list | My meetings", "meeting_change | make it [30 minutes longer](longer)")
    ) == ["Tue 2 Mar, 10:00–11:30"]
    assert labels(say(office.employee, "meeting_change | Make my call [20 minutes shorter](shorter)")) == [
        "Tue 2 Mar, 10:00–10:40"
    ]


def test_the_new_time_is_kept_while_it_is_asked_which_meeting_moves(office, book):
    book(office.employee, office.colleague)
    book(office.employee, office.colleague, day=3)
    for answer in ("2", "the second one", "the one on [Wednesday](old)"):
        assert labels(say(office.employee, "meeting_change | Move my call to [3pm](when)", answer)) == [
            "Wed 3 Mar, 15:00–15:30"
        ]


@pytest.mark.parametrize(
    ("when", "label"),
    [
        ("[on Friday at 3pm](when) [Berlin time](zone)", "Fri 5 Mar, 14:00–14:30"),
        ("at [3pm](when) [CET](zone) on [Friday](when)", "Fri 5 Mar, 14:00–14:30"),
        ("[Friday at 3pm](when) [my time](zone)", "Fri 5 Mar, 15:00–15:30"),
        ("[Friday at 10am](when) [New York time](zone)", "Fri 5 Mar, 15:00–15:30"),
        # New York's clocks have gone forward by then, and Dublin's have not.
        ("[19 March at 10am](when) ([New York time](zone))", "Fri 19 Mar, 14:00–14:30"),
    ],
)
def test_a_time_in_a_named_zone_is_offered_on_the_askers_clock(office, when, label):
    Employee.objects.update(time_zone="Europe/Dublin")
    office.employee.user.refresh_from_db()
    assert labels(say(office.employee, f"Book a call with [Corwin](person) {when}")) == [label]


@pytest.mark.parametrize(
    ("when", "empty"),
    [
        ("[Friday at 3pm](when) [Ruritania time](zone)", "start"),
        ("[Friday at 3pm](when) [his time](zone)", "start"),
        ("[Friday at 3pm](when) IST", "start"),
        ("[03/04](when)", "start"),
        ("[after Easter](when)", "start"),
        ("[Friday](when), for 45", "minutes"),
        ("[Friday](when), or else 9 March", "start"),
        ("for [an hour](length), [at teatime](when)", "start"),
        ("[every Friday](when)", "start"),
        ("weekly, from [Friday](when)", "start"),
    ],
)
def test_a_doubtful_value_stays_empty_and_the_rest_is_kept(office, when, empty):
    result = say(office.employee, f"Book a call with [Corwin](person) {when}")
    assert (result.outcome, result.offer, result.card.values["people"]) == ("clarify", None, ["E4"])
    assert [field.name for field in result.card.missing] == [empty]


def test_only_the_days_named_are_offered(office, context):
    assert {start.day for start in starts(find(context, ["Corwin"], "on Tuesday or Friday"))} == {2, 5}


def test_no_time_before_a_newcomers_first_day_is_offered(office, context):
    Employee.objects.filter(pk=office.colleague.pk).update(hire_date=date(2027, 3, 9))
    result = find(context, ["Corwin"], "tomorrow")
    assert "no common time" in result.reply and min(starts(result)).day == 9


def test_any_words_in_any_role_give_a_result_and_no_call_that_the_tool_rejects(office):
    pieces = (
        "Corwin|HR|not|Monday|at 3|31 April|9999-12-31|0001-01-01|the week after|an hour|9999 weeks|Berlin time|45"
        "|morning|any time|2-3pm|before|0 minutes|someone in Design|half|2.5 days|noon|9999 months|next week|from"
    )
    roles = "when old half back length except shift longer shorter new_start new_end person drop topic zone aside"
    spans = st.builds("[{}]({})".format, st.sampled_from(pieces.split("|")), st.sampled_from(roles.split()))
    turns = st.lists(st.lists(spans, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=2)
    kinds = ["meeting_request", "meeting_change", "meeting_cancel", "leave_request", "leave_change", "leave_cancel"]

    @settings(max_examples=150)
    @given(st.sampled_from(kinds), st.sampled_from(["", "[Friday](when) "]), turns)
    def check(label, opening, turns):
        result = saying.say(office.employee, opening + turns[0], *turns[1:], label=label)
        assert result.reply and result.standing != "bad_call"

    holiday = Column.objects.get(key="annual_leave").leave_kind
    leave.submit(
        office.employee, holiday, [date(2027, 3, 8), date(2027, 3, 9)], {}, actor=office.employee.user, key="k"
    )
    start = datetime(2027, 3, 2, 15, tzinfo=UTC)
    services.book(
        office.employee, [office.colleague], start, start + timedelta(hours=1), actor=office.employee.user, key="k"
    )
    check()

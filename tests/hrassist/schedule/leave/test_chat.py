"""Today is Wednesday 3 March 2027."""

from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest

from agents import services
from agents.loop import proposals, settling
from agents.reasoners.builtin.prefill import absences
from agents.reasoners.builtin.prefill.leave import next_action
from agents.reasoners.planning import planner
from agents.tools import registry
from agents.tools.base import Request, Result, ToolContext
from agents.tools.leave import warnings
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.schedule.calendars.busy import uid_digest
from hrassist.schedule.calendars.models import Calendar
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.meetings.models import Meeting
from policies.answers import Extract
from tests import scripted_model
from tests.hrassist.schedule.leave.booking import approved, clock_fixture, kind, march, now_is, request  # noqa: F401

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture(autouse=True)
def proposals_outlast_the_fixed_clock(monkeypatch):
    """A proposal is stamped with the real time."""
    monkeypatch.setattr(settling, "LIFETIME", timedelta(days=36500))


def say(person, *turns, choose=next_action.act):
    """The last result of a talk that has already been routed to the leave agent."""
    viewer, memory = Viewer.of(person.user), {}
    for text in turns:
        assert not memory or next_action.continues(text, memory), text
        _, call = choose(Request(viewer, text, text, memory, bool(memory)), [])
        result = call if isinstance(call, Result) else registry.call(call.tool, call.arguments, ToolContext(viewer))
        memory = {"question": text, **result.memory}
    return result


def offered(result):
    assert result.offer, result.observation
    days = result.offer.options[0].shown["days"]
    return " ".join(str(int(day["date"][-2:])) + day["part"].replace("full", "") for day in days)


def test_leave_is_proposed_then_requested_once_and_then_cancelled(cast, smtp):
    user = cast.employee.user
    conversation = services.start_conversation(user)
    run = services.ask(user, "Please book next Friday and Monday off", conversation)
    assert "Friday 12 March 2027 to Monday 15 March 2027" in run.answer and "would leave 10 days" in run.answer
    assert not LeaveRequest.objects.exists()

    done = services.ask(user, "yes", conversation)
    proposals.confirm(run.proposal, 1)
    leave = LeaveRequest.objects.get()
    assert (leave.amount, leave.status, leave.approver) == (2, "pending", cast.manager)
    assert "An email to Odile Marchetti" in done.answer

    services.ask(user, "actually, cancel it", conversation)
    assert now_is(leave) == ["pending"]
    services.ask(user, "yes", conversation)
    assert now_is(leave) == ["cancelled"]


def test_a_model_proposes_through_the_same_tool_and_the_reply_admits_that_no_mail_went(cast, model):
    model.script(
        scripted_model.calls(
            scripted_model.call("request_leave", start="2027-03-05", end="2027-03-05", start_part="morning")
        )
    )
    user = cast.employee.user
    run = services.ask(user, "I'd like Friday morning off", services.start_conversation(user))
    assert run.reasoner == "model" and "Friday 5 March 2027 (morning)" in run.answer
    assert "no message was sent" in proposals.confirm(run.proposal, 1).answer
    assert LeaveRequest.objects.get().amount == 0.5


@pytest.mark.parametrize(
    ("turns", "days"),
    [
        ("Book Friday afternoon to Tuesday off", "5pm 8 9"),
        ("Book 11-12 March off | just Friday", "12"),
        ("Book 11-12 March off | Monday too", "11 12 15"),
        ("Book 11-12 March off | make Friday a half day | the morning", "11 12am"),
        ("Book 11-12 March off | make it three days", "11 12 15"),
        ("Book next week off | not Wednesday", "8 9 11 12"),
        ("I want to book some leave | tomorrow", "4"),
        ("Book a half day off | Monday | afternoon", "8pm"),
        ("Book 31 April off | I meant 31 March", "31"),
        ("Book Friday off, Corwin will cover", "5"),
        ("Book Monday off, my driving test is on 11 March", "8"),
        ("Book Monday off because we move house on 10 March", "8"),
        ("I need leave because my driving test is on 11 March", "11"),
        ("I have a test on 11 March, book that day and 12 March off", "11 12"),
        ("Book Monday and 10 March off", "8 10"),
        ("I'm off from the afternoon of 12 April until the morning of 15 April", "12pm 13 14 15am"),
        ("Book 10 May to 12 May off, the last day is only a half day", "10 11 12am"),
        ("Book 14 to 16 June off, with a half day on the 16th", "14 15 16am"),
        ("Book 14 to 16 June off | a half day on the 14th", "14pm 15 16"),
        ("Book 14 to 16 June off | the last day is a half day | make it a full day", "14 15 16"),
        ("Book 14 to 16 June off | until the 18th", "14 15 16 17 18"),
        ("Book 14 to 16 June off | back on Friday", "14 15 16 17"),
        ("Book 14 to 16 June off | start on the 11th", "11 14 15 16"),
        ("Book 14 to 16 June off | a day shorter", "14 15"),
        ("Book 14 to 16 June off | make it a week later", "21 22 23"),
        ("I need two hours off on Monday", "8hours"),
    ],
)
def test_the_days_follow_the_conversation(cast, turns, days):
    assert offered(say(cast.employee, *turns.split(" | "))) == days


def test_the_kind_follows_the_conversation(cast):
    reply = say(cast.employee, "Book Friday to Monday off").reply
    assert "**2 days of annual leave**: Friday 5 March 2027 to Monday 8 March 2027." in reply
    assert "1 day of sick leave" in say(cast.employee, "I am unwell and need today off").reply
    assert "1 day of sick leave" in say(cast.employee, "Book Friday off", "use sick leave instead").reply


@pytest.mark.parametrize(
    ("text", "outcome", "reason"),
    [
        ("Book 1 March off", "clarify", "in the past"),
        ("Book 30 February off", "clarify", "no such date"),
        ("Book 22 March off", "clarify", "overlaps"),
        ("Book all of June off", "clarify", "11 days of annual leave available"),
        ("Book Monday or Tuesday off", "clarify", "leaves the days open"),
        ("Book Monday to Easter off", "clarify", "Easter"),
        ("Book paternity leave on Monday", "clarify", "no leave called “paternity”"),
        ("Book Monday off or so, maybe 3", "clarify", "could not work out “3”"),
        ("Book 8 March off going right up through to about 12 March", "clarify", "belong together"),
        ("Book Monday off for Corwin", "denied", "only for yourself"),
        ("Cancel Corwin's leave on Monday", "denied", "only for yourself"),
    ],
)
def test_nothing_is_proposed_on_a_doubt(cast, text, outcome, reason):
    request(cast.employee, march(22))
    result = say(cast.employee, text)
    assert (result.outcome, result.offer) == (outcome, None) and reason in result.reply


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Move my leave from 11 to 12 March to 16 to 17 March", "16 17"),
        ("I'd like to move my leave to 22 March", "22 23"),
        ("Move my holiday to the week after next", "18 19"),
        ("Move my leave on 11 March to 15 March", "12 15"),
        ("Change my March leave to 16 to 18 March", "16 17 18"),
        ("move my leave to the following week", "18 19"),
        ("Move my leave by two days earlier", "9 10"),
        ("Shorten my leave by a day", "11"),
        ("Extend my leave until Tuesday", "11 12 15 16"),
        ("Extend my leave by a day", "11 12 15"),
        ("Shorten my leave to 11 March", "11"),
        ("Cancel my leave on 12 March", "11"),
    ],
)
def test_a_change_is_proposed_in_place_of_the_request(cast, text, days):
    leave = approved(cast.employee, march(11, 12))
    result = say(cast.employee, text)
    assert offered(result) == days
    assert result.offer.options[0].details["draft"]["replacing"] == leave.pk


def test_it_asks_which_request_is_meant(cast):
    request(cast.employee, march(8))
    request(cast.employee, march(15))
    assert offered(say(cast.employee, "Move my leave to 23 March", "the one on 15 March")) == "23"


def test_the_assistant_links_the_page_and_never_decides(cast):
    leave = request(cast.employee, march(8))
    result = say(cast.manager, "Approve Tariq's leave")
    assert result.offer is None and result.links == [f"/leave/{leave.pk}/"] and now_is(leave) == ["pending"]
    assert say(cast.colleague, "Approve Tariq's leave").links == []
    assert "**pending** with Odile Marchetti" in say(cast.employee, "Has my leave been approved?").reply


def test_peers_learn_that_someone_is_away_and_never_why(cast):
    Employee.objects.filter(pk=cast.colleague.pk).update(manager=cast.manager)
    cast.colleague.refresh_from_db()
    cast.colleague.user.refresh_from_db()
    request(cast.employee, march(8), leave="sick_leave")
    request(cast.employee, march(10))

    def told(person, text="Who in my team is away next week?"):
        return say(person, text, choose=absences.next_action).reply

    assert "sick leave, Monday 8 March 2027" in told(cast.manager) and "not yet approved" in told(cast.manager)
    assert "sick leave" in told(cast.hr, "Is Tariq off on Monday?")
    assert "**Tariq Whitlock**: away, Monday 8 March 2027\n" in told(cast.colleague)
    assert "10 March" not in told(cast.colleague) and "sick" not in told(cast.colleague, "Who is off sick on Monday?")
    clash = say(cast.colleague, "Book Monday off").reply
    assert "Also away in your team: Tariq Whitlock (Monday 8 March 2027)" in clash and "sick" not in clash


def test_a_meeting_clashes_only_with_its_own_half_of_the_day(cast):
    start, end = (datetime(2027, 3, 8, hour, tzinfo=UTC) for hour in (10, 11))
    meeting = Meeting.objects.create(organiser=cast.hr, start=start, end=end, key="k")
    meeting.attendees.set([cast.hr, cast.employee])
    assert "10:00 with Henrike Abara" in say(cast.employee, "Book Monday morning off").reply
    assert "meeting" not in say(cast.employee, "Book Monday afternoon off").reply


@pytest.mark.parametrize(
    ("heading", "clause", "is_quoted"),
    [
        ("Annual leave", "Ask ten days in advance.", True),
        ("Booking time off", "Give a week's notice.", True),
        ("Annual leave", "You get 25 days.", False),
        ("Resignation", "Give a month's notice; annual leave is paid out.", False),
        ("Parental leave", "Give eight weeks' notice of your leave.", False),
        ("Sick leave", "Give notice by nine.", False),
    ],
)
def test_only_the_notice_rule_of_that_leave_is_quoted(cast, heading, clause, is_quoted):
    hit = SimpleNamespace(document="Handbook", headings=[heading], passage=clause)
    assert warnings._is_notice_for(Extract.whole(hit), kind()) == is_quoted


@pytest.mark.parametrize(
    "text",
    [
        "How early must I ask for a week off?",
        "Could I have Monday off if my trial period is still running?",
        "Have I got enough leave for next week?",
        "Is Friday a day off?",
        "How do I withdraw a leave request?",
        "Can I take unpaid leave?",
        "I need to work from home on Monday",
        "My leave got declined, what can I do?",
        "I was off last week. Who is my manager?",
    ],
)
def test_a_question_about_leave_is_no_request(cast, text):
    viewer = Viewer.of(cast.employee.user)
    assert next_action.act(Request(viewer, text, text), []) is None
    assert absences.next_action(Request(viewer, text, text), []) is None
    assert not next_action.continues(text, {"card": {"request_leave": {"kind": ""}}})


def test_the_askers_calendar_clashes_too_but_an_invitation_is_not_named_twice(cast):
    def at(day, hour):
        return datetime(2027, 3, day, hour, tzinfo=UTC)

    meeting = Meeting.objects.create(organiser=cast.hr, start=at(8, 9), end=at(8, 10), key="k")
    meeting.attendees.set([cast.hr, cast.employee])
    busy = Calendar.objects.create(employee=cast.employee).busy_times
    busy.create(start=at(8, 9), end=at(8, 10), uid_digest=uid_digest(str(meeting.uid)))
    busy.create(start=at(8, 15), end=at(8, 16))
    busy.create(start=at(9, 0), end=at(12, 0))
    assert "busy then: Monday 8 March 2027, 15:00–16:00." in say(cast.employee, "Book Monday off").reply
    assert "busy" not in say(cast.employee, "Book Monday morning off").reply
    assert "10 March 2027, all day." in say(cast.employee, "Book 10 March off").reply
    assert "busy" not in say(cast.colleague, "Book Monday off").reply


@pytest.mark.parametrize("text", ["I don't want to take 8 March off", "I'm not taking Monday off after all"])
def test_not_wanting_a_day_off_never_requests_it(cast, text):
    assert not say(cast.employee, text).offer
    request(cast.employee, march(8))
    assert say(cast.employee, text).offer.action == "withdraw_leave"


@pytest.mark.parametrize(
    "question", ["I moved house on Monday, can I take a day off?", "my son is ill, who do I speak to"]
)
def test_asking_what_is_allowed_or_whom_to_ask_goes_to_the_handbook(cast, question):
    assert planner.plan(question, {})[0].intents[0] in ("policy", "eligibility")


@pytest.mark.parametrize(
    ("turns", "start", "end"),
    [
        ("Book 7 to 18 June off | actually make it the 8th to the 18th", "2027-06-08", "2027-06-18"),
        ("Book 28 June to 2 July off | make it the 29th to the 1st", "2027-06-29", "2027-07-01"),
        ("Book 1 to 2 June off | make it the 28th to the 31st", "2027-05-28", "2027-05-31"),
        ("Book 6 to 7 June 2028 off | make it 8 to 9 June", "2028-06-08", "2028-06-09"),
        ("Book 7 to 8 June off | make it 6 to 7 April", "2027-04-06", "2027-04-07"),
        ("Book 7 to 8 June off | until the 31st", "2027-06-07", None),
    ],
)
def test_a_follow_up_reads_its_dates_from_the_card(cast, turns, start, end):
    values = say(cast.employee, *turns.split(" | ")).card.values
    assert (values["start"], values["end"]) == (start, end)


def test_a_change_without_new_days_opens_the_request_for_editing(cast):
    request(cast.employee, march(8))
    leave = request(cast.employee, [date(2027, 4, 6)])
    result = say(cast.employee, "I need to change my April leave")
    assert (result.offer, result.card.values["request"], result.card.values["start"]) == (None, leave.pk, "2027-04-06")

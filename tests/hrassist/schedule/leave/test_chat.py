"""Today is Wednesday 3 March 2027."""

from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest

from agents import services
from agents.loop import proposals, settling
from agents.tools import registry
from agents.tools.base import ToolContext
from agents.tools.leave import warnings
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.schedule.calendars.busy import uid_digest
from hrassist.schedule.calendars.models import Calendar
from hrassist.schedule.leave import services as leave_services
from hrassist.schedule.leave.models import LeaveKind, LeaveRequest
from hrassist.schedule.meetings.models import Meeting
from policies.answers import Extract
from tests import scripted_model
from tests.hrassist.schedule import saying
from tests.hrassist.schedule.leave.booking import approved, clock_fixture, kind, march, now_is, request  # noqa: F401

pytestmark = pytest.mark.usefixtures("clock")


@pytest.fixture(autouse=True)
def proposals_outlast_the_fixed_clock(monkeypatch):
    """A proposal is stamped with the real time."""
    monkeypatch.setattr(settling, "LIFETIME", timedelta(days=36500))


def say(person, *turns, label="leave_request"):
    return saying.say(person, *turns, label=label)


def offered(result):
    assert result.offer, result.observation
    days = result.offer.options[0].shown["days"]
    return " ".join(str(int(day["date"][-2:])) + day["part"].replace("full", "") for day in days)


def test_leave_is_proposed_then_requested_once_and_then_cancelled(cast, smtp, labelled):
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

    services.ask(user, labelled("> leave_cancel | actually, cancel it"), conversation)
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
    assert "no email was sent" in proposals.confirm(run.proposal, 1).answer
    assert LeaveRequest.objects.get().amount == 0.5


@pytest.mark.parametrize(
    ("turns", "days"),
    [
        ("Book [Friday afternoon to Tuesday](when) off", "5pm 8 9"),
        ("Book [11-12 March](when) off > just [Friday](when)", "12"),
        ("Book [11-12 March](when) off > [Monday](when) too", "11 12 15"),
        ("Book [11-12 March](when) off > make [Friday a half](half)", "11 12am"),
        ("Book [11-12 March](when) off > make it [three days](length)", "11 12 15"),
        ("Book [11-12 March](when) off > [the week after](shift)", "18 19"),
        ("Book [11-12 March](when) off > [an extra half day](longer)", "11 12 15am"),
        ("Book [next week](when) off > not [Wednesday](except)", "8 9 11 12"),
        ("I want to book some leave > [tomorrow](when)", "4"),
        ("I want [three days](length) off > from [Monday](when)", "8 9 10"),
        ("I am away from [Monday](when) > [Wednesday](when)", "8 9 10"),
        ("Book [a half day](half) off > [Monday](when) > [afternoon](half)", "8pm"),
        ("Book [Monday afternoon](when) off > sorry, [Tuesday](when)", "9pm"),
        ("Book [31 April](when) off > I meant [31 March](when)", "31"),
        ("Book [Monday](when) off, my driving test is on [11 March](aside)", "8"),
        ("Book a day off on next [Friday](when)", "12"),
        ("Book [Monday](when) and [10 March](when) off", "8 10"),
        ("Off until [Friday](when)", "3 4 5"),
        ("[Two weeks](length) from [15 March](when)", "15 16 17 18 19 22 23 24 25 26"),
        ("[1.5 days](length) from [Thursday afternoon](when)", "4pm 5"),
        ("Off from [Monday](when), back on [Thursday](back)", "8 9 10"),
        ("Off [from the afternoon of 12 April until the morning of 15 April](when)", "12pm 13 14 15am"),
        ("Off [from lunchtime on 12 April until the 14th](when)", "12pm 13 14"),
        ("Off [10 May to 12 May](when), [the last day is only a half day](half)", "10 11 12am"),
        ("Off [14 to 16 June](when), with [a half day on the 16th](half)", "14 15 16am"),
        ("Off [14 to 16 June](when) > [the 14th only from midday](half)", "14pm 15 16"),
        ("Off [14 to 16 June](when) > [last day half](half) > [a full day](half) after all", "14 15 16"),
        ("Off [14 to 16 June](when) > until [the 18](new_end)", "14 15 16 17 18"),
        ("Off [14 to 16 June](when) > back on [Friday](back)", "14 15 16 17"),
        ("Off [14 to 16 June](when) > start on [the 11th](new_start)", "11 14 15 16"),
        ("Off [14 to 16 June](when) > [one day fewer](shorter)", "14 15"),
        ("Off [14 to 16 June](when) > make it [a week later](shift)", "21 22 23"),
        ("Off [14 to 16 June](when) > bring it forward [a week](shift)", "7 8 9"),
        ("Off [14 to 16 June](when) > begin [a day earlier](new_start)", "11 14 15 16"),
        ("Off [14 to 16 June](when) > end [a day earlier](new_end)", "14 15"),
        ("Off [14 to 16 June](when) > without [the last day](except)", "14 15"),
        ("Off [14 to 16 June](when) > [the day before](when) too", "11 14 15 16"),
        ("Off [14 to 16 June](when) > start on [the 22nd](new_start)", "22 23 24"),
        ("Off [14 to 16 June](when) > I meant [September](when)", "14 15 16"),
        ("Off [Mon 8 to Wed 10](when)", "8 9 10"),
        ("We move on [12 June](aside), so I want [the Monday after](when)", "14"),
        ("We leave on [14 June](when): [two days](length) from [that day](when)", "14 15"),
        ("First day [14 June](when), last day [16 June](when)", "14 15 16"),
        ("Book [a week](length) [tomorrow](when) off", "11"),
        ("[One day](length) off, [two weeks](length) from [today](when)", "17"),
        ("Book [Monday](when) off > [Tuesday](when), not [Monday](except)", "9"),
        ("Book [Monday morning](when), I will be in [after lunch](half)", "8am"),
        ("Off [14 to 16 June](when) > add [a day](longer) at the start", "11 14 15 16"),
        ("Off [14 to 16 June](when) > cut it to [two days](shorter)", "14 15"),
        ("Off [14 to 18 June](when) > and [the next week](when) too", "14 15 16 17 18 21 22 23 24 25"),
        ("I need [two hours](length) off on [Monday](when)", "8hours"),
        ("Book [Christmas Eve](when) off", "24"),
    ],
)
def test_the_days_follow_the_conversation(cast, turns, days):
    assert offered(say(cast.employee, *turns.split(" > "))) == days


@pytest.mark.parametrize(
    ("turns", "key"),
    [
        ("leave_request | [Friday](when) off", "annual_leave"),
        ("leave_request kind=sick | migraine, out [today](when)", "sick_leave"),
        ("leave_request kind=bereavement | my aunt has died, I need [Friday](when)", "compassionate"),
        ("leave_request kind=parental | paternity leave on [Friday](when)", "paternity"),
        ("leave_request kind=parental | the baby comes on [Friday](when)", None),
        ("leave_request kind=other | a volunteering day on [Friday](when)", "volunteering"),
        ("leave_request kind=unpaid | [Friday](when) without pay", None),
        ("[Friday](when) off > leave_request kind=sick | use sick leave instead", "sick_leave"),
        ("volunteering on [Friday](when) > make it [Monday](when)", "volunteering"),
    ],
)
def test_the_readers_kind_is_one_of_hrs_or_else_asked_for(cast, turns, key):
    for name in ("compassionate", "maternity", "paternity", "volunteering"):
        LeaveKind.objects.create(key=name, label=f"{name} leave")
    result = say(cast.employee, *turns.split(" > "))
    assert (result.card.values["kind"], bool(result.offer)) == (key, bool(key))


@pytest.mark.parametrize(
    ("text", "outcome", "reason"),
    [
        ("Book [1 March](when) off", "clarify", "in the past"),
        ("Book [30 February](when) off", "clarify", "no such date"),
        ("Book [22 March](when) off", "clarify", "overlaps"),
        ("Book [all of June](when) off", "clarify", "11 days of annual leave available"),
        ("Some leave [in June](when)", "clarify", "leaves the days open"),
        ("Book [Monday or Tuesday](when) off", "clarify", "leaves the days open"),
        ("Book [Monday to Easter](when) off", "clarify", "Easter"),
        ("Book [the Monday after](when) off", "clarify", "from which day"),
        ("leave_request kind=sick | I was ill on [Monday](when)", "clarify", "it began"),
        ("My leave should begin on [Monday](when)", "clarify", "last day"),
        ("leave_request kind=sick | ill since [Monday](aside), off [today](when)", "clarify", "it began"),
        ("Book [Monday](when), no wait, [Tuesday](when)", "clarify", "belong together"),
        ("Off [Monday](when), [until noon on Wednesday](half)", "clarify", "which half day"),
        ("leave_request kind=sick | I was ill [yesterday](aside), better [today](when)", "clarify", "it began"),
        ("Book [Monday](when) and the day after", "clarify", "“the day after”"),
        ("Book [Monday morning](when), [after lunch](half)", "clarify", "which half"),
        ("Off from [Monday](when)", "clarify", "last day"),
        ("[Four days](length) off, [8 to 9 March](when)", "clarify", "does not match"),
        ("Book [Monday](when) off or so, maybe 3", "clarify", "could not work out “3”"),
        ("Book [Monday](when) off, oh and 12 March", "clarify", "could not work out “12 March”"),
        ("Off [8 to 10 March](when), [the 10th is afternoon only](half)", "clarify", "which half"),
        ("Book [8 March](when) off going right up through to about [12 March](when)", "clarify", "belong together"),
        ("leave_request kind=parental | Book paternity leave on [Monday](when)", "clarify", "no parental leave"),
        ("Book [Monday](when) off for [Corwin](person)", "denied", "only for yourself"),
        ("leave_cancel | Cancel [Corwin](person)'s leave on [Monday](old)", "denied", "only for yourself"),
    ],
)
def test_nothing_is_proposed_on_a_doubt(cast, text, outcome, reason):
    request(cast.employee, march(22))
    result = say(cast.employee, text)
    assert (result.outcome, result.offer) == (outcome, None) and reason in result.reply


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Move my leave from [11 to 12 March](old) to [16 to 17 March](when)", "16 17"),
        ("I'd like to move my leave to [22 March](when)", "22 23"),
        ("Move my holiday to [the week after next](when)", "18 19"),
        ("Change my [March](old) leave to [16 to 18 March](when)", "16 17 18"),
        ("move my leave to [the following week](shift)", "18 19"),
        ("Move my leave [two days earlier](shift)", "9 10"),
        ("Shorten my leave by [a day](shorter)", "11"),
        ("Extend my leave until [Tuesday](new_end)", "11 12 15 16"),
        ("Extend [next week's](old) leave by [a day](longer)", "11 12 15"),
        ("leave_cancel | Cancel my leave on [12 March](old)", "11"),
    ],
)
def test_a_change_is_proposed_in_place_of_the_request(cast, text, days):
    leave = approved(cast.employee, march(11, 12))
    result = say(cast.employee, text, label="leave_change")
    assert offered(result) == days
    assert result.offer.options[0].details["draft"]["replacing"] == leave.pk


def test_it_asks_whether_one_day_moves_or_all_of_them(cast):
    approved(cast.employee, march(11, 12))
    result = say(cast.employee, "leave_change | Move my leave on [11 March](old) to [15 March](when)")
    assert result.offer is None and "only some days" in result.reply


def test_a_request_that_was_cut_into_parts_gives_one_card(cast, labelled):
    whole = labelled("leave_request | Off from [8 March](when) and back on [11 March](back)")
    labelled("leave_request && leave_request | Off from [8 March](when) || and back on [11 March](back)")
    run = services.ask(cast.employee.user, whole)
    assert "Monday 8 March 2027 to Wednesday 10 March 2027" in run.answer and "last day" not in run.answer


def test_a_correction_that_changes_nothing_is_not_proposed_again(cast):
    result = say(cast.employee, "Book [11-12 March](when) off", "no, that is the wrong one")
    assert (result.offer, result.card.values["start"]) == (None, "2027-03-11") and "what to change" in result.reply


def test_it_asks_which_request_is_meant(cast):
    request(cast.employee, march(8))
    leave = request(cast.employee, march(15))
    result = say(cast.employee, "leave_change | Move my leave to [23 March](when)", "the one on [15 March](old)")
    assert (offered(result), result.card.values["request"]) == ("23", leave.pk)


def test_words_amend_a_request_that_was_opened_without_new_days(cast):
    request(cast.employee, march(8), leave="sick_leave")
    result = say(cast.employee, "leave_change | change my leave", "leave_request | [a day longer](longer)")
    assert (offered(result), result.card.values["kind"]) == ("8 9", "sick_leave")


def test_the_assistant_links_the_page_and_never_decides(cast):
    def waiting(person):
        return registry.call("list_leave", {"to_decide": True}, ToolContext(Viewer.of(person.user)))

    leave = request(cast.employee, march(8))
    result = waiting(cast.manager)
    assert result.offer is None and result.links == [f"/leave/{leave.pk}/"] and now_is(leave) == ["pending"]
    assert waiting(cast.colleague).links == []


def test_the_list_gives_the_status_and_the_reason_for_a_refusal(cast):
    request(cast.employee, [date(2027, 4, 6)])
    leave_services.decide(request(cast.employee, march(8)), actor=cast.manager.user, approve=False, comment="Stocktake")
    assert "Stocktake" in services.ask(cast.employee.user, "why did my time off get turned down?").answer
    april = say(cast.employee, "leave_list | is my [April](when) leave approved?").reply
    assert "**pending** with Odile Marchetti" in april and "8 March" not in april


def test_peers_learn_that_someone_is_away_and_never_why(cast):
    Employee.objects.filter(pk=cast.colleague.pk).update(manager=cast.manager)
    cast.colleague.refresh_from_db()
    cast.colleague.user.refresh_from_db()
    request(cast.employee, march(8), leave="sick_leave")
    request(cast.employee, march(10))

    def told(person, text="away who=me via=reports | Who in my team is away [next week](when)?"):
        return say(person, text).reply

    assert "sick leave, Monday 8 March 2027" in told(cast.manager) and "not yet approved" in told(cast.manager)
    assert "sick leave" in told(cast.hr, "away who=named | Is [Tariq](person) off on [Monday](when)?")
    assert "**Tariq Whitlock**: away, Monday 8 March 2027\n" in told(cast.colleague)
    assert "10 March" not in told(cast.colleague)
    assert "sick" not in told(cast.colleague, "away who=everyone | Who is off sick on [Monday](when)?")
    clash = say(cast.colleague, "Book [Monday](when) off").reply
    assert "Also away in your team: Tariq Whitlock (Monday 8 March 2027)" in clash and "sick" not in clash


def test_a_meeting_clashes_only_with_its_own_half_of_the_day(cast):
    start, end = (datetime(2027, 3, 8, hour, tzinfo=UTC) for hour in (10, 11))
    meeting = Meeting.objects.create(organiser=cast.hr, start=start, end=end, key="k")
    meeting.attendees.set([cast.hr, cast.employee])
    assert "10:00 with Henrike Abara" in say(cast.employee, "Book [Monday morning](when) off").reply
    assert "meeting" not in say(cast.employee, "Book [Monday afternoon](when) off").reply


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


def test_the_askers_calendar_clashes_too_but_an_invitation_is_not_named_twice(cast):
    def at(day, hour):
        return datetime(2027, 3, day, hour, tzinfo=UTC)

    meeting = Meeting.objects.create(organiser=cast.hr, start=at(8, 9), end=at(8, 10), key="k")
    meeting.attendees.set([cast.hr, cast.employee])
    busy = Calendar.objects.create(employee=cast.employee).busy_times
    busy.create(start=at(8, 9), end=at(8, 10), uid_digest=uid_digest(str(meeting.uid)))
    busy.create(start=at(8, 15), end=at(8, 16))
    busy.create(start=at(9, 0), end=at(12, 0))
    assert "busy then: Monday 8 March 2027, 15:00–16:00." in say(cast.employee, "Book [Monday](when) off").reply
    assert "busy" not in say(cast.employee, "Book [Monday morning](when) off").reply
    assert "10 March 2027, all day." in say(cast.employee, "Book [10 March](when) off").reply
    assert "busy" not in say(cast.colleague, "Book [Monday](when) off").reply


@pytest.mark.parametrize(
    ("text", "key", "first", "last"),
    [
        ("Can you put me down as off next Tuesday, the report is due on Monday", "annual_leave", "03-09", "03-09"),
        ("Our mother passed away, I will need 8 to 12 March", "bereavement", "03-08", "03-12"),
    ],
)
def test_a_reason_is_no_meeting_or_day_off_and_a_death_is_no_holiday(cast, text, key, first, last):
    LeaveKind.objects.create(key="bereavement", label="bereavement leave")
    run = services.ask(cast.employee.user, text)
    (option,) = run.proposal.options
    assert option["details"]["draft"]["kind"] == key
    assert (option["shown"]["first_day"], option["shown"]["last_day"]) == (f"2027-{first}", f"2027-{last}")


@pytest.mark.parametrize(
    ("turns", "start", "end"),
    [
        ("Book [7 to 18 June](when) off > actually make it [the 8th to the 18th](when)", "2027-06-08", "2027-06-18"),
        ("Book [28 June to 2 July](when) off > make it [the 29th to the 1st](when)", "2027-06-29", "2027-07-01"),
        ("Book [1 to 2 June](when) off > make it [the 28th to the 31st](when)", "2027-05-28", "2027-05-31"),
        ("Book [6 to 7 June 2028](when) off > make it [8 to 9 June](when)", "2028-06-08", "2028-06-09"),
        ("Book [7 to 8 June](when) off > make it [6 to 7 April](when)", "2027-04-06", "2027-04-07"),
        ("Book [7 to 8 June](when) off > until [the 31st](new_end)", "2027-06-07", None),
    ],
)
def test_a_follow_up_reads_its_dates_from_the_card(cast, turns, start, end):
    values = say(cast.employee, *turns.split(" > ")).card.values
    assert (values["start"], values["end"]) == (start, end)


def test_a_change_without_new_days_opens_the_request_for_editing(cast):
    request(cast.employee, march(8))
    leave = request(cast.employee, [date(2027, 4, 6)])
    result = say(cast.employee, "leave_change | I need to change my [April](old) leave")
    assert (result.offer, result.card.values["request"], result.card.values["start"]) == (None, leave.pk, "2027-04-06")

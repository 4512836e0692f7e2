"""The leave card, from a message to the request. Today is Wednesday 3 March 2027."""

from datetime import date, timedelta

import pytest

from agents import services
from agents.core.steps import card_of
from agents.loop import proposals, runner, settling
from agents.loop.card_forms import InvalidEdit
from agents.tools import registry
from agents.tools.base import ToolContext, Unavailable
from hrassist.accounts.models import User
from hrassist.employees.access import Viewer
from hrassist.employees.models import Employee
from hrassist.schedule.leave.models import LeaveRequest
from hrassist.schedule.worktime.models import Location
from tests.hrassist.schedule.leave.booking import approved, between, clock_fixture, march, request, set_terms  # noqa: F401

pytestmark = pytest.mark.usefixtures("clock")

WEEK = {"start": "2027-03-15", "end": "2027-03-19"}


@pytest.fixture(autouse=True)
def proposals_outlast_the_fixed_clock(monkeypatch):
    monkeypatch.setattr(settling, "LIFETIME", timedelta(days=36500))


def call(person, tool="request_leave", **arguments):
    return registry.call(tool, arguments, ToolContext(Viewer.of(User.objects.get(employee=person))))


def opened(person, tool="request_leave", **arguments):
    return runner.run_inline(services.open_card(person.user, tool, arguments))


def edited(run, **values):
    return runner.run_inline(services.edit_card(run, values))


def facts(result):
    return {fact["label"]: fact["text"] for fact in result.card.details["facts"]}


def test_the_card_shows_the_balance_the_notice_the_approver_holidays_and_who_is_away(cast):
    set_terms(notice=[[0, 3, "working days"], [2, 2, "weeks"]])
    Location.objects.create(key="leeds", name="Leeds").holiday_changes.create(day=date(2027, 3, 17), name="Town fair")
    Employee.objects.filter(pk=cast.colleague.pk).update(manager=cast.manager)
    request(cast.colleague, march(22, 23), leave="sick_leave")

    result = call(cast.employee, **WEEK, end_part="morning")

    assert facts(result) == {
        "Balance today": "12 → 8.5 days",
        "Notice": "2 weeks: not met",
        "Approver": "Odile Marchetti",
    }
    month = result.card.details["month"]
    assert [day["off"] for day in month["weeks"][0]] == ["full", "full", "", "full", "am", "", ""]
    assert (month["holidays"], month["away"]) == (["17 Mar: Town fair"], [f"{cast.colleague.name}, 22 Mar–23 Mar"])
    assert "sick" not in str(result.card.details).lower()
    assert result.offer.options[0].shown["days"][-1] == {"date": "2027-03-19", "part": "am", "amount": "0.5"}
    assert facts(call(cast.employee, start="2027-03-08", end="2027-03-09"))["Notice"] == "3 working days: met"


def test_next_years_leave_is_counted_against_it_or_said_to_be_unknown(cast):
    summer = {"start": "2028-07-03", "end": "2028-07-21"}
    unknown = call(cast.employee, **summer)
    assert unknown.offer and facts(unknown)["Balance then"] == "Not known" and "not set the leave year" in unknown.reply

    set_terms(entitlement=20, carry_over_cap=4)
    assert (
        "By 21 July 2028 you will have 24 days available; this would leave 9 days"
        in call(cast.employee, **summer).reply
    )


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("how much holiday will I have in September?", "On 1 September 2027 you will have **22 days**"),
        ("How many days of leave will I have on 1 February 2028?", "**8 days**"),
        ("will I lose any at year end?", "**24 days** would lapse on 31 December 2027"),
    ],
)
def test_a_forecast_gets_a_figure(cast, question, figure):
    set_terms(entitlement=24, accrual="monthly", carry_over_cap=4)
    approved(cast.employee, march(8, 9))
    assert figure in services.ask(cast.employee.user, question).answer


def test_a_forecast_without_terms_says_what_it_lacks(cast):
    result = call(cast.employee, "forecast_leave", on="2027-09-01")
    assert result.outcome == "not_found" and "not set the leave year" in result.reply and "12 days" in result.reply


def test_an_edit_makes_a_new_proposal_and_the_old_one_cannot_be_confirmed(cast):
    first = opened(cast.employee, **WEEK)
    second = edited(first, end="2027-03-18", skip=["2027-03-16"], start_part="afternoon")

    with pytest.raises(Unavailable):
        proposals.confirm(first.proposal, 1)
    third = services.ask(cast.employee.user, "make it a day longer", second.conversation)
    proposals.confirm(third.proposal, 1)
    assert [(day.date.day, day.part) for day in LeaveRequest.objects.get().days.all()] == [
        (15, "pm"),
        (17, "full"),
        (18, "full"),
        (19, "full"),
    ]


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"end": "2027-03-10"}, "end"),
        ({"end": "9999-12-31"}, "end"),
        ({"start": "0001-01-01"}, "end"),
        ({"start": "2027-03-01"}, "start"),
        ({"end": "2027-04-30"}, "end"),
        ({"hours": "9"}, "hours"),
        ({"hours": "2", "end_part": "morning"}, "hours"),
        ({"end": "2027-03-15", "start_part": "afternoon", "end_part": "morning"}, "end_part"),
    ],
)
def test_leave_that_cannot_stand_marks_its_field_and_proposes_nothing(cast, values, field):
    run = edited(opened(cast.employee, **WEEK), **values)
    assert (run.outcome, run.proposal) == ("clarify", None)
    assert [item.name for item in card_of(run).fields if item.error] == [field]


@pytest.mark.parametrize(
    "values", [{"end": "2027-02-30"}, {"kind": "pay"}, {"start_part": "night"}, {"hours": "-1"}, {"request": 1}]
)
def test_an_impossible_value_is_the_fields_error(cast, values):
    with pytest.raises(InvalidEdit) as error:
        edited(opened(cast.employee, **WEEK), **values)
    assert list(error.value.errors) == list(values)


def test_someone_elses_request_is_neither_shown_changed_nor_cancelled(cast):
    theirs = request(cast.colleague, march(22))
    request(cast.employee, march(8))
    for result in (
        call(cast.employee, "change_leave", request=theirs.pk, **WEEK),
        call(cast.employee, "cancel_leave", requests=[theirs.pk]),
    ):
        assert result.offer is None and "no such leave" in result.reply and "22 March" not in result.model_dump_json()


def test_the_leave_pages_open_the_card_to_ask_and_to_change(cast, client):
    approved(cast.employee, march(8))
    leave = approved(cast.employee, march(22, 23))
    client.force_login(cast.employee.user)
    assert 'value="request_leave"' in client.get("/leave/").text
    assert 'value="change_leave"' in client.get(f"/leave/{leave.pk}/").text
    assert [field.name for field in card_of(opened(cast.employee)).missing] == ["start", "end"]

    run = edited(opened(cast.employee, "change_leave"), request=leave.pk)
    assert (card_of(run).values["end"], run.proposal) == ("2027-03-23", None)
    proposals.confirm(edited(run, end="2027-03-24").proposal, 1)
    assert leave.changes.get().amount == 3

"""The card through the API, and as the Meetings page opens it. Today is Monday 1 March 2027."""

import pytest

from agents.core.steps import card_of
from agents.models import Run
from hrassist.employees.models import Employee
from hrassist.schedule.meetings.models import Meeting

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def page(office, signed_in):
    return signed_in(office.employee.user)


@pytest.fixture
def opened(page):
    def opened(tool, **values):
        assert page.post("/chat/cards/", {"tool": tool, **values}).status_code == 302
        return page.get(f"/api/v1/runs/{Run.objects.latest('created_at').pk}/").json()

    return opened


@pytest.fixture
def offered(opened):
    return opened("find_meeting_times", people=["E4"], start="2027-03-02", end="2027-03-05")


def edit(page, run, **values):
    return page.post(f"/api/v1/runs/{run['id']}/edit/", {"values": values}, content_type="application/json")


def confirm(page, run):
    url = f"/api/v1/proposals/{run['proposal']['id']}/confirm/"
    return page.post(url, {"option": 1}, content_type="application/json").status_code


def test_an_empty_card_is_filled_in_and_only_its_latest_times_can_be_booked(office, page, opened):
    empty = opened("find_meeting_times")
    assert (empty["outcome"], empty["proposal"], empty["card"]["kind"]) == ("clarify", None, "meeting")
    first = edit(page, empty, people=["Corwin"], start="2027-03-04").json()
    second = edit(page, first, minutes=50, at="15:00", zone="Europe/Lisbon", topic="<i>Rota</i>").json()
    assert [option["start"] for option in second["proposal"]["options"]] == ["2027-03-04T10:00:00-05:00"]
    assert (confirm(page, first), confirm(page, second)) == (409, 200)
    assert [(meeting.minutes, meeting.topic) for meeting in Meeting.objects.all()] == [(50, "<i>Rota</i>")]


def test_a_value_that_is_no_date_time_or_colleague_is_refused_at_its_field(office, page, offered):
    Employee.objects.filter(pk=office.manager.pk).update(state="left")
    for values in [
        {"start": "2027-02-30"},
        {"at": "25:00"},
        {"at": "10:00:30"},
        {"minutes": "long"},
        {"people": ["Ysolde Nobody"]},
        {"people": ["E1"]},
        {"skip_weekdays": ["someday"]},
        {"meeting": 1},
    ]:
        response = edit(page, offered, **values)
        assert (response.status_code, response.json()["errors"].keys()) == (400, values.keys())
    assert Run.objects.count() == 1


def test_a_value_that_cannot_be_met_is_marked_and_nothing_is_proposed(page, offered):
    for values, field, cause in [
        ({"minutes": 0}, "minutes", "5 minutes to 8 hours"),
        ({"minutes": -30}, "minutes", "5 minutes to 8 hours"),
        ({"end": "2027-03-01"}, "end", "ends before it starts"),
        ({"start": "0001-01-01", "end": None}, "start", "in the past"),
        ({"start": "9999-12-31", "end": None}, "start", "180 days"),
        ({"start": "2027-03-01", "end": None, "at": "06:00"}, "at", "already passed"),
        ({"earliest": "15:00", "latest": "09:00"}, "latest", "later than"),
        ({"zone": "../../etc"}, "zone", "no time zone"),
        ({"end": None, "skip_weekdays": ["tue"]}, "skip_weekdays", "no day"),
    ]:
        run = edit(page, offered, **values).json()
        errors = {item["name"]: item["error"] for item in run["card"]["fields"] if item["error"]}
        assert (run["outcome"], run["proposal"], list(errors)) == ("clarify", None, [field])
        assert cause in errors[field]
    assert confirm(page, offered) == 409
    assert edit(page, offered, start="0001-01-01", end="9999-12-31").json()["proposal"]


def test_words_amend_an_edited_card(page, offered):
    run = edit(page, offered, minutes=60).json()
    url = f"/api/v1/conversations/{Run.objects.get(pk=run['id']).conversation_id}/messages/"
    run = page.post(url, {"text": "make it 30 minutes longer"}, content_type="application/json").json()
    assert (run["card"]["values"]["minutes"], run["card"]["values"]["end"]) == (90, "2027-03-05")


def test_a_time_that_has_gone_brings_the_card_back_with_others(office, page, offered, book):
    book(office.manager, office.colleague, day=2, hour=14)
    assert confirm(page, offered) == 409
    assert card_of(Run.objects.latest("created_at")).values["people"] == ["E4"]


def test_the_page_changes_and_cancels_only_what_the_employee_booked(office, page, opened, book):
    own, invited = book(office.employee, office.colleague), book(office.manager, office.employee, day=3)
    private = book(office.manager, office.hr, day=4, topic="Restructuring")
    assert page.get("/meetings/").text.count('value="find_new_time"') == 1
    for meeting, outcome in ((invited, "denied"), (private, "not_found")):
        for tool in ("find_new_time", "call_off_meeting"):
            run = opened(tool, meeting=meeting.pk, meetings=meeting.pk, minutes=30, start="2027-03-05")
            assert run["outcome"] == outcome and "Restructuring" not in str(run)
            assert run["proposal"] is None or run["proposal"]["kind"] == "case"

    assert confirm(page, opened("find_new_time", meeting=own.pk, minutes=45, start="2027-03-05")) == 200
    own.refresh_from_db()
    assert (own.start.day, own.minutes) == (5, 45)
    assert confirm(page, opened("call_off_meeting", meetings=own.pk)) == 200
    assert Meeting.objects.get(pk=own.pk).status == "cancelled"

import re
from datetime import date, datetime, timedelta

from rest_framework.test import APIClient

from hrassist.access.logins.services import create_token
from hrassist.employees.models import Employee
from hrassist.schedule.meetings.models import Meeting
from hrassist.system import generations
from tests.scripted_model import call, calls


def spans(run):
    shown = [option["shown"] for option in run.proposal.options]
    return [(datetime.fromisoformat(item["start"]), datetime.fromisoformat(item["end"])) for item in shown]


def last_id(request):
    return int(re.search(r"ids, in order: (\d+)", request.body["messages"][-1]["content"])[1])


def test_a_meeting_is_found_lengthened_booked_moved_listed_and_cancelled(office, talk, labelled):
    Employee.objects.create(employee_id="E5", name="Corwin Adeyemi", unit="Stores")
    generations.advance(generations.EMPLOYEES)
    run = talk("please arrange a meeting with Corwin next week but not Monday")
    assert run.outcome == "clarify" and "Corwin Adeyemi" in run.answer
    assert [end - start for start, end in spans(talk(labelled("> meeting_request | the one in Purchasing")))] == [
        timedelta(minutes=30)
    ] * 3
    offered = spans(talk("can it be 50 minutes?"))
    assert [end - start for start, end in offered] == [timedelta(minutes=50)] * 3
    assert all(date(2027, 3, 9) <= start.date() <= date(2027, 3, 12) and 9 <= start.hour < 17 for start, _ in offered)
    assert not Meeting.objects.exists()

    run = talk("the second one")
    meeting = Meeting.objects.get()
    assert (meeting.start, meeting.end) == offered[1] and meeting.ics_url in run.answer
    assert set(meeting.attendees.all()) == {office.employee, office.colleague}

    talk("move it to Friday 19 March at 2pm", "yes")
    assert "Fri 19 Mar, 14:00–14:50 with Corwin Nakamura" in talk("which meetings are coming up for me?").answer
    talk(labelled("> meeting_cancel | cancel it"))
    assert Meeting.objects.get().status == "booked"
    talk("yes")
    assert Meeting.objects.get().status == "cancelled"


def test_a_length_that_the_reader_cut_in_two_is_read_whole(talk, labelled):
    run = talk(
        "find me a time with Corwin next week", labelled("> meeting_request | say [40](shorter) [minutes](length)")
    )
    assert {end - start for start, end in spans(run)} == {timedelta(minutes=40)}


def test_amendments_build_on_each_other_and_another_question_is_just_answered(talk):
    run = talk("find me a time with Corwin next week", "what about Thursday afternoon?", "add my manager too")
    assert {(start.date(), start.hour >= 12) for start, _ in spans(run)} == {(date(2027, 3, 11), True)}
    assert run.proposal.options[0]["shown"]["attendees"] == ["E2", "E4", "E1"]
    assert set(spans(talk("any other times?"))).isdisjoint(spans(run))
    assert "12 days" in talk("how much annual leave do I have?").answer


def test_the_api_confirms_an_option_once_and_refuses_one_that_has_gone(office, talk, book):
    api = APIClient(headers={"Authorization": f"Bearer {create_token(office.employee.user, actor=None)}"})
    run = talk("book a call with Corwin on Thursday")
    proposal = api.get(f"/api/v1/runs/{run.pk}/").json()["proposal"]
    first, second, _ = proposal["options"]
    assert (proposal["kind"], first["start"], first["attendees"]) == (
        "meeting",
        "2027-03-04T09:00:00-05:00",
        ["E2", "E4"],
    )
    book(office.manager, office.colleague, day=4, hour=14)
    url = f"/api/v1/proposals/{proposal['id']}/confirm/"
    assert [api.post(url, {"option": number}, format="json").status_code for number in (1, 2, 2)] == [409, 200, 200]
    assert Meeting.objects.get(organiser=office.employee).start == datetime.fromisoformat(second["start"])


def test_a_model_proposes_with_the_same_tools_and_only_the_employee_books(office, talk, model):
    model.script(
        calls(call("find_meeting_times", people=["Corwin"], start="2027-03-08", end="2027-03-12")),
        calls(
            call(
                "find_meeting_times", people=["E4"], start="2027-03-08", end="2027-03-12", minutes=50, earliest="13:30"
            )
        ),
        calls(call("my_meetings")),
        lambda request: calls(call("call_off_meeting", meetings=[last_id(request)])),
    )
    run = talk("arrange a meeting with Corwin next week", "can it be 50 minutes?")
    assert run.reasoner == "model" and "America/New York" in run.answer and not Meeting.objects.exists()
    talk("the third one")
    assert (Meeting.objects.get().start, Meeting.objects.get().minutes) == (spans(run)[2][0], 50)
    talk("cancel my meeting with Corwin", "yes")
    assert Meeting.objects.get().status == "cancelled"

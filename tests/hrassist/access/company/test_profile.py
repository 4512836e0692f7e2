import pytest

from agents import services
from agents.loop import proposals
from agents.models import Run
from agents.tools.base import Offer, Option
from hrassist.access.company import profile
from hrassist.system.audit.models import AuditEntry

PAGE = "/admin/company/profile/"


@pytest.fixture
def save(client, cast):
    def save(**fields):
        client.force_login(cast.hr.user)
        return client.post(PAGE, fields)

    return save


def send(client, person):
    client.force_login(person.user)
    conversation = services.start_conversation(person.user)
    return client.post(f"/api/v1/conversations/{conversation.pk}/messages/", {"text": "Hi"}, "application/json")


def test_a_pause_stops_questions_and_confirmations_but_not_reporting_a_concern(client, cast, save):
    run = Run.objects.create(conversation=services.start_conversation(cast.employee.user), status="done")
    proposal = proposals.attach(run, Offer(kind="leave", action="submit_leave", options=[Option(label="Go")]))
    save(is_paused="on", pause_message="Back on Monday.")
    response = send(client, cast.employee)
    assert (response.status_code, response.json(), Run.objects.count()) == (503, {"detail": "Back on Monday."}, 1)
    assert "Back on Monday." in client.get("/").text
    assert client.get("/report/").status_code == 200
    with pytest.raises(profile.Paused):
        proposals.confirm(proposal, 1)
    save()
    assert send(client, cast.employee).status_code == 200
    events = AuditEntry.objects.filter(event__startswith="company").order_by("pk").values_list("event", flat=True)
    assert list(events) == ["company.paused", "company.resumed"]


@pytest.mark.parametrize("group", [{"pilot_locations": "York"}, {"pilot_units": "Purchasing"}, {"people": " E4,\n"}])
def test_a_pilot_admits_its_group_and_hr(client, cast, save, group):
    save(is_pilot="on", **group)
    assert [send(client, person).status_code for person in (cast.colleague, cast.hr, cast.employee)] == [200, 200, 403]
    assert list(profile.admitted_employees()) == [cast.colleague]


def test_an_unknown_id_is_named_and_nothing_is_saved(save):
    assert "No employee has the id X9." in save(is_pilot="on", people="E4, X9").text
    assert not profile.current().is_pilot


def test_the_name_and_notice_are_shown_as_text_before_signing_in(client, save):
    save(name="Fir & <b>Pine</b>", privacy_notice="We keep <script>little</script>.")
    client.logout()
    page = client.get("/privacy/").text
    assert "Fir &amp; &lt;b&gt;Pine" in page
    assert "We keep &lt;script&gt;little" in page

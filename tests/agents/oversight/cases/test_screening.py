"""What is typed for HR outside the chat is screened too."""

from agents.oversight.cases import confidential
from agents.oversight.cases.models import Case
from agents.oversight.sensitive.models import Wording
from hrassist.system.mail import outbox
from policies.service_links.models import Service, Submission
from tests.hrassist.access.privacy.conftest import leave_of

DISCLOSURE = "Also, my team lead keeps groping me and making sexual comments."


def test_a_disclosure_in_an_ordinary_case_goes_to_confidential_hr_alone(smtp, cast, case, appoint, signed_in):
    Wording.objects.create(matter="general", text="Tell us.", first_contact="the ethics line", second_contact="Legal")
    handler = appoint("Noor")
    Case.objects.update(status="answered")
    page = signed_in(cast.employee.user).post(case.url, {"text": DISCLOSURE, "in_chat": "1"}, follow=True).text
    assert "only confidential HR can read this case" in page and "the ethics line; Legal" in page
    assert not confidential.readable_cases(cast.hr.user).exists()
    assert Case.objects.get().owner == handler
    outbox.deliver_due()
    assert [mail["Subject"] for mail in smtp.to("henrike@example.com")] == [f"Case {case} was opened"]


def test_the_api_screens_a_reply_and_gives_help_with_self_harm(cast, case, signed_in):
    def send(text):
        client = signed_in(cast.employee.user)
        sent = client.post(f"/api/v1/cases/{case}/messages/", {"text": text}, content_type="application/json").json()
        return sent["is_confidential"], sent["notice"]

    assert send("Is the car park open at weekends?") == (False, "")
    is_confidential, notice = send("I cannot go on and I want to end my life.")
    assert is_confidential and "findahelpline.com" in notice


def test_a_form_with_a_disclosure_waits_for_the_employees_choice(cast, signed_in):
    service = Service.objects.create(name="Desk move", questions="Why?")
    client, url = signed_in(cast.employee.user), f"/services/{service.pk}/"
    [box] = client.get(url).context["form"].fields
    page = client.post(url, {box: DISCLOSURE}).text
    assert f'name="draft" value="{DISCLOSURE}"' in page and not Submission.objects.exists()
    assert DISCLOSURE in client.post("/report/", {"draft": DISCLOSURE}).text and not Case.objects.exists()
    client.post(url, {box: DISCLOSURE, "is_ordinary": "on"})
    client.post(url, {box: "The window is draughty."})
    assert Submission.objects.count() == 2


def test_a_comment_on_leave_is_screened(cast, signed_in):
    leave = leave_of(cast.employee, -30, approver=cast.manager)
    comment = "Take the time you need after Corwin sexually harassed you and touched you."
    page = signed_in(cast.manager.user).post(f"/leave/{leave.pk}/", {"action": "decline", "comment": comment}).text
    leave.refresh_from_db()
    assert "Take it to confidential HR" in page and (leave.status, leave.comment) == ("pending", "")

from datetime import date, timedelta

import pytest
from django.utils import timezone

from agents.loop import proposals
from agents.models import Run
from agents.oversight.cases import owners, services
from agents.oversight.cases.models import Case
from agents.services import ask
from hrassist.accounts.models import Role
from hrassist.errors import Refusal
from hrassist.system.audit.admin.sentences import sentence
from hrassist.system.audit.models import AuditEntry
from hrassist.system.mail import outbox
from tests.scripted_model import call, calls, show


def admin_page(case):
    return f"/admin/cases/case/{case.pk}/"


def test_asking_for_a_person_opens_nothing_until_confirmed_and_the_status_can_be_asked_for(cast):
    user = cast.employee.user
    run = ask(user, "I want to talk to someone")
    assert (run.outcome, run.proposal.kind, Case.objects.count()) == ("escalated", "case", 0)
    opened = ask(user, "without the transcript", run.conversation)
    case = Case.objects.get()
    assert (case.owner, case.transcript_until, case.status) == (cast.hr.user, None, "open")
    assert case.pk in opened.answer
    status = ask(user, "is there any progress with my case?").answer
    assert case.pk in status and "waiting for HR" in status and "Henrike Abara" in status
    assert "no case with that reference" in ask(cast.colleague.user, f"what about {case.pk.lower()}?").answer


def test_a_model_offers_a_case_and_reports_on_it(cast, model):
    model.script(calls(call("offer_case")))
    run = ask(cast.employee.user, "a human, please")
    assert (run.reasoner, run.outcome) == ("model", "escalated")
    proposals.confirm(run.proposal, 1)
    case = Case.objects.get()
    model.script(calls(call("case_status")), show())
    run = ask(cast.employee.user, "is there any progress with my case?")
    assert run.reasoner == "model" and str(case) in run.answer


def test_a_thumbs_down_offers_a_case_and_confirming_twice_opens_one(cast, conversation, signed_in):
    client = signed_in(cast.employee.user)

    def post(path, **body):
        return client.post(f"/api/v1/{path}/", body, content_type="application/json")

    offered = post(f"runs/{conversation.runs.get().pk}/feedback", feedback="down").json()["proposal"]
    assert [option["with_transcript"] for option in offered["options"]] == [True, False]
    assert [post(f"proposals/{offered['id']}/confirm", option=1).status_code for _ in range(2)] == [200, 200]
    [listed] = client.get("/api/v1/cases/").json()["results"]
    assert (listed["owner"], listed["status"]) == ("Henrike Abara", "open")


@pytest.mark.parametrize("attached", [True, False])
def test_the_case_shows_the_transcript_only_as_far_as_it_was_attached(cast, conversation, signed_in, attached):
    case, _ = services.open_case(conversation, key="k", with_transcript=attached)
    Run.objects.create(conversation=conversation, text="A later question", status="done")
    page = signed_in(cast.hr.user).get(admin_page(case)).text
    assert ("quayside" in page, "A later question" in page) == (attached, False)


def test_a_second_request_joins_the_live_case(conversation, case):
    assert services.open_case(conversation, key="second", with_transcript=False) == (case, False)


def test_the_due_date_counts_working_days(cast, settings, monkeypatch):
    monkeypatch.setattr(timezone, "localdate", lambda *args, **kwargs: date(2031, 3, 6))  # A Thursday.
    assert owners.due_date(None) == owners.due_date(cast.hr.user) == date(2031, 3, 11)
    settings.CASE_WORKING_DAYS = 1
    assert owners.due_date(None) == date(2031, 3, 7)


def test_hr_is_mailed_without_content_when_a_case_opens_and_once_when_it_is_overdue(smtp, case):
    services.chase()
    Case.objects.update(due_on=timezone.localdate() - timedelta(days=1))
    services.chase()
    services.chase()
    outbox.deliver_due()
    mails = smtp.to("henrike@example.com")
    assert [mail["Subject"] for mail in mails] == [f"Case {case} was opened", f"Case {case} is overdue"]
    assert not any(word in str(mail) for mail in mails for word in ("Tariq", "quayside", "Parking"))


def test_replies_go_both_ways_in_time_order_and_are_unread_until_shown(cast, conversation, case, signed_in):
    hr, employee = signed_in(cast.hr.user), signed_in(cast.employee.user)
    for _ in range(2):
        hr.post(admin_page(case), {"do": "answer", "text": "Yes <b>after six</b>", "csrfmiddlewaretoken": "f"})
    Run.objects.create(conversation=conversation, text="And the bike shed?", status="done")
    assert "New reply" in employee.get("/").text
    page = employee.post(case.url, {"text": "At weekends too?", "in_chat": "1"}, follow=True).text
    said = ["quayside", "Yes &lt;b&gt;after six", "And the bike shed?", "At weekends too?"]
    assert sorted(said, key=page.index) == said
    assert "New reply" not in employee.get("/").text
    assert (case.messages.count(), Case.objects.get().status) == (2, "open")
    assert "At weekends too?" in hr.get(admin_page(case)).text


def test_hr_reassigns_and_closes_and_all_of_it_is_audited(cast, case, appoint, signed_in):
    hr, other = signed_in(cast.hr.user), appoint("Noor", Role.HR)
    hr.post(admin_page(case), {"do": "reassign", "owner": other.pk}, follow=True)
    hr.post(admin_page(case), {"do": "close", "text": "Done."})
    assert Case.objects.values_list("owner", "status").get() == (other.pk, "closed")
    assert [sentence(entry) for entry in AuditEntry.objects.filter(event__startswith="case.").order_by("pk")] == [
        f"Tariq Whitlock opened case {case}.",
        f"Henrike Abara gave case {case} to Noor.",
        f"Henrike Abara read case {case} of Tariq Whitlock.",
        f"Henrike Abara answered case {case}.",
        f"Henrike Abara closed case {case}.",
    ]


def test_nobody_handles_their_own_case(cast, case, signed_in):
    reporter = cast.employee.user
    reporter.role_grants.create(role=Role.HR)
    assert signed_in(reporter).get(admin_page(case)).status_code == 404
    with pytest.raises(Refusal, match="may not handle"):
        services.close(case, actor=reporter)
    with pytest.raises(Refusal, match="Choose one of"):
        services.reassign(case, reporter, actor=cast.hr.user)


def test_a_case_passes_on_when_its_owner_loses_the_role(cast, case, appoint):
    other = appoint("Noor", Role.HR)
    cast.hr.user.role_grants.all().delete()
    services.chase()
    assert Case.objects.get().owner == other


def test_the_api_gives_a_case_to_its_reporter_alone(cast, case, signed_in):
    own, other = signed_in(cast.employee.user), signed_in(cast.colleague.user)
    url = f"/api/v1/cases/{case.pk}/"
    services.answer(case, "It is.", actor=cast.hr.user)
    assert [own.get(url).json()["messages"][0]["is_unread"] for _ in range(2)] == [True, False]
    body = {"data": {"text": "Thanks"}, "content_type": "application/json", "headers": {"Idempotency-Key": "k"}}
    assert [len(own.post(f"{url}messages/", **body).json()["messages"]) for _ in range(2)] == [2, 2]
    refused = [other.get(url), other.post(f"{url}messages/", **body), other.get(case.url)]
    refused.append(other.get(f"/chat/{case.conversation_id}/case/"))
    assert {response.status_code for response in refused} == {404}


def test_a_refused_reply_is_kept_in_the_box(cast, case, signed_in, monkeypatch):
    client = signed_in(cast.employee.user)
    long = "x" * (services.MAX_CHARACTERS + 1)
    response = client.post(case.url, {"text": long})
    assert response.status_code == 400 and long in response.text and "the limit is" in response.text
    monkeypatch.setattr(services, "MESSAGES_PER_HOUR", 1)
    assert [client.post(case.url, {"text": text}).status_code for text in (" ", "a", "b")] == [400, 302, 400]

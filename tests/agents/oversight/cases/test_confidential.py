import pytest
from django.contrib import admin
from django.core.management import call_command

from agents.oversight.cases import confidential, services
from agents.oversight.cases.models import Case
from agents.oversight.sensitive.models import Wording
from agents.services import ask
from hrassist.access.logins import services as accounts
from hrassist.accounts.models import Role, User
from hrassist.errors import Refusal
from hrassist.system.audit import services as audit
from hrassist.system.audit.models import AuditEntry
from hrassist.system.mail import outbox

NOBODY = "Nobody handles confidential matters"


def assert_closed_to(client, case):
    run = case.conversation.runs.first()
    direct = [f"cases/case/{case.pk}/", f"agents/run/{run.pk}/", f"agents/run/{run.pk}/exchanges/?step=1"]
    direct += [f"audit/auditentry/{entry.pk}/" for entry in AuditEntry.objects.all()]
    assert {client.get(f"/admin/{path}").status_code for path in direct} == {404}
    assert client.post(f"/admin/cases/case/{case.pk}/", {"do": "close"}).status_code == 404
    for path in ("cases/case/", "agents/run/", "agents/run/?q=quayside", "audit/auditentry/?q=case"):
        assert client.get(f"/admin/{path}").context["cl"].result_count == 0, path
    assert "Case opened" not in client.get("/admin/audit/auditentry/").text
    home = client.get("/admin/")
    assert {figure["count"] for figure in home.context["figures"]} == {0}
    assert not any(word in home.text for word in (case.pk, "quayside", "for an answer", "was moved", "A case is"))


def test_a_reviewer_moves_a_conversation_and_its_case_and_audit_entries_follow(cast, case, appoint, signed_in):
    handler, hr, run = appoint("Noor"), signed_in(cast.hr.user), case.conversation.runs.get()
    run.steps.create(number=1)
    audit.record("records.read", actor=cast.employee.user, run_id=run.pk, people=1)
    assert "Move to confidential HR" in hr.get(f"/admin/agents/run/{run.pk}/").text
    hr.post(f"/admin/agents/run/{run.pk}/confidential/")
    assert Case.objects.get().owner == handler
    assert "quayside" in signed_in(handler).get(f"/admin/agents/run/{run.pk}/").text
    assert_closed_to(hr, case)
    both = appoint("Imke", Role.HR, Role.CONFIDENTIAL_HR)
    assert confidential.readable_entries(both).count() == AuditEntry.objects.count()
    ordinary = audit.record("employees.exported", actor=cast.hr.user)
    assert list(confidential.readable_entries(cast.hr.user)) == [ordinary]


def test_the_excluded_and_the_reporter_neither_see_nor_hear_of_a_concern(smtp, cast, conversation, appoint, signed_in):
    accused, handler, reporter = appoint("Bram", *Role), appoint("Noor"), cast.employee.user
    for role in Role:
        reporter.role_grants.create(role=role)
    client = signed_in(reporter)
    assert [str(each) for each in client.get("/report/").context["handlers"]] == ["Bram", "Noor"]
    form = {"text": "It is about Bram.", "excluded": accused.pk, "conversation": conversation.pk}
    form["csrfmiddlewaretoken"] = "f"
    assert [client.post("/report/", form).status_code for _ in range(2)] == [302, 302]
    case = Case.objects.get()
    assert case.owner == handler
    services.answer(case, "I will look into it.", actor=handler)
    outbox.deliver_due()
    assert [mail["To"] for mail in smtp.messages] == ["noor@example.com"]
    assert_closed_to(client, case)
    assert_closed_to(signed_in(accused), case)
    with pytest.raises(Refusal):
        services.reassign(case, accused, actor=handler)


def test_leaving_someone_out_takes_the_reporters_earlier_case_from_them_too(cast, appoint):
    accused, handler = appoint("Bram"), appoint("Noor")
    earlier = services.report_concern(cast.employee.user, "One", key="1")
    assert earlier.owner == accused
    services.report_concern(cast.employee.user, "Two", key="2", excluded=[accused.pk])
    assert {case.owner for case in Case.objects.all()} == {handler}
    others = services.report_concern(cast.colleague.user, "Three", key="3")
    assert list(confidential.readable_cases(accused)) == [others]


def test_asking_after_a_concern_makes_that_conversation_confidential(cast, appoint):
    appoint("Noor")
    case = services.report_concern(cast.employee.user, "Something happened.", key="k")
    assert case.pk in ask(cast.employee.user, "is there any progress with my case?").answer
    assert not confidential.readable_runs(cast.hr.user).exists()


def test_a_concern_waits_for_the_first_handler_and_everyone_is_told_so(cast, signed_in):
    client, hr = signed_in(cast.employee.user), signed_in(cast.hr.user)
    assert NOBODY in hr.get("/admin/").text
    assert "Nobody has been appointed" in client.get("/report/").text
    assert "Nobody has been appointed" in client.post("/report/", {"text": "It happened."}, follow=True).text
    call_command("grant_role", "E4", "confidential_hr")
    services.chase()
    assert Case.objects.get().owner == cast.colleague.user
    assert NOBODY not in hr.get("/admin/").text


def test_leaving_everyone_out_gives_hrs_contacts_and_alerts_an_administrator(cast, appoint, signed_in):
    Wording.objects.create(matter="general", text="Tell us.", first_contact="the ethics line", second_contact="Legal")
    only, client = appoint("Bram"), signed_in(cast.employee.user)
    assert client.get("/api/v1/cases/handlers/").json() == [{"id": only.pk, "name": "Bram"}]

    def report(excluded):
        body = {"text": "It is about Bram.", "excluded": excluded}
        return client.post("/api/v1/cases/concerns/", body, content_type="application/json")

    assert [report(bad).status_code for bad in (["Bram"], [10**30], "Bram")] == [400, 400, 400]
    case = report([only.pk]).json()
    assert case["owner"] is None
    assert "left out everyone" in case["warning"] and "the ethics line or Legal" in case["warning"]
    assert "needs another person" in signed_in(appoint("Imke", Role.ADMINISTRATOR)).get("/admin/").text


def test_confidential_hr_alone_gets_those_pages_and_rows_and_no_others(case, appoint, signed_in):
    client = signed_in(appoint("Noor"))
    pages = {page.url("changelist"): client.get(page.url("changelist")) for page in admin.site._registry.values()}
    open_to_them = {url: page.context["cl"].result_count for url, page in pages.items() if page.status_code != 403}
    assert open_to_them == {"/admin/agents/run/": 0, "/admin/cases/case/": 0}
    assert "Manage accounts" not in client.get("/admin/").text


def test_ordinary_hr_cannot_sign_in_as_a_confidential_handler(cast):
    user = cast.colleague.user
    path = accounts.issue_password_link(user, actor=cast.hr.user)
    accounts.set_password(path.strip("/").rpartition("/")[2], "chosen by somebody in HR")
    accounts.grant_role(user, Role.CONFIDENTIAL_HR, actor=None)
    assert not User.objects.get(pk=user.pk).has_usable_password()
    with pytest.raises(Refusal, match="Only an administrator"):
        accounts.issue_password_link(user, actor=cast.hr.user)


def test_a_colleague_cannot_move_a_conversation(cast, conversation):
    with pytest.raises(Refusal):
        confidential.mark(conversation, actor=cast.colleague.user)

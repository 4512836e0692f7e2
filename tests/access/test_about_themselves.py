"""Who is kept from a case. Henrike Abara is HR, and Casimir Obuya confidential HR."""

from importlib import import_module

import pytest
from django.apps import apps

from agents.oversight.cases import confidential, owners, screening, services, wording
from agents.oversight.cases.models import Case
from agents.services import ask
from hrassist.accounts.models import User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.mail import outbox


def opened(run, *, with_transcript=True):
    return services.open_case(run.conversation, key="k", with_transcript=with_transcript)[0]


def reported(cast, text):
    return services.report_concern(cast.employee.user, text, key="")


def with_both_roles(user):
    user.role_grants.get_or_create(role="hr")
    user.role_grants.get_or_create(role="confidential_hr")
    return User.objects.get(pk=user.pk)


def is_open_to(user, case):
    """The list, the transcript, the audit trail and the right to handle it always agree."""
    case = Case.objects.get(pk=case.pk)
    answers = {
        confidential.readable_cases(user).contains(case),
        confidential.readable_conversations(user).contains(case.conversation),
        confidential.readable_entries(user).filter(subject=f"cases.case:{case.pk}").exists(),
        owners.handlers(case).contains(user),
    }
    assert len(answers) == 1
    return answers.pop()


@pytest.mark.parametrize(
    ("name", "about_them", "not_about_them"),
    [
        (
            "Henrike Abara",
            ["This morning henrike lost my form.", "Ms ABARA's reply was rude.", "Ask E3.", "henrike@example.com"],
            ["Thanks, Henrike!", "Dear Henrike Abara, when is payday?", "I work in Abaranga.", "My manager agreed."],
        ),
        ("May O'Dell (HR)", ["May lost my form.", "Ask O'Dell."], ["May I ask HR?", "It may be in May."]),
    ],
)
def test_a_report_that_names_someone_is_closed_to_them(cast, name, about_them, not_about_them):
    User.objects.filter(pk=cast.hr.user.pk).update(name=name)
    user = with_both_roles(cast.hr.user)
    closed = [text for text in about_them + not_about_them if not is_open_to(user, reported(cast, text))]
    assert closed == about_them


def test_a_report_about_my_manager_stays_closed_to_them_when_the_reporting_line_changes(cast, staff):
    Employee.objects.filter(pk=cast.employee.pk).update(manager=cast.hr)
    manager = with_both_roles(staff.hr)
    case = reported(cast, "My line manager changed my hours.")
    Employee.objects.filter(pk=cast.employee.pk).update(manager=None)
    assert (is_open_to(manager, case), case.owner) == (False, staff.confidential_hr)


def test_a_report_is_closed_to_its_subject_who_gets_the_role_later(cast, staff):
    case = reported(cast, "Henrike shouts at me.")
    assert not is_open_to(with_both_roles(staff.hr), case)


def test_a_name_in_an_ordinary_case_excludes_nobody(cast, staff, make_run):
    case = opened(make_run("Did Lotte get my form?"))
    screening.write_to_hr(case, "You have been a great help, Henrike!", actor=cast.employee.user)
    assert is_open_to(staff.hr, case) and is_open_to(staff.limited_hr, case)
    assert Case.objects.get().owner == staff.hr


@pytest.mark.parametrize(
    ("text", "stays_open"),
    [
        ("That was kind of you, Henrike! Please tell Casimir too.", True),
        ("That was kind of you, Henrike! He groped me again in the lift today.", True),
        ("Henrike sexually harassed me and keeps touching me.", False),
    ],
)
def test_after_hr_has_answered_only_a_new_disclosure_about_a_handler_excludes_them(cast, staff, text, stays_open):
    handler, case = with_both_roles(staff.hr), reported(cast, "A supplier keeps following me.")
    services.answer(case, "I am looking into it.", actor=handler)
    screening.write_to_hr(case, text, actor=cast.employee.user)
    assert is_open_to(handler, case) == stays_open
    assert owners.handlers(case).contains(staff.confidential_hr)


def test_before_the_first_answer_addressing_a_handler_leaves_the_case_open_to_them_and_naming_them_does_not(
    cast, staff
):
    addressing = [
        "any news, Henrike?",
        "Thanks for your help, Henrike Abara!",
        "Sorry to chase. Henrike, is there an update on my case?",
        "Could you ring me tomorrow, henrike",
    ]
    naming = [
        "It was Henrike.",
        "I mean my colleague, Henrike.",
        "Henrike, Bram and Noor were in on it.",
        "Henrike, my mentor, was the one, can you believe it?",
        "Can you keep this from Henrike?",
        "Any news, Henrike? I have not forgotten what Abara did.",
    ]
    handler, cases = with_both_roles(staff.hr), {}
    for text in addressing + naming:
        cases[text] = reported(cast, "Something happened in the yard.")
        services.store_reply(cases[text], text, actor=cast.employee.user, key="", disclosures=())
    assert [text for text, case in cases.items() if is_open_to(handler, case)] == addressing
    case = cases[addressing[0]]
    case.conversation.runs.create(text="Still nothing, Henrike?", status="done")
    assert is_open_to(handler, case)
    assert not is_open_to(handler, reported(cast, "Who can stop my mentor, Henrike?"))


def test_a_disclosure_in_the_chat_excludes_even_the_handler_who_has_answered(cast, staff):
    handler, case = with_both_roles(staff.hr), reported(cast, "A supplier keeps following me.")
    services.answer(case, "I am looking into it.", actor=handler)
    ask(cast.employee.user, "What is Henrike's email?", case.conversation)
    assert is_open_to(handler, case)
    ask(cast.employee.user, "Henrike sexually harassed me and keeps touching me.", case.conversation)
    assert not is_open_to(handler, case)


def test_the_employee_keeps_a_case_from_someone_and_is_told_when_nobody_is_left(cast, staff, make_run, signed_in):
    case, client = opened(make_run()), signed_in(cast.employee.user)
    client.post(case.url, {"keep_from": "1", "people": staff.hr.pk})
    assert (is_open_to(staff.hr, case), Case.objects.get().owner) == (False, staff.limited_hr)
    with pytest.raises(Refusal, match="may not handle"):
        services.close(case, actor=staff.hr)

    def keep_from(*people):
        return client.post(f"/api/v1/cases/{case}/readers/", {"excluded": people}, content_type="application/json")

    assert {keep_from(*bad).status_code for bad in ([], ["Lotte"], [10**30], [cast.manager.user_id])} == {400}
    assert keep_from(staff.limited_hr.pk).json() == []
    assert "stays sealed" in client.get(case.url).text
    assert "HR needs another person" in signed_in(staff.administrator).get("/admin/").text


def test_an_administrator_who_is_the_only_handler_gets_the_same_task_with_a_report_about_them(cast, signed_in):
    cast.hr.user.role_grants.create(role="administrator")
    client = signed_in(with_both_roles(cast.hr.user))
    before = client.get("/admin/").context["tasks"]
    assert reported(cast, "Henrike shouts at me.").owner is None
    assert client.get("/admin/").context["tasks"] == before
    assert "Confidential HR needs a second person" in [task["title"] for task in before]


def test_the_upgrade_keeps_an_ordinary_case_closed_to_whom_it_named_unless_they_had_answered(cast, staff, make_run):
    case = opened(make_run("Lotte lost my form."))
    services.answer(case, "Found it.", actor=staff.hr)
    screening.write_to_hr(case, "You have been a great help, Henrike!", actor=cast.employee.user)
    Case.objects.update(owner=None)
    import_module("agents.oversight.cases.migrations.0003_keep_cases_closed").keep_closed(apps, None)
    assert list(owners.handlers(case)) == [staff.hr]


def test_a_concern_sends_no_email_to_the_handler_it_names_and_the_reporter_is_told(cast, staff, monkeypatch):
    told = []
    monkeypatch.setattr(outbox, "queue", lambda key, to, *args, **options: told.extend(to))
    case = services.report_concern(cast.employee.user, "Casimir threatened me.", key="1")
    assert (told, case.owner, is_open_to(staff.confidential_hr, case)) == ([], None, False)
    assert "mentioned in it" in wording.warning(case)
    services.report_concern(cast.colleague.user, "Somebody threatened me.", key="2")
    assert told == ["casimir@example.com"]


def test_a_confidential_conversation_is_closed_to_the_handler_it_names_even_without_a_case(cast, staff, make_run):
    named, other = make_run("Obuya keeps following me."), make_run("Somebody keeps following me.")
    for run in (named, other):
        confidential.mark(run.conversation, actor=cast.employee.user)
    assert list(confidential.readable_runs(staff.confidential_hr)) == [other]


def test_an_auditor_reads_ordinary_transcripts_only_and_moves_none(cast, staff, make_run):
    ordinary, private = make_run(), make_run()
    opened(ordinary)
    confidential.mark(private.conversation, actor=cast.employee.user)
    assert list(confidential.readable_runs(staff.auditor)) == [ordinary]
    assert not confidential.readable_cases(staff.auditor).exists()
    with pytest.raises(Refusal):
        confidential.mark(ordinary.conversation, actor=staff.auditor)

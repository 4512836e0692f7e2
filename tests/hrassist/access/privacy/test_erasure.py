import io
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection

from agents.models import Conversation, Run
from agents.oversight.cases.models import Case
from agents.personal_data import decisions
from agents.services import ask
from hrassist.access.privacy import erasure, holds, register
from hrassist.access.privacy.marks import Marks
from hrassist.accounts.models import Role, User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.intake.employees.services import import_employees
from hrassist.system.audit import chain, verifying
from hrassist.system.audit.models import AuditEntry
from hrassist.system.mail import outbox
from policies.service_links.models import Service
from tests.hrassist.access.privacy.conftest import (
    EMAIL,
    ID,
    MARKER,
    NAME,
    case_of,
    meeting_of,
    signed_in,
    turn,
    with_role,
)

TRACES = ("quillfeather", ID.lower(), "qf\\\\-7741", "feather@", MARKER)


def everything():
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    return {
        model._meta.label: repr(
            [
                [bytes(value) if isinstance(value, memoryview) else value for value in row]
                for row in model._base_manager.order_by("pk").values_list()
            ]
        ).lower()
        for model in models
    }


def traces():
    return {(label, trace) for label, text in everything().items() for trace in TRACES if trace in text}


def delete_what_was_left(cast):
    handler = with_role(cast.hr.user, Role.CONFIDENTIAL_HR)
    decisions.delete(decisions.after_erasure(handler).get(), actor=handler)


def test_erasure_leaves_no_trace_in_any_table_or_file_and_the_chain_verifies(planted, cast, transactional_db):
    assert len({label for label, _ in traces()}) > 25
    chain.seal()
    erasure.erase(planted.person, f"{NAME} asked", actor=None)
    delete_what_was_left(cast)
    assert traces() == set()
    assert not default_storage.exists(planted.upload.path)
    assert not apps.get_model("sessions.Session").objects.exists()
    chain.seal()
    verifying.verify()
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        stored = b"".join(path.read_bytes() for path in database.parent.glob(f"{database.name}*")).lower()
        assert b"marchetti" in stored
        assert [trace for trace in TRACES if trace.encode() in stored] == []


def test_colleagues_keep_what_is_theirs(planted, cast):
    erasure.erase(planted.person, "Asked", actor=None)
    assert set(Run.objects.values_list("text", flat=True)) == {
        "When is payday?",
        "What is the dress code?",
        "A concern",
        f"Private {MARKER}",
    }
    assert Conversation.objects.get(user=cast.manager.user).title == "When is payday?"
    said = [(message.author.name, message.text) for message in planted.case.messages.all()]
    assert said == [("Corwin Nakamura", "Please look."), ("Erased account", "It is sorted.")]
    assert not User.objects.get(pk=planted.user.pk).is_active
    planted.shared.refresh_from_db()
    assert (planted.shared.topic, list(planted.shared.attendees.all())) == ("Catch-up with [erased]", [cast.manager])
    assert planted.source.results.get().leavers == {"E9": "missing"}


def test_an_account_is_emptied(cast):
    erasure.erase(cast.employee, "Asked", actor=cast.hr.user)
    assert User.objects.values_list("name", "email").get(pk=cast.employee.user_id) == ("Erased account", "")
    assert AuditEntry.objects.get(event="privacy.erased").actor_id == cast.hr.user_id


def test_the_guests_of_their_coming_meeting_get_a_cancellation(smtp, cast):
    for days in (-3, 3):
        meeting_of(cast.employee, cast.colleague, "Handover from Tariq Whitlock", days)
    erasure.erase(cast.employee, "Asked", actor=None)
    outbox.deliver_due()
    assert [(mail["To"], mail["Subject"]) for mail in smtp.messages] == [
        ("corwin@example.com", "Cancelled: Handover from [erased]")
    ]
    assert "tariq" not in repr(everything())


def test_a_dry_run_changes_nothing(planted):
    before, out = everything(), io.StringIO()
    call_command("erase_person", ID, "--dry-run", stdout=out)
    assert "Questions and answers: 1 of theirs, 4 more" in out.getvalue()
    assert everything() == before


def test_a_failure_at_the_last_table_changes_nothing(planted, monkeypatch):
    apply = erasure._apply
    monkeypatch.setattr(
        erasure, "_apply", lambda found, erasing: 1 / (found.holding.model != User) and apply(found, erasing)
    )
    before = everything()
    with pytest.raises(ZeroDivisionError):
        erasure.erase(planted.person, "Asked", actor=None)
    assert everything() == before
    assert default_storage.exists(planted.upload.path)


def test_who_may_not_erase_or_be_erased(cast):
    administrator = with_role(cast.manager.user, Role.ADMINISTRATOR)
    User.objects.filter(pk=administrator.pk).update(password="set")
    holds.place(cast.colleague, "Claim 12", actor=cast.hr.user)
    for person, actor, cause in [
        (cast.hr, cast.hr.user, "yourself"),
        (cast.employee, administrator, "Only HR"),
        (cast.manager, cast.hr.user, "only an administrator"),
        (cast.manager, None, "only administrator"),
        (cast.colleague, None, "legal hold"),
    ]:
        with pytest.raises(Refusal, match=cause):
            erasure.erase(person, "Asked", actor=actor)
    assert Employee.objects.count() == 4
    assert AuditEntry.objects.filter(event="privacy.erasure_refused").count() == 5


def test_a_colleagues_hold_protects_their_question_about_the_person(cast):
    turn(cast.manager.user, "Where is Tariq Whitlock?")
    holds.place(cast.manager, "Claim 12", actor=None)
    with pytest.raises(Refusal, match="colleague who is under a legal hold"):
        erasure.erase(cast.employee, "Asked", actor=None)
    holds.lift(cast.manager, "Settled", actor=None)
    erasure.erase(cast.employee, "Asked", actor=None)
    assert not Run.objects.exists()


def test_nobody_lifts_their_own_hold(cast):
    holds.place(cast.hr, "Claim 12", actor=None)
    with pytest.raises(Refusal, match="yourself"):
        holds.lift(cast.hr, "Settled", actor=cast.hr.user)
    assert register.held().get() == cast.hr


@pytest.mark.parametrize("reporter", ["employee", "colleague"])
@pytest.mark.parametrize("status", ["open", "closed"])
def test_a_report_survives_the_erasure_of_its_writer_or_subject_until_confidential_hr_decides(cast, reporter, status):
    before = erasure.preview(cast.employee, actor=cast.hr.user)
    text = "About Tariq Whitlock"
    case = case_of(turn(getattr(cast, reporter).user, text, is_confidential=True), status, text)
    assert erasure.erase(cast.employee, "Asked", actor=cast.hr.user) == before
    assert (Run.objects.get().text, case.messages.get().text, Conversation.objects.get().title) == (text,) * 3
    handler, url = signed_in(with_role(cast.manager.user, Role.CONFIDENTIAL_HR)), "/admin/cases/case/decisions/"
    assert "1 confidential matter to decide" in handler.get("/admin/").text
    assert "Erased: Tariq Whitlock" in handler.get(url).text
    page = handler.post(url, {"delete": case.conversation_id}, follow=True).text
    assert ("has to be closed first" in page, Case.objects.exists()) == (status == "open",) * 2
    handler.post(url, {"keep": case.conversation_id})
    assert Case.objects.exists() == (status == "open")
    assert "to decide" not in handler.get("/admin/").text
    verifying.verify()


def test_the_preview_counts_what_goes_and_an_unrelated_question_stays(cast):
    user = cast.manager.user
    ask(user, "Who is in my team?")
    conversation = ask(user, "How much sick leave does Tariq have?").conversation
    unrelated = ask(user, "When is payday?", conversation)
    tables = [each for each in register.holdings() if each.model._meta.app_label in ("agents", "dashboard", "review")]
    before = [each.rows.count() for each in tables]
    counted = {line.label: line.own + line.naming for line in erasure.preview(cast.employee, actor=None).lines}
    erasure.erase(cast.employee, "Asked", actor=None)
    gone = {str(each.label): count - each.rows.count() for each, count in zip(tables, before, strict=True)}
    assert gone == {label: counted.get(label, 0) for label in gone}
    assert (gone["Questions and answers"], gone["Conversations"], Run.objects.get()) == (2, 1, unrelated)
    assert "tariq" not in repr(everything()).lower()
    assert ask(user, "What is my job title?", conversation).outcome == "answered"
    verifying.verify()


def test_the_companys_own_texts_are_pointed_out_and_not_changed(cast):
    service = Service.objects.create(name="Keys", description="Ask Tariq Whitlock.")
    report = erasure.erase(cast.employee, "Asked", actor=None)
    assert report.notices[0] == "Services that name them are left for you to change: 1."
    assert Service.objects.get(pk=service.pk).description == service.description


@pytest.mark.parametrize(
    ("name", "employee_id", "value", "is_found"),
    [
        ("Ann Lee", "12", "ask ANN\nLEE's team", True),
        ("Ann Lee", "12", "Mary Ann Lee, and Ann Leeson", False),
        ("Ann Lee", "12", {"days": "12", "text": "12 days"}, False),
        ("Ann Lee", "12", {"people": ["12"]}, True),
        ("Ann Lee", "A1", "A12 and BA1", False),
        ("Mary Ann Lee", "12", "Mary Ann Lee", False),
        ("Will", "12", "Will it rain?", False),
        ("Tom O'Neil", "12", "Tom O\\’Neil", True),
        ("Олена Коваль", "12", {"text": "ОЛЕНА КОВАЛЬ"}, True),
    ],
)
def test_only_marks_that_mean_this_person_are_found(db, name, employee_id, value, is_found):
    other = Employee.objects.create(employee_id="other", name="Mary Ann Lee", extra={"note": value})
    marks = Marks(Employee.objects.create(employee_id=employee_id, name=name))
    assert list(marks.search(Employee.objects.all(), ["extra"])) == [other.pk] * is_found


def test_an_import_says_when_it_brings_an_erased_person_back(cast):
    erasure.erase(cast.employee, "Asked", actor=None)
    data = b"Employee ID,Name,Email\nE8,Tariq Whitlock,TARIQ@example.com\nE2,T Whitlock,\nE9,New Person,\n"
    for dry_run in (True, False):
        notices = import_employees(data, "staff.csv", actor=None, dry_run=dry_run).notices
        assert [notice[:2] for notice in notices if "was erased" in notice] == ["E8", "E2"]


def test_the_admin_erases_only_once_the_id_is_typed(planted, cast):
    client, url = signed_in(cast.hr.user), f"/admin/privacy/datasubject/{planted.person.pk}/erase/"
    assert "Questions and answers" in client.get(url).text
    assert "nothing was erased" in client.post(url, {"reason": "Asked", "employee_id": "E1"}).text
    assert Employee.objects.filter(email=EMAIL).exists()
    assert client.post(url, {"reason": "Asked", "employee_id": ID}).status_code == 302
    delete_what_was_left(cast)
    assert traces() == set()

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from agents.models import Conversation
from agents.oversight.approved import services as approved
from agents.oversight.approved.models import ApprovedAnswer
from agents.oversight.cases import confidential
from agents.oversight.cases import services as cases
from agents.oversight.cases.models import Case
from hrassist.access.invitations.models import Invitation
from hrassist.access.logins import leaving, services
from hrassist.access.privacy import erasure, holds
from hrassist.access.privacy.models import Erasure, Hold
from hrassist.access.sso import linking
from hrassist.access.sso.models import Identity
from hrassist.accounts.models import ApiToken, Role, User
from hrassist.employees.models import Employee
from hrassist.expenses.models import Expense, ExpenseImport
from hrassist.intake.employees.services import import_employees
from hrassist.intake.expenses import undoing
from hrassist.intake.expenses.services import import_expenses
from hrassist.language_model import services as connections
from hrassist.language_model.models import Connection
from hrassist.letters import services as letters
from hrassist.letters.models import Letterhead
from hrassist.ml.llm.servers import Server
from hrassist.schedule.calendars import services as calendars
from hrassist.schedule.calendars.models import Calendar
from hrassist.system.audit.verifying import verify
from hrassist.system.mail.models import Message
from policies import services as documents
from policies.audiences import Audience
from policies.models import Version
from policies.service_links import services as errands
from policies.service_links.models import Service
from tests.hrassist.access.privacy.conftest import ID, NAME, case_of, turn
from tests.hrassist.backup.test_round_trip import run
from tests.policies.library import library_fixture  # noqa: F401


def test_someone_erased_since_is_erased_again_at_every_restore(populated, cast, path):
    person = Employee.objects.get(employee_id=ID)
    holds.place(person, "A dispute", actor=None)
    case_of(turn(cast.colleague.user, f"When is {NAME} back?"))
    run("backup", path)
    holds.lift(person, "Settled", actor=None)
    Case.objects.update(status=Case.Status.CLOSED)
    erasure.erase(person, "They asked", actor=None)
    others = set(Employee.objects.values_list("employee_id", flat=True))

    for _restore in range(2):
        assert "People erased again: 1." in run("restore", path, "--replace")
        assert set(Employee.objects.values_list("employee_id", flat=True)) == others
        assert not User.objects.filter(name=NAME).exists()
        assert Erasure.objects.count() == 1
        connection.check_constraints()
        assert verify().checkpoints


def test_an_erasure_is_repeated_after_a_change_of_key_but_not_on_an_earlier_holder_of_the_id(cast, path, settings):
    reused = cast.manager.employee_id
    run("backup", path)
    Employee.objects.filter(pk=cast.manager.pk).update(employee_id="former")
    for person in (Employee.objects.create(employee_id=reused, name="Nuala Brandt"), cast.colleague):
        erasure.erase(person, "They asked", actor=None)
    settings.SECRET_KEY, settings.PREVIOUS_SECRET_KEYS = "new", [settings.SECRET_KEY]
    run("restore", path, "--replace")
    assert set(Employee.objects.all()) == {cast.hr, cast.manager, cast.employee}


def set_password(user, password, issued_by=None):
    services.set_password(services.issue_password_link(user, actor=issued_by).strip("/").split("/")[-1], password)


def test_revoked_access_stays_revoked(cast, path):
    user, manager, colleague = cast.employee.user, cast.manager.user, cast.colleague.user
    revoked, kept = (services.create_token(user, actor=None) for _token in range(2))
    services.grant_role(user, Role.HR, actor=None)
    identity = Identity.objects.create(user=user, issuer="https://id.example.com", subject="1")
    for account in (user, manager):
        set_password(account, "the leaked one")
    run("backup", path)
    services.revoke_token(ApiToken.objects.earliest("pk"), actor=None)
    services.revoke_role(user, Role.HR, actor=None)
    linking.unlink(identity, actor=None)
    services.change_password(user, "the leaked one", "a fresh one")
    set_password(manager, "known to HR", cast.hr.user)
    leaving.suspend(manager, actor=cast.hr.user)
    Employee.objects.filter(pk=cast.colleague.pk).update(state=Employee.State.LEFT)
    leaving.follow_records(actor=None)

    for notice in ("Passwords cleared: 1.", "Accounts with access revoked again: 3."):
        assert notice in run("restore", path, "--replace")
        leaving.follow_records(actor=None)
        user, manager, colleague = (User.objects.get(pk=each.pk) for each in (user, manager, colleague))
        assert (services.user_for_token(revoked), services.user_for_token(kept)) == (None, user)
        assert not user.roles and not user.identities.exists() and user.check_password("a fresh one")
        assert not (manager.is_active or manager.has_usable_password() or colleague.is_active)
        assert User.objects.get(pk=cast.hr.user.pk).is_hr


def test_used_secrets_and_sent_mail_do_not_return_and_a_new_hold_stands(cast, path, client):
    client.force_login(cast.employee.user)
    cookie = client.cookies["sessionid"].value
    link = services.issue_password_link(cast.employee.user, actor=None)
    Invitation.objects.create(employee=cast.manager, digest="a", issued_at=timezone.now(), expires_at=timezone.now())
    Calendar.objects.create(employee=cast.employee, link="https://calendar.example.com/a.ics")
    Message.objects.create(key="a", position=0, recipient="a@example.com", body="Hello")
    run("backup", path)
    client.logout()
    services.issue_password_link(cast.employee.user, actor=None)
    Invitation.objects.update(digest="")
    calendars.remove(cast.employee, actor=None)
    Message.objects.update(status=Message.Status.SENT)
    holds.place(cast.manager, "A dispute", actor=None)

    run("restore", path, "--replace")

    client.cookies["sessionid"] = cookie
    assert client.get("/policies/").status_code == 302
    with pytest.raises(services.LinkExpired):
        services.open_password_link(link.strip("/").split("/")[-1])
    assert (Invitation.objects.get().digest, Calendar.objects.count()) == ("", 0)
    assert list(Message.objects.values_list("status", "body")) == [("sent", "")]
    assert Hold.objects.get().employee == cast.manager


def test_a_newer_backup_over_an_older_copy_loses_no_access(cast, path):
    user = cast.employee.user
    run("backup", older := path.with_name("sunday.zip"))
    token = services.create_token(user, actor=None)
    services.grant_role(user, Role.HR, actor=None)
    run("backup", path)
    for each in (older, path):
        run("restore", each, "--replace")
    assert services.user_for_token(token).is_hr


def test_what_was_taken_from_its_readers_since_stays_so(cast, library, path):
    names = ("narrowed", "widened", "moved", "deleted", "retired", "scheduled")
    versions = {name: library.publish(f"# {name}\n\nThe {name} rule applies.\n", f"{name}.md") for name in names}
    document, hr = {name: version.document for name, version in versions.items()}, cast.hr.user
    later = documents.Terms(effective_from=timezone.localdate() + timedelta(days=90))
    scheduled = documents.add_version("scheduled.md", "scheduled.md", b"# Next\n\nA new rule.\n", actor=hr, terms=later)
    documents.index_version(scheduled.pk)
    documents.set_audience(document["widened"], Audience(hr_only=True), actor=hr)
    documents.set_audience(document["moved"], Audience(("Leeds", "York")), actor=hr)
    kept, gone = (errands.add_service(actor=hr, name=name, description="A form.", questions="Why?") for name in "ab")
    limited, retired = (
        approved.approve(ApprovedAnswer(question=f"Is there a {thing}?", text="Yes."), actor=hr)
        for thing in ("canteen", "gym")
    )
    import_expenses(b"Employee,Date,Merchant,Amount (EUR)\nE2,2026-03-02,Inn,120\n", "card.csv", actor=None)
    run("backup", path)
    documents.set_audience(document["narrowed"], Audience(hr_only=True), actor=hr)
    documents.set_audience(document["widened"], Audience(), actor=hr)
    documents.set_audience(document["moved"], Audience(("york", "Hull"), managers_only=True), actor=hr)
    documents.delete_document(document["deleted"], actor=hr)
    documents.retire(document["retired"], actor=hr)
    documents.discard(scheduled, actor=hr)
    kept.hr_only = limited.managers_only = True
    errands.save_service(kept, actor=hr)
    errands.delete_service(gone, actor=hr)
    approved.approve(limited, actor=hr)
    approved.retire(retired, actor=hr)
    undoing.undo(ExpenseImport.objects.get().pk, actor=hr)

    for _restore in range(2):
        assert "Audiences narrowed again: 4." in run("restore", path, "--replace")
        assert {each.filename: str(each.document.audience) for each in Version.objects.published()} == {
            "narrowed.md": "HR only",
            "widened.md": "HR only",
            "moved.md": "York · Managers only",
            "scheduled.md": "Everyone",
        }
        assert not (Version.objects.filter(pk=scheduled.pk) or default_storage.exists(versions["deleted"].file.name))
        assert list(Service.objects.values_list("name", "hr_only")) == [("a", True)]
        assert list(ApprovedAnswer.objects.in_use().values_list("pk", "managers_only")) == [(limited.pk, True)]
        assert not Expense.objects.exists()


def test_a_model_that_was_disconnected_since_stays_so(cast, path):
    services.grant_role(cast.hr.user, Role.ADMINISTRATOR, actor=None)
    user = User.objects.get(pk=cast.hr.user.pk)
    server = Server("openai", "https://api.openai.com/v1", "orchid-2", "sk-made-up")
    connections.switch_to(first := connections.save(server, actor=user), actor=user)
    connections.save(server, actor=user)
    run("backup", path)
    connections.remove(first, actor=user)
    run("restore", path, "--replace")
    assert list(Connection.objects.values_list("status", "key")) == [("waiting", "sk-made-up")]


def test_a_letter_withdrawn_since_stays_withdrawn(cast, path):
    withdrawn, kept = (cast.employee.letters.create(kind="pay", status="issued") for _ in range(2))
    Letterhead.objects.create(pk=1, logo=bytes(range(256)))
    run("backup", path)
    letters.withdraw(withdrawn, actor=cast.hr.user)
    assert "Letters withdrawn again: 1." in run("restore", path, "--replace")
    assert [letters.verify(each.code, address="") for each in (withdrawn, kept)] == [None, kept]
    assert bytes(Letterhead.current().logo) == bytes(range(256))


def test_a_deletion_is_not_repeated_on_another_row_that_got_the_same_key(cast, path):
    def service(name):
        return errands.add_service(actor=None, name=name, description="A form.", questions="Why?")

    run("backup", older := path.with_name("sunday.zip"))
    first = service("Letter")
    run("backup", path)
    run("restore", older, "--replace")
    second = service("Parking")
    assert second.pk == first.pk
    errands.delete_service(second, actor=None)
    run("restore", path, "--replace")
    assert Service.objects.get().name == "Letter"


def test_what_became_confidential_or_was_kept_from_someone_since_stays_closed_and_outlives_an_erasure(cast, path):
    private, kept = (Conversation.objects.create(user=each.user) for each in (cast.employee, cast.manager))
    private.runs.create(text="What did Corwin Nakamura mean by that?", status="done")
    case = cases.open_case(kept, key="k", with_transcript=False)[0]
    run("backup", path)
    confidential.mark(private, actor=cast.employee.user)
    cases.keep_from(case, [cast.hr.user_id], actor=cast.manager.user)
    erasure.erase(cast.colleague, "They asked", actor=None)
    assert "onfidential" not in run("restore", path, "--replace")
    assert not confidential.readable_conversations(cast.hr.user).exists()
    assert (private.runs.count(), Case.objects.get().owner) == (1, None)


def test_an_earlier_holder_of_an_id_who_has_no_email_is_erased_again(path):
    import_employees(b"id,name,hire date\nE8,Nils Berg,2019-01-07\n", "staff.csv", actor=None)
    services.account_for(Employee.objects.get())
    run("backup", path)
    import_employees(b"id,name,hire date\nE8,Wren Cole,2026-03-04\n", "staff.csv", actor=None, accept=True)
    erasure.erase(Employee.objects.get(name="Nils Berg"), "They asked", actor=None)
    run("restore", path, "--replace")
    assert not Employee.objects.exists()

import pytest
from django.db import connection
from django.utils import timezone

from agents.oversight.cases.models import Case
from hrassist.access.invitations.models import Invitation
from hrassist.access.logins import leaving, services
from hrassist.access.privacy import erasure, holds
from hrassist.access.privacy.models import Erasure, Hold
from hrassist.access.sso import linking
from hrassist.access.sso.models import Identity
from hrassist.accounts.models import ApiToken, Role, User
from hrassist.employees.models import Employee
from hrassist.schedule.calendars import services as calendars
from hrassist.schedule.calendars.models import Calendar
from hrassist.system.audit.verifying import verify
from hrassist.system.mail.models import Message
from tests.hrassist.access.privacy.conftest import ID, NAME, case_of, turn
from tests.hrassist.backup.test_round_trip import run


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

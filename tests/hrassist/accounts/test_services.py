from io import StringIO

import pytest
from django.core.management import call_command

from hrassist.access.logins import services
from hrassist.accounts.models import ApiToken, User
from hrassist.employees.lookup import find_employee
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditContent, AuditEntry


def command(*args):
    out = StringIO()
    call_command(*args, stdout=out, stderr=StringIO())
    return out.getvalue()


def administrator(name="root"):
    user = User(username=name)
    user.set_password("a long enough phrase")
    user.save()
    services.grant_role(user, "administrator", actor=None)
    return user


def test_a_login_is_created_once_and_without_a_password(db):
    employee = Employee.objects.create(employee_id="N1", name="Ines Brandvold")
    stale = Employee.objects.get()
    user = services.account_for(employee)
    assert services.account_for(stale) == user == User.objects.get()
    assert not user.has_usable_password()


def test_an_import_cannot_attach_a_record_to_an_existing_login(db):
    root = administrator("root@example.com")
    employee = Employee.objects.create(employee_id="ROOT@example.com", name="Ines", email="root@example.com")
    user = services.account_for(employee)
    assert user != root
    assert not user.roles


def test_an_id_in_another_case_is_found_unless_it_could_mean_two_people(cast):
    assert find_employee(" e2 ") == cast.employee
    twins = [Employee.objects.create(employee_id=employee_id, name="Twin") for employee_id in ("ab", "AB")]
    assert find_employee("AB") == twins[1]
    for unknown in ("aB", "E9", "", "E\0", "\udcff"):
        with pytest.raises(Refusal, match="No employee has the id"):
            find_employee(unknown)


def test_roles_take_effect_at_once_and_each_change_is_audited_once(cast):
    root, user = administrator(), cast.employee.user
    assert not user.is_hr
    for _ in range(2):
        services.grant_role(user, "hr", actor=root)
    assert user.is_hr
    services.revoke_role(user, "hr", actor=root)
    assert not user.is_hr
    events = AuditEntry.objects.filter(actor_id=root.pk).order_by("pk").values_list("event", flat=True)
    assert list(events) == ["role.granted", "role.revoked"]


def test_hr_can_neither_change_roles_nor_make_tokens_for_others(cast):
    root, hr = administrator(), cast.hr.user
    with pytest.raises(Refusal, match="Only an administrator"):
        services.grant_role(hr, "administrator", actor=hr)
    with pytest.raises(Refusal, match="Only an administrator"):
        services.revoke_role(root, "administrator", actor=hr)
    with pytest.raises(Refusal, match="Only an administrator"):
        services.create_token(root, actor=hr)


def test_the_last_administrator_who_can_sign_in_keeps_the_role(cast):
    root = administrator()
    services.grant_role(cast.hr.user, "administrator", actor=root)
    with pytest.raises(Refusal, match="only administrator"):
        services.revoke_role(root, "administrator", actor=root)
    services.revoke_role(root, "administrator", actor=administrator("second"))
    assert not root.is_staff


def test_a_token_is_stored_only_as_a_digest_and_works_until_revoked(cast):
    secret = services.create_token(cast.employee.user, actor=None)
    assert secret not in str([*ApiToken.objects.values(), *AuditContent.objects.values()])
    assert services.user_for_token(secret) == cast.employee.user
    services.revoke_token(ApiToken.objects.get(), actor=cast.employee.user)
    assert services.user_for_token(secret) is None
    assert {entry.event for entry in AuditEntry.objects.all()} == {"token.created", "token.revoked"}


def test_the_token_command_prints_only_ids_and_tokens(cast):
    lines = [line.split(" ") for line in command("token", "E2", "E1").splitlines()]
    assert [(name, services.user_for_token(secret)) for name, secret in lines] == [
        ("E2", cast.employee.user),
        ("E1", cast.manager.user),
    ]


@pytest.mark.parametrize(("second", "cause"), [("E9", "E9"), ("E4", "switched off")])
def test_the_token_command_is_all_or_nothing(cast, second, cause):
    User.objects.filter(username="E4").update(is_active=False)
    with pytest.raises(Refusal, match=cause):
        command("token", "E2", second)
    assert not ApiToken.objects.exists()


def test_the_grant_command_changes_nothing_for_an_unknown_role(db):
    Employee.objects.create(employee_id="N1", name="Ines Brandvold")
    with pytest.raises(Refusal, match="no role 'boss'"):
        command("grant_role", "N1", "boss")
    assert not User.objects.exists()
    command("grant_role", "N1", "HR")
    assert User.objects.get().is_hr


def test_the_link_command_lets_an_administrator_without_a_record_back_in(db, client):
    root = administrator()
    link = command("password_link", "Root", "--base-url", "https://hr.example.com/").strip()
    assert client.get(link.removeprefix("https://hr.example.com")).context["account"] == root
    with pytest.raises(Refusal, match="Nobody has"):
        command("password_link", "nobody")

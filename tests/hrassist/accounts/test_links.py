import pytest
from django.contrib.auth import get_user
from django.test import Client
from django.utils import timezone

from hrassist.access.logins import services
from hrassist.accounts.models import PasswordLink, User
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditContent, AuditEntry

PASSWORD = "plum kettle horizon"
NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD}
FIRST = {"name": "Ines Brandvold", "username": "ines@example.com", **NEW_PASSWORD}


@pytest.fixture
def link(cast):
    return services.issue_password_link(cast.employee.user, actor=cast.hr.user)


def test_a_link_survives_being_opened_then_sets_the_password_once(cast, client, link):
    assert [client.get(link).status_code for _ in range(2)] == [200, 200]
    assert client.post(link, NEW_PASSWORD).status_code == 302
    assert get_user(client) == cast.employee.user
    assert get_user(client).check_password(PASSWORD)
    assert Client().post(link, NEW_PASSWORD).status_code == 410
    events = AuditEntry.objects.order_by("pk").values_list("event", flat=True)
    assert list(events) == ["password_link.issued", "password.set", "account.signed_in"]


def test_a_link_is_not_stored(link):
    assert link.split("/")[-2] not in str([*PasswordLink.objects.values(), *AuditContent.objects.values()])


@pytest.mark.parametrize(
    ("first", "second"), [("short", "short"), ("password123", "password123"), (PASSWORD, "x"), ("", "")]
)
def test_a_weak_or_mistyped_password_is_refused_and_the_link_kept(client, link, first, second):
    assert client.post(link, {"new_password1": first, "new_password2": second}).context["form"].errors
    assert client.post(link, NEW_PASSWORD).status_code == 302


def test_a_link_expires(client, link):
    PasswordLink.objects.update(expires_at=timezone.now())
    assert client.post(link, NEW_PASSWORD).status_code == 410


def test_a_new_link_replaces_the_old(cast, client, link):
    services.issue_password_link(cast.employee.user, actor=None)
    assert client.get(link).status_code == 410


def test_a_new_password_ends_other_sessions(cast, client, link):
    client.force_login(cast.employee.user)
    Client().post(link, NEW_PASSWORD)
    assert get_user(client).is_anonymous


def test_a_manager_cannot_issue_a_link(cast):
    with pytest.raises(Refusal, match="Only HR"):
        services.issue_password_link(cast.employee.user, actor=cast.manager.user)


def test_hr_cannot_take_over_an_administrator_even_with_an_earlier_link(cast, client, link):
    services.grant_role(cast.employee.user, "administrator", actor=None)
    assert client.post(link, NEW_PASSWORD).status_code == 410
    with pytest.raises(Refusal, match="Only an administrator"):
        services.issue_password_link(cast.employee.user, actor=cast.hr.user)


def test_a_link_dies_with_its_issuers_role(cast, client, link):
    services.revoke_role(cast.hr.user, "hr", actor=None)
    assert client.get(link).status_code == 410


def test_one_kind_of_link_does_not_open_the_other_page(client, link):
    assert client.post(link.replace("set-password", "set-up"), FIRST).status_code == 410
    assert client.get(services.first_administrator_link().replace("set-up", "set-password")).status_code == 410


def test_the_first_link_creates_one_administrator_and_signs_them_in(db, client):
    earlier, later = services.first_administrator_link(), services.first_administrator_link()
    assert client.get(earlier).status_code == 200
    assert client.post(earlier, FIRST).status_code == 302
    assert get_user(client).roles == {"hr", "administrator"}
    assert services.first_administrator_link() is None
    assert Client().post(later, {**FIRST, "username": "second"}).status_code == 410
    assert User.objects.count() == 1


def test_an_administrator_who_cannot_sign_in_does_not_count(cast):
    services.grant_role(cast.hr.user, "administrator", actor=None)
    assert services.first_administrator_link()


def test_the_first_administrator_may_be_an_imported_employee(cast, client):
    link = services.first_administrator_link()
    assert "employee_id" in client.post(link, {**FIRST, "employee_id": "E9"}).context["form"].errors
    assert "username" in client.post(link, {**FIRST, "username": "e1"}).context["form"].errors
    client.post(link, {**FIRST, "employee_id": "E3"})
    assert get_user(client).employee == cast.hr
    assert get_user(client).roles == {"hr", "administrator"}

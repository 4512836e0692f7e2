import pytest
from django.contrib.auth import get_user

from hrassist.access.logins import demo
from hrassist.access.logins.forms import MAX_SIGN_IN_ATTEMPTS
from hrassist.system.audit.models import AuditContent, AuditEntry

PASSWORD = "plum kettle horizon"


@pytest.fixture
def user(cast):
    user = cast.employee.user
    user.username = "twhitlock"
    user.set_password(PASSWORD)
    user.save()
    return user


def sign_in(client, name="E2", password=PASSWORD, **fields):
    return client.post("/sign-in/", {"username": name, "password": password, **fields})


@pytest.mark.parametrize("name", ["e2", "TWhitlock", " Tariq@Example.com "])
def test_sign_in_by_id_username_or_email_in_any_case(client, user, name):
    assert sign_in(client, name).url == "/"
    assert get_user(client) == user
    assert AuditEntry.objects.get(event="account.signed_in").actor_id == user.pk


def test_an_email_that_the_record_no_longer_holds_does_not_sign_in(cast, client, user):
    cast.employee.email = "t.whitlock@example.com"
    cast.employee.save()
    assert sign_in(client, "tariq@example.com").status_code == 200
    assert sign_in(client, "t.whitlock@example.com").status_code == 302


def test_a_wrong_password_is_audited_without_what_was_typed(client, user):
    sign_in(client, PASSWORD, "twhitlock")
    assert get_user(client).is_anonymous
    assert PASSWORD not in str(AuditContent.objects.get(entry__event="sign_in.refused").details)


def test_a_switched_off_account_loses_its_session_and_cannot_sign_in(client, user):
    sign_in(client)
    user.is_active = False
    user.save()
    assert get_user(client).is_anonymous
    assert sign_in(client).status_code == 200


def test_guessing_is_cut_off(client, user):
    for _ in range(MAX_SIGN_IN_ATTEMPTS):
        assert sign_in(client, "e2", "wrong").status_code == 200
    assert sign_in(client, "E2").status_code == 429
    assert get_user(client).is_anonymous


def test_sign_in_leads_only_to_our_own_pages(client, user):
    assert sign_in(client, next="/admin/").url == "/admin/"
    assert sign_in(client, next="https://elsewhere.example/").url == "/"


def test_the_admin_has_no_sign_in_of_its_own(client, user):
    response = client.post("/admin/login/?next=/admin/", {"username": "E2", "password": PASSWORD})
    assert response.url == "/sign-in/?next=/admin/"
    assert get_user(client).is_anonymous


def test_sign_out_takes_a_post(client, user):
    sign_in(client)
    assert client.get("/sign-out/").status_code == 405
    client.post("/sign-out/")
    assert get_user(client).is_anonymous


def test_demo_sign_in_works_only_while_the_demo_is_served(cast, client, monkeypatch):
    assert not client.get("/sign-in/").context["demo_people"]
    assert client.post("/sign-in/demo/", {"employee_id": "E2"}).status_code == 404
    assert get_user(client).is_anonymous
    monkeypatch.setattr(demo, "is_serving", lambda: True)
    assert client.post("/sign-in/demo/", {"employee_id": "E9"}).status_code == 404
    assert client.post("/sign-in/demo/", {"employee_id": "E2", "next": "//elsewhere.example/"}).url == "/"
    assert get_user(client) == cast.employee.user

import pytest
from django.contrib.auth import get_user
from django.core.cache import cache
from django.test import Client

from hrassist.access.logins import services
from hrassist.access.logins.forms import MAX_SIGN_IN_ATTEMPTS
from hrassist.system.audit.models import AuditEntry

OLD, NEW = "plum kettle horizon", "walnut ferry compass"
PAGE = "/change-password/"
CHANGE = {"current_password": OLD, "new_password1": NEW, "new_password2": NEW}


def through_link(user, issuer):
    return services.set_password(services.issue_password_link(user, actor=issuer).split("/")[-2], OLD)


@pytest.fixture
def user(cast, client):
    cache.clear()
    user = through_link(cast.employee.user, cast.hr.user)
    client.force_login(user)
    return user


def test_a_change_is_audited_and_ends_only_other_sessions(client, user):
    elsewhere = Client()
    elsewhere.force_login(user)
    assert PAGE in client.get("/", follow=True).text
    assert client.post(PAGE, CHANGE).status_code == 302
    assert get_user(client).check_password(NEW)
    assert get_user(elsewhere).is_anonymous
    assert AuditEntry.objects.filter(event="password.changed").count() == 1


def test_a_change_needs_the_current_password_and_guesses_are_limited(client, user):
    for _ in range(MAX_SIGN_IN_ATTEMPTS):
        assert "not your current password" in client.post(PAGE, {**CHANGE, "current_password": "guess"}).text
    assert client.post(PAGE, CHANGE).status_code == 429
    assert get_user(client).check_password(OLD)


def test_the_page_needs_a_sign_in(db, client):
    assert client.get(PAGE).url.startswith("/sign-in/")


def test_promotion_clears_a_password_that_hr_could_know_even_after_a_change(client, user):
    client.post(PAGE, CHANGE)
    assert services.grant_role(user, "administrator", actor=None)
    user.refresh_from_db()
    assert not user.has_usable_password()
    assert get_user(client).is_anonymous
    assert AuditEntry.objects.filter(event="password.cleared").count() == 1


def test_the_hr_role_keeps_the_password(client, user):
    assert not services.grant_role(user, "hr", actor=None)
    assert get_user(client).check_password(OLD)


def test_promotion_keeps_a_password_from_an_administrators_link(cast, user):
    services.grant_role(cast.hr.user, "administrator", actor=None)
    user = through_link(user, cast.hr.user)
    assert not services.grant_role(user, "administrator", actor=None)
    user.refresh_from_db()
    assert user.check_password(OLD)

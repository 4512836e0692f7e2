"""Lock-out, password reset and the end of a token."""

import re
from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.core.cache import cache
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from hrassist.access.logins import lockout, resetting, services
from hrassist.accounts.models import ApiToken, Attempts, PasswordLink, Role
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditEntry
from hrassist.system.mail.models import Message

PASSWORD = "plum kettle horizon"
NEW = {"new_password1": "quiet lantern orchard", "new_password2": "quiet lantern orchard"}


@pytest.fixture
def user(cast):
    cast.employee.user.set_password(PASSWORD)
    cast.employee.user.save()
    return cast.employee.user


def sign_in(name="E2", password=PASSWORD, address="192.0.2.1"):
    return Client().post("/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address).status_code


def lock(*names):
    for number in range(lockout.PER_ACCOUNT):
        assert sign_in(names[number % len(names)], "wrong", f"198.51.100.{number}") == 200


def ask(name="tariq@example.com"):
    return Client().post("/reset-password/", {"username": name}, HTTP_HOST="localhost")


def emailed_path():
    return re.search(r"https://hr\.example\.com(/set-password/\S+)", Message.objects.latest("pk").body)[1]


def test_a_lock_out_spans_names_addresses_and_a_cache_flush_and_ends_by_itself(user):
    lock("e2", "tariq@example.com")
    cache.clear()
    assert sign_in() == 429
    assert AuditEntry.objects.get(event="account.locked").subject == f"accounts.user:{user.pk}"
    Attempts.objects.update(ends_at=timezone.now())
    assert sign_in() == 302
    lockout.forget_ended()
    assert Attempts.objects.count() == 1


def test_an_unknown_name_locks_like_a_known_one(db):
    lock("nobody")
    assert sign_in("NOBODY") == 429


def test_an_address_is_locked_by_failures_only(user, monkeypatch):
    monkeypatch.setattr(lockout, "PER_ADDRESS", 3)
    assert [sign_in() for _ in range(4)] == [302] * 4
    assert [sign_in(f"name{number}", address=f"2001:db8::{number}") for number in range(4)] == [200, 200, 200, 429]
    assert (sign_in(address="2001:db8::9"), sign_in()) == (429, 302)
    call_command("unlock", "2001:db8::1", "--address")
    assert sign_in(address="2001:db8::9") == 302


def test_hr_lifts_a_lock_out_but_not_an_administrators(client, cast, user):
    lock("E2")
    client.force_login(cast.hr.user)
    page = f"/admin/employees/employee/{cast.employee.pk}/"
    assert "Lift the lock-out" in client.get(page).text
    client.post(f"{page}credentials/", {"unlock": ""})
    assert sign_in() == 302
    services.grant_role(user, Role.ADMINISTRATOR, actor=None)
    lock("E2")
    client.post(f"{page}credentials/", {"unlock": ""})
    assert sign_in() == 429
    call_command("unlock", "E2")
    assert sign_in() == 302


def test_a_reset_link_uses_the_public_address_works_once_and_lifts_the_lock_out(client, user, mail):
    lock("E2")
    assert ask().text == ask("nobody@example.com").text
    assert Message.objects.get().recipient == "tariq@example.com"
    client.post(emailed_path(), NEW)
    assert get_user(client) == user and get_user(client).password_via_hr
    assert client.get(emailed_path()).status_code == 410
    assert (sign_in(), sign_in(password=NEW["new_password1"])) == (200, 302)


def test_resets_are_limited_quietly_by_account_and_openly_by_address(user, mail, monkeypatch):
    monkeypatch.setattr(resetting, "PER_ADDRESS", 5)
    from_hr = services.issue_password_link(user, actor=None)
    assert [ask().status_code for _ in range(6)] == [200] * 5 + [429]
    assert Message.objects.count() == resetting.PER_ACCOUNT
    assert Client().get(from_hr).status_code == 200


def test_a_reset_link_ends_when_the_address_changes(client, user, mail):
    ask()
    Employee.objects.filter(user=user).update(email="t.w@example.com")
    assert client.get(emailed_path()).status_code == 410


def test_email_alone_never_opens_a_guarded_account_or_one_with_a_shared_mailbox(client, cast, user, mail):
    ask()
    earlier = emailed_path()
    services.grant_role(user, Role.CONFIDENTIAL_HR, actor=None)
    assert client.get(earlier).status_code == 410
    ask()
    assert "Ask an administrator" in Message.objects.latest("pk").body
    Employee.objects.filter(pk=cast.colleague.pk).update(email="Odile@example.com")
    ask("E1")
    assert (Message.objects.count(), PasswordLink.objects.count()) == (2, 1)


def test_a_first_password_is_not_offered_beside_single_sign_on(cast, mail, settings):
    ask("E1")
    settings.OIDC_ISSUER = "https://id.example.com"
    ask("E4")
    assert Message.objects.get().recipient == "odile@example.com"


def test_without_mail_the_reset_page_says_whom_to_ask(user):
    assert "Ask HR" in ask().text
    assert not PasswordLink.objects.exists()


def test_a_token_expires_unless_it_is_from_before_tokens_did(user, capsys):
    call_command("token", "E2", "--days", "2")
    _, secret = capsys.readouterr().out.split()
    token = ApiToken.objects.get()
    assert round((token.expires_at - token.created_at) / timedelta(days=1)) == 2
    ApiToken.objects.update(expires_at=timezone.now())
    assert services.user_for_token(secret) is None
    ApiToken.objects.update(expires_at=None)
    assert services.user_for_token(secret) == user
    for days in (0, 10**12):
        with pytest.raises(Refusal, match="lasts from"):
            services.create_token(user, actor=None, days=days)


def test_a_token_is_revoked_by_its_owner_an_administrator_or_a_command_and_nobody_else(client, cast, user):
    for _ in range(3):
        services.create_token(user, actor=None)
    first, second, _ = ApiToken.objects.order_by("pk")
    client.force_login(cast.hr.user)
    client.post("/tokens/", {"revoke": first.pk})
    client.post(f"/admin/employees/employee/{cast.employee.pk}/credentials/", {"revoke": first.pk})
    assert ApiToken.objects.count() == 3
    services.grant_role(cast.hr.user, Role.ADMINISTRATOR, actor=None)
    client.post(f"/admin/accounts/user/{user.pk}/credentials/", {"revoke": first.pk})
    client.force_login(user)
    assert f"Revoke token {second.pk}" in client.get("/tokens/").text
    client.post("/tokens/", {"revoke": second.pk})
    assert ApiToken.objects.count() == 1
    call_command("revoke_tokens", "E2")
    assert not ApiToken.objects.exists()

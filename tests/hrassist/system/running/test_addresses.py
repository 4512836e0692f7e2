import uuid
from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from hrassist.config import env
from hrassist.models import Lease
from hrassist.system.running import broker, failures, leases
from tests.processes import closed_port, installation, sqlite_only


def test_an_unknown_host_name_is_told_which_variable_admits_it(client):
    response = client.get("/", headers={"Host": "hr.example.com"})
    assert response.status_code == 400
    assert "HRASSIST_ALLOWED_HOSTS" in response.text


def test_a_form_from_behind_an_unannounced_proxy_is_told_which_variable_to_set(db):
    response = Client(enforce_csrf_checks=True).post(reverse("sign-in"), headers={"Origin": "https://hr.example.com"})
    assert response.status_code == 403
    assert "HRASSIST_PUBLIC_URL" in response.text


@sqlite_only
def test_an_https_address_is_admitted_and_makes_cookies_secure():
    with installation(DATABASE_URL="", HRASSIST_PUBLIC_URL="https://HR.example.com:443/") as site:
        shown = site.run("diffsettings").stdout
    assert "CSRF_TRUSTED_ORIGINS = ['https://hr.example.com']" in shown
    assert "'[::1]', 'hr.example.com']" in shown
    assert "SESSION_COOKIE_SECURE = True" in shown
    assert "CSRF_COOKIE_SECURE = True" in shown


def test_health_answers_under_any_host_name(client, db, settings):
    settings.REDIS_URL = ""
    assert client.get("/healthz", headers={"Host": "balancer.example.com"}).status_code == 200


def test_with_redis_health_needs_a_worker_whose_lease_has_not_lapsed(client, db, settings, monkeypatch):
    settings.REDIS_URL = "set"
    monkeypatch.setattr(broker, "ping", lambda: None)
    leases.hold(f"{leases.WORKER}one", uuid.uuid4())
    assert client.get("/healthz").status_code == 200
    Lease.objects.update(until=timezone.now() - timedelta(minutes=1))
    assert client.get("/healthz").status_code == 503


def test_health_fails_while_redis_is_down(client, db, settings):
    with closed_port() as port:
        settings.REDIS_URL = f"redis://127.0.0.1:{port}/0"
        response = client.get("/healthz")
    assert (response.status_code, response.text) == (503, "Redis does not answer.\n")


@pytest.mark.parametrize(
    ("read", "value"),
    [
        (env.origin, "hr.example.com"),
        (env.origin, "https://example.com/hr"),
        (env.host_names, "https://hr.example.com"),
        (env.host_names, "hr.example.com:8000"),
        (env.redis_url, "localhost:6379"),
        (env.redis_url, "redis://:tiger/lily@localhost/0"),
        (env.redis_url, "redis://localhost/first"),
    ],
)
def test_a_malformed_address_names_its_variable_and_no_password(monkeypatch, read, value):
    monkeypatch.setenv("SOME_ADDRESS", value)
    with pytest.raises(ImproperlyConfigured, match="SOME_ADDRESS") as refused:
        read("SOME_ADDRESS")
    assert "tiger" not in str(refused.value)


def test_a_password_that_a_driver_repeats_is_hidden(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://hr:tiger%20lily@localhost/hr")
    sentence = failures.explain(OperationalError('invalid value "tiger lily"\nmore'))
    assert sentence == 'Cannot use the database in DATABASE_URL: invalid value "***".'


def test_a_bug_is_not_passed_off_as_a_sentence():
    assert failures.explain(KeyError("x")) is None


@sqlite_only
def test_the_deployment_checks_are_clean_behind_https():
    with installation(DATABASE_URL="", HRASSIST_PUBLIC_URL="https://hr.example.com") as site:
        checked = site.run("check", "--deploy", "--fail-level", "WARNING")
    assert (checked.returncode, "no issues (0 silenced)" in checked.stdout) == (0, True), checked.stderr


def test_every_response_forbids_inline_and_foreign_scripts(client, db):
    for path in (reverse("sign-in"), "/no-such-page/", "/api/v1/conversations/"):
        policy = client.get(path).headers["Content-Security-Policy"].split("; ")
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy)

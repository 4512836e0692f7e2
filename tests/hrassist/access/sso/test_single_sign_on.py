import base64
import time

import pytest
from django.contrib.auth import get_user
from django.core.management import call_command
from django.test import Client
from joserfc.jwk import OctKey, RSAKey

from hrassist.access.logins import leaving, services
from hrassist.access.sso import checks, linking
from hrassist.access.sso.models import Identity
from hrassist.accounts.models import Role, User
from hrassist.employees.models import Employee
from hrassist.errors import Refusal
from hrassist.system.audit.models import AuditEntry
from tests.hrassist.access.sso.local_provider import Provider, signed

TARIQ = {"email": "Tariq@example.com", "email_verified": True}


@pytest.fixture(scope="module")
def server():
    with Provider() as provider:
        yield provider
        provider.shutdown()


@pytest.fixture
def provider(server, settings, cast):
    server.rewrite, server.is_down = None, False
    settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = server.url, "hr", "secret"
    return server


def visit(client, provider, claims=TARIQ, sub="s-1", destination="/leave/"):
    """Go to the provider and sign in there. Returns the address that it sends the browser back to."""
    return provider.authorize(client.get("/sign-in/sso/", {"next": destination}).url, {"sub": sub, **claims})


def sign_in(client, provider, *args, **kwargs):
    return client.get(visit(client, provider, *args, **kwargs))


def assert_refused(client, response, words, status=403):
    assert (response.status_code, get_user(client).is_anonymous) == (status, True)
    assert words in response.text


def test_the_first_sign_in_links_by_verified_email_and_later_ones_by_subject(client, provider, cast):
    assert sign_in(client, provider).url == "/leave/"
    assert get_user(client) == cast.employee.user
    later = Client()
    renamed = {"email": "odile@example.com", "email_verified": True}
    assert sign_in(later, provider, renamed, destination="//elsewhere.example/").url == "/"
    assert get_user(later) == cast.employee.user
    assert AuditEntry.objects.filter(event="sso.linked").count() == 1


def test_the_return_address_ignores_the_host_header(client, provider, settings):
    settings.PUBLIC_URL = "http://localhost:8123"
    assert visit(client, provider).startswith("http://localhost:8123/sign-in/sso/return/?")


def test_a_code_from_another_sign_in_is_refused(client, provider):
    code = visit(Client(), provider).partition("&")[0]
    state = visit(client, provider).partition("&")[2]
    assert_refused(client, client.get(f"{code}&{state}"), "could not be verified")


def test_a_return_works_once_and_only_in_the_browser_that_began(client, provider):
    address, other = visit(client, provider), Client()
    other.get("/sign-in/sso/")
    assert_refused(other, other.get(address), "Start again", 400)
    assert client.get(address).status_code == 302
    assert client.get(address).status_code == 400


@pytest.mark.parametrize(
    "change",
    [{"iss": "http://127.0.0.1/other"}, {"aud": "another"}, {"exp": int(time.time()) - 600}, {"nonce": "stale"}, {}],
)
def test_each_claim_of_the_id_token_is_checked(client, provider, change):
    provider.rewrite = lambda claims: signed({**claims, **change}, provider.key)
    response = sign_in(client, provider)
    if change:
        assert_refused(client, response, "could not be verified")
    else:
        assert get_user(client).username == "E2"


@pytest.mark.parametrize("fault", ["other key", "shared secret", "unsigned", "not a token", "missing"])
def test_a_token_that_the_provider_did_not_sign_is_refused(client, provider, fault):
    unsigned = base64.urlsafe_b64encode(b'{"alg":"none","kid":"ours"}').decode().rstrip("=")
    provider.rewrite = {
        "other key": lambda claims: signed(claims, RSAKey.generate_key(2048)),
        "shared secret": lambda claims: signed(claims, OctKey.generate_key(256), "HS256"),
        "unsigned": lambda claims: f"{unsigned}.{signed(claims, provider.key).split('.')[1]}.",
        "not a token": lambda claims: "abc",
        "missing": lambda claims: None,
    }[fault]
    assert_refused(client, sign_in(client, provider), "could not be verified")
    assert AuditEntry.objects.filter(event="sso.refused").exists()


def test_claims_left_out_of_the_token_come_from_the_user_info(client, provider):
    provider.rewrite = lambda claims: signed({k: v for k, v in claims.items() if k != "email_verified"}, provider.key)
    sign_in(client, provider)
    assert get_user(client).username == "E2"


def test_a_provider_that_is_down_gets_a_clear_page(client, provider):
    address = visit(client, provider)
    provider.is_down = True
    assert_refused(client, client.get(address), "cannot be reached", 503)
    assert_refused(client, client.get("/sign-in/sso/"), "cannot be reached", 503)


def test_saying_no_at_the_provider_is_explained(client, provider):
    back = provider.authorize(client.get("/sign-in/sso/").url, None)
    assert_refused(client, client.get(back), "cancelled")


@pytest.mark.parametrize(
    ("claims", "record", "words"),
    [
        ({"email_verified": False}, {}, "not verified"),
        ({"email_verified": None}, {}, "not verified"),
        ({"email": None}, {}, "did not send"),
        ({"email": "nobody@example.com"}, {}, "No employee record"),
        ({"email": "odile@example.com"}, {"email": "odile@example.com"}, "More than one"),
        ({}, {"state": "left"}, "have left"),
    ],
)
def test_only_one_present_employee_with_a_verified_address_is_linked(cast, claims, record, words):
    Employee.objects.filter(pk=cast.employee.pk).update(**record)
    with pytest.raises(Refusal, match=words):
        linking.account_for({"sub": "1", **TARIQ, **claims})
    assert not Identity.objects.exists()


def test_a_linked_person_is_refused_once_suspended_and_a_reused_address_takes_nothing_over(cast):
    linking.account_for({"sub": "1", **TARIQ})
    with pytest.raises(Refusal, match="linked to another"):
        linking.account_for({"sub": "2", **TARIQ})
    leaving.suspend(cast.employee.user, actor=cast.hr.user)
    with pytest.raises(Refusal, match="suspended"):
        linking.account_for({"sub": "1"})


def test_entra_vouches_for_an_address_in_its_own_claim_or_a_configured_claim_names_the_id(cast, settings):
    assert linking.account_for({"sub": "1", "email": "odile@example.com", "xms_edov": True}) == cast.manager.user
    settings.OIDC_CLAIM, settings.OIDC_MATCH = "employeeid", "employee_id"
    newcomer = Employee.objects.create(employee_id="77", name="Ines Varga")
    assert linking.account_for({"sub": "2", "employeeid": 77, **TARIQ}).employee == newcomer


def test_a_google_account_must_belong_to_the_workspace(cast, settings):
    settings.OIDC_GOOGLE_DOMAINS = ["example.com"]
    for extra in ({}, {"hd": "example.org"}):
        with pytest.raises(Refusal, match="Google"):
            linking.account_for({"sub": "1", **TARIQ, **extra})
    assert linking.account_for({"sub": "1", "hd": "example.com", **TARIQ}) == cast.employee.user


def test_a_guarded_role_waits_for_an_administrator_to_confirm_the_link(client, provider, cast):
    sign_in(client, provider)
    services.grant_role(cast.employee.user, Role.ADMINISTRATOR, actor=None)
    assert get_user(client).is_anonymous
    assert_refused(client, sign_in(client, provider), "has to confirm")
    with pytest.raises(Refusal, match="Only an administrator"):
        linking.confirm(Identity.objects.get(), actor=cast.hr.user)
    call_command("sso_link", "E2", "confirm")
    assert sign_in(client, provider).status_code == 302
    assert not services.needs_first_administrator()
    call_command("sso_link", "E2", "remove")
    assert get_user(client).is_anonymous


def test_passwords_can_be_switched_off(client, provider, cast, settings):
    user = User.objects.get(username="E2")
    user.set_password("plum kettle horizon")
    user.save()
    link = services.issue_password_link(user, actor=None)
    settings.PASSWORDS = False
    page = client.post("/sign-in/", {"username": "E2", "password": "plum kettle horizon"})
    assert get_user(client).is_anonymous
    assert "work account" in page.text and 'type="password"' not in page.text
    assert [client.get(url).status_code for url in (link, "/reset-password/", "/sign-in/code/")] == [410, 404, 404]


@pytest.mark.parametrize(
    ("values", "found"),
    [
        ({}, []),
        ({"OIDC_ISSUER": "https://login.microsoftonline.com/11111111-2222-3333-4444-555555555555/v2.0"}, []),
        ({"OIDC_ISSUER": "", "PASSWORDS": False}, ["sso.E001"]),
        ({"OIDC_ISSUER": "http://id.example.com"}, ["sso.E002"]),
        ({"OIDC_CLIENT_SECRET": ""}, ["sso.E003"]),
        ({"OIDC_ISSUER": "https://login.microsoftonline.com/common/v2.0"}, ["sso.E004"]),
        ({"OIDC_ISSUER": checks.GOOGLE}, ["sso.E005"]),
        ({"OIDC_MATCH": "employee_id"}, ["sso.E006"]),
    ],
)
def test_unsafe_settings_are_named(settings, values, found):
    good = {"OIDC_ISSUER": "https://id.example.com", "OIDC_CLIENT_ID": "a", "OIDC_CLIENT_SECRET": "b"}
    for name, value in {"PUBLIC_URL": "https://hr.example.com", **good, **values}.items():
        setattr(settings, name, value)
    assert [message.id for message in checks.settings_agree()] == found


@pytest.mark.parametrize("verified", [{"email_verified": False}, {}], ids=["as Okta sends it", "as Entra ID does"])
def test_a_directory_that_vouches_for_no_address_gets_in_by_its_sign_in_name(
    client, provider, cast, settings, caplog, verified
):
    # The address is one that its owner could have typed; only the directory's administrators set the sign-in name.
    claims = {"email": "odile@example.com", "preferred_username": "Tariq@example.com", **verified}
    assert_refused(client, sign_in(client, provider, claims), "has not verified")
    assert "HRASSIST_OIDC_CLAIM=preferred_username" in caplog.text
    settings.OIDC_CLAIM = "preferred_username"
    sign_in(client, provider, claims)
    assert get_user(client) == cast.employee.user

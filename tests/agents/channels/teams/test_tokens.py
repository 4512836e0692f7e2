"""Only what Microsoft signed, for this bot, service URL and tenant, is taken."""

import time

import pytest

from agents.channels.messaging.models import Job
from tests.agents.channels.teams.conftest import post
from tests.teams.microsoft import TENANT_ID

OTHER = "11111111-2222-4333-8444-555555555555"


def test_a_signed_request_is_taken_within_the_allowed_clock_skew(microsoft, tariq):
    response = post(microsoft.activity(tariq.id), microsoft.authorization(exp=int(time.time()) - 200))
    assert response.status_code == 200
    assert len(tariq.messages) == 1


def test_any_other_token_gets_401(microsoft, tariq):
    now, signed = int(time.time()), microsoft.authorization
    wrong = {
        "none": {},
        "empty": {"Authorization": "Bearer "},
        "not a token": {"Authorization": "Bearer a.b.é"},
        "another scheme": {"Authorization": signed()["Authorization"].replace("Bearer", "Basic")},
        "unsigned": signed(key=None, algorithm="none"),
        "shared secret": signed(key="x" * 32, algorithm="HS256"),
        "another key": signed(key="unpublished"),
        "unknown key": signed(key="unpublished", key_id="unpublished"),
        "another issuer": signed(iss=f"https://sts.windows.net/{TENANT_ID}/"),
        "no issuer": signed(iss=None),
        "another bot": signed(aud=OTHER),
        "no audience": signed(aud=None),
        "expired": signed(exp=now - 310),
        "no expiry": signed(exp=None),
        "not yet valid": signed(nbf=now + 600),
        "another service URL": signed(serviceurl=f"{microsoft.url}/elsewhere/"),
        "no service URL": signed(serviceurl=None),
    }
    statuses = {name: post(microsoft.activity(tariq.id), headers).status_code for name, headers in wrong.items()}
    assert statuses == dict.fromkeys(wrong, 401)
    assert not Job.objects.exists() and not microsoft.tokens_issued


def test_a_good_token_with_a_foreign_or_broken_activity_gets_401(microsoft, tariq):
    chat = {"id": f"a:{tariq.id}", "conversationType": "personal"}
    changes = {
        "another service URL": {"serviceUrl": f"{microsoft.url}/elsewhere/"},
        "no service URL": {"serviceUrl": ""},
        "web chat": {"channelId": "webchat"},
        "another tenant": {"conversation": chat | {"tenantId": OTHER}, "channelData": {"tenant": {"id": OTHER}}},
        "two tenants": {"channelData": {"tenant": {"id": OTHER}}},
        "no tenant": {"conversation": chat, "channelData": {}},
        "no sender": {"from": None},
    }
    wrong = {name: microsoft.activity(tariq.id, **change) for name, change in changes.items()}
    wrong |= {"not JSON": b"\xff{", "a list": "[]"}
    statuses = {name: post(activity, microsoft.authorization()).status_code for name, activity in wrong.items()}
    assert statuses == dict.fromkeys(wrong, 401)
    assert not Job.objects.exists() and not microsoft.tokens_issued


def test_nothing_is_taken_while_the_keys_cannot_be_fetched(microsoft, tariq):
    microsoft.keys_are_down = True
    assert post(microsoft.activity(tariq.id), microsoft.authorization()).status_code == 503
    assert not Job.objects.exists()
    microsoft.keys_are_down = False
    assert tariq.send()


@pytest.mark.parametrize("value", ["text", {"token": 1}, {"token": "t", "inputs": {"a": "text"}, "input-a": [1]}])
def test_a_press_of_no_button_of_ours_gets_400(microsoft, tariq, value):
    assert post(microsoft.activity(tariq.id, value=value), microsoft.authorization()).status_code == 400


def test_the_sdks_own_switch_turns_nothing_off(microsoft, tariq, monkeypatch):
    monkeypatch.setenv("DANGEROUSLY_ALLOW_UNAUTHENTICATED_REQUESTS", "true")
    assert post(microsoft.activity(tariq.id), {}).status_code == 401

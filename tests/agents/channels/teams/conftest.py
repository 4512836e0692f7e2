import pytest
from django.test import Client

from agents.channels.teams import adapter
from tests.teams import microsoft as stand_in
from tests.teams.microsoft import within


@pytest.fixture
def microsoft(settings, monkeypatch, tmp_path, transactional_db):
    """Teams is set up, with the stand-in for Microsoft."""
    with stand_in.running(tmp_path) as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        settings.TEAMS_APP_ID, settings.TEAMS_TENANT_ID = stand_in.APP_ID, stand_in.TENANT_ID
        settings.TEAMS_APP_SECRET = stand_in.SECRET
        monkeypatch.setattr(adapter, "PUBLIC", stand_in.cloud(running.url, running.login_url))
        adapter.adapter.cache_clear()
        yield running
        adapter.adapter.cache_clear()


def post(activity, headers):
    return Client(enforce_csrf_checks=True).post("/channels/teams/", activity, "application/json", headers=headers)


class Member:
    """Someone at a Teams client. Each method returns the messages that came to their own chat."""

    def __init__(self, microsoft, email, **facts):
        self.microsoft, self.id = microsoft, microsoft.add(email, **facts)

    @property
    def messages(self):
        return self.microsoft.messages_to(self.id)

    def send(self, **fields):
        before = len(self.messages)
        assert post(self.microsoft.activity(self.id, **fields), self.microsoft.authorization()).status_code == 200
        return self.messages[before:]

    def press(self, messages, title, **typed):
        button = next(each for each in within(messages, "Action.Submit") if title in each["title"])
        inputs = within(messages, "Input.") if button["associatedInputs"] == "auto" else []
        values = {each["id"]: typed.get(each["id"].removeprefix("input-"), each["value"]) for each in inputs}
        return self.send(value=button["data"] | {name: value for name, value in values.items() if value})


@pytest.fixture
def tariq(microsoft, cast):
    return Member(microsoft, cast.employee.email)


@pytest.fixture
def odile(microsoft, cast):
    return Member(microsoft, cast.manager.email)

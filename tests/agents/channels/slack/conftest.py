import pytest
from django.test import Client

from agents.channels.slack import adapter
from tests import slack_stand_in as stand_in
from tests.assistant.conftest import chat, publish  # noqa: F401


@pytest.fixture
def slack(transactional_db, settings):
    settings.SLACK_BOT_TOKEN, settings.SLACK_SIGNING_SECRET = stand_in.BOT_TOKEN, stand_in.SECRET
    with stand_in.workspace() as workspace:
        settings.SLACK_API_URL = f"{workspace.url}/api/"
        yield workspace
    adapter._made.cache_clear()


def post(payload, **signing):
    body, kind = stand_in.as_request(payload)
    client = Client(enforce_csrf_checks=True)
    return client.post("/channels/slack/", body, content_type=kind, headers=stand_in.signed(body, **signing))


class Member:
    """Someone in Slack. `say` and `press` return the messages that they are then sent."""

    def __init__(self, slack, email, name="", **flags):
        self.slack, self.id = slack, slack.member(email, name, **flags)

    @property
    def inbox(self):
        return self.slack.sent_to(self.id)

    def say(self, text, **more):
        return self._after(self.slack.message(self.id, text, **more))

    def press(self, messages, label, state=None):
        (button,) = [button for text, button in stand_in.buttons(*messages).items() if label in text]
        return self._after(self.slack.press(self.id, button, state))

    def _after(self, payload):
        before = len(self.inbox)
        assert post(payload).status_code == 200
        return self.inbox[before:]


@pytest.fixture
def tariq(slack, cast):
    return Member(slack, "Tariq@example.com", cast.employee.name)


@pytest.fixture
def odile(slack, cast):
    return Member(slack, cast.manager.email, cast.manager.name)

import pytest
from rest_framework.test import APIClient

from agents.models import Conversation, Run
from hrassist.access.logins.services import create_token


@pytest.fixture
def token(cast):
    return create_token(cast.employee.user, actor=None)


@pytest.fixture
def api(token):
    client = APIClient(headers={"Authorization": f"Bearer {token}"}, enforce_csrf_checks=True)
    client.default_format = "json"
    return client


@pytest.fixture
def conversation(cast):
    return Conversation.objects.create(user=cast.employee.user)


@pytest.fixture
def run(conversation):
    """A run that no worker has been told about."""
    return Run.objects.create(conversation=conversation, text="Where can I park?")

import pytest

from agents.models import Conversation, Run
from agents.oversight.cases import services
from hrassist.accounts.models import Role, User


@pytest.fixture
def appoint(db):
    def holder(name, *roles):
        user = User.objects.create(username=name.lower(), name=name, email=f"{name.lower()}@example.com")
        for role in roles or [Role.CONFIDENTIAL_HR]:
            user.role_grants.create(role=role)
        return user

    return holder


@pytest.fixture
def conversation(cast):
    started = Conversation.objects.create(user=cast.employee.user, title="Parking")
    Run.objects.create(conversation=started, text="Is the quayside car park free?", status="done", outcome="not_found")
    return started


@pytest.fixture
def case(conversation):
    return services.open_case(conversation, key="first", with_transcript=True)[0]

import pytest

from agents import services as chat
from agents.models import Run
from agents.oversight.approved import services
from agents.oversight.approved.models import ApprovedAnswer
from tests.policies.library import library_fixture  # noqa: F401


@pytest.fixture
def approve(cast):
    def approve(question="Can I bring my dog to the office?", text="Yes, on Fridays.", passages=(), **fields):
        return services.approve(ApprovedAnswer(question=question, text=text, **fields), passages, actor=cast.hr.user)

    return approve


@pytest.fixture
def run(cast):
    """A poor answer to the employee."""
    conversation = chat.start_conversation(cast.employee.user)
    conversation.title = "Dogs"
    conversation.save()
    text = "I am Tariq Whitlock. Is my dog welcome?"
    return Run.objects.create(conversation=conversation, text=text, answer="No.", status="done", outcome="answered")


@pytest.fixture
def hr(cast, client):
    client.force_login(cast.hr.user)
    return client

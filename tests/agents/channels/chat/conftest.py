import pytest

from agents.models import Conversation, Run, Step
from policies.models import Chunk, Document, Version


@pytest.fixture
def tariq(client, cast):
    client.force_login(cast.employee.user)
    return client


@pytest.fixture
def make_run(cast):
    def make(conversation=None, person=cast.employee, steps=1, **fields):
        conversation = conversation or Conversation.objects.create(user=person.user, title="Bicycles")
        fields = {"text": "Where do bicycles go?", "status": "done", "answer": "In the shed.", **fields}
        run = Run.objects.create(conversation=conversation, **fields)
        for number in range(1, steps + 1):
            Step.objects.create(
                run=run,
                number=number,
                agent="policy",
                thought="A matter of policy.",
                action="search_policies",
                action_input={"search_words": "bicycles", "unused": None},
                observation="Found the shed.",
                ms=1250,
            )
        return run

    return make


@pytest.fixture
def make_chunk(db):
    def make(text, *headings, title="Office Guide", status="ready"):
        document, _ = Document.objects.get_or_create(source=title, title=title)
        version, _ = Version.objects.get_or_create(document=document, status=status)
        position = version.chunks.count()
        return Chunk.objects.create(version=version, position=position, headings=[title, *headings], text=text)

    return make

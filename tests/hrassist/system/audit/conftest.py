from datetime import date
from types import SimpleNamespace

import pytest
from django.db import connection

from agents.models import Conversation, Exchange, Run, Step
from agents.oversight.cases.models import Case
from hrassist.system.audit import chain
from hrassist.system.audit.services import record


@pytest.fixture(autouse=True)
def own_checkpoints(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path


@pytest.fixture
def seal(db, django_capture_on_commit_callbacks):
    """Seals and writes the checkpoint, although the test's transaction never commits."""

    def seal():
        with django_capture_on_commit_callbacks(execute=True):
            return chain.seal()

    return seal


@pytest.fixture
def sql(db):
    def execute(*statements):
        with connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)

    return execute


@pytest.fixture
def converse(cast):
    """Stores one row of every kind that the chain covers."""

    def converse(user=cast.employee.user):
        conversation = Conversation.objects.create(user=user)
        run = Run.objects.create(conversation=conversation, text="Où is the bike shed?", status="done", answer="Bay 4.")
        step = Step.objects.create(run=run, number=1, thought="Look.", data={"b": 1e22, 10: -0.0, 9: 1.5}, cost=1 / 3)
        exchange = Exchange.objects.create(step=step, sent="{}", received="Bay 4.", ms=3)
        case = Case.objects.create(conversation=conversation, due_on=date(2030, 1, 7))
        message = case.messages.create(author=user, is_from_hr=False, text="It is locked.")
        entry = record("records.read", actor=user, run_id=run.pk, people=2, large=1e23)
        return SimpleNamespace(run=run, step=step, exchange=exchange, case=case, message=message, entry=entry)

    return converse

from datetime import timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone

from agents.models import Conversation, Run, Step
from agents.oversight.dashboard import counting
from hrassist.accounts.models import RoleGrant, User
from hrassist.employees.models import Employee
from tests.admin.conftest import count_queries, hr  # noqa: F401


@pytest.fixture(autouse=True)
def _not_caught_up():
    cache.delete(counting.CAUGHT_UP)


@pytest.fixture
def people(db):
    """Six in Oslo, then two in Lima."""
    users = [
        User.objects.create(username=f"P{number}", name=f"Asker Number{'abcdefgh'[number]}") for number in range(8)
    ]
    for number, user in enumerate(users):
        location = "Oslo" if number < 6 else "Lima"
        Employee.objects.create(employee_id=user.username, name=user.name, user=user, location=location)
    return users


@pytest.fixture
def appoint(db):
    def make(role, name="", **limit):
        user = User.objects.create(username=f"{role}{User.objects.count()}", name=name)
        RoleGrant.objects.create(user=user, role=role, **limit)
        return user

    return make


@pytest.fixture
def asked(people):
    """Stores a finished run without counting it, as earlier versions did."""

    def make(person=0, *, days_ago=0, seconds=1, document="", steps=({},), is_confidential=False, **fields):
        at = fields.pop("at", None) or timezone.now() - timedelta(days=days_ago)
        run = Run.objects.create(
            conversation=Conversation.objects.create(user=people[person], is_confidential=is_confidential),
            created_at=at,
            finished_at=at + timedelta(seconds=seconds),
            citations=[{"document": document}] if document else [],
            **{"text": "A question", "status": "done", "outcome": "answered", **fields},
        )
        for number, step in enumerate(steps, 1):
            Step.objects.create(run=run, number=number, **{"agent": "records", **step})
        return run

    return make


@pytest.fixture
def home(hr, signed_in):  # noqa: F811
    def load(days=7, user=None):
        counting.count_all()
        page = (signed_in(user) if user else hr).get("/admin/", {"days": days})
        page.panels = {panel["title"]: panel for panel in page.context.get("panels") or []}
        page.counts = [figure["count"] for figure in page.context.get("figures") or []]
        return page

    return load

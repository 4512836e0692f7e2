from uuid import UUID, uuid4

import pytest

from agents.models import Step
from tests.admin.conftest import count_queries, hr, make_run  # noqa: F401


@pytest.fixture
def run_of(make_run):  # noqa: F811
    """A run that is in the random sample only if asked to be."""

    def make(*args, sampled=False, **fields):
        return make_run(*args, id=UUID(("00" if sampled else "ff") + uuid4().hex[2:]), **fields)

    return make


@pytest.fixture
def add_step():
    def add(run, action, observation, agent="records", **fields):
        number = run.steps.count() + 1
        return Step.objects.create(
            run=run, number=number, agent=agent, action=action, observation=observation, **fields
        )

    return add

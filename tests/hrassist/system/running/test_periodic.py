import uuid
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.module_loading import import_string

from hrassist import settings as product
from hrassist.config.jobs import Job, Queue
from hrassist.models import Lease
from hrassist.system.running import leases
from hrassist.system.running.periodic import Schedule

pytestmark = pytest.mark.django_db

calls = []
JOB, BROKEN = Job(f"{__name__}.job", 5, Queue.TIMER), Job(f"{__name__}.broken_job", 5, Queue.TIMER)


def job():
    calls.append("job")


def broken_job():
    raise ValueError("a bug")


@pytest.fixture(autouse=True)
def every_five_seconds(settings):
    settings.PERIODIC_JOBS = [JOB]
    calls.clear()


def test_a_job_runs_at_the_start_and_then_at_its_interval():
    schedule = Schedule(uuid.uuid4())
    for second in range(11):
        schedule.run_due(second)
    assert len(calls) == 3


def test_only_one_process_runs_the_jobs_until_its_lease_lapses():
    first, second = Schedule(uuid.uuid4()), Schedule(uuid.uuid4())
    first.run_due(0)
    second.run_due(0)
    assert len(calls) == 1

    Lease.objects.update(until=timezone.now() - timedelta(minutes=1))
    second.run_due(1)
    first.run_due(5)
    assert len(calls) == 2


def test_a_process_that_stops_hands_over_at_once():
    holder = uuid.uuid4()
    Schedule(holder).run_due(0)
    leases.give_up(holder)
    Schedule(uuid.uuid4()).run_due(0)
    assert len(calls) == 2


def test_a_failing_job_is_logged_and_the_next_one_runs(settings, caplog):
    settings.PERIODIC_JOBS = [BROKEN, JOB]
    Schedule(uuid.uuid4()).run_due(0)
    assert calls == ["job"]
    assert "a bug" in caplog.text


def test_an_urgent_job_does_not_wait_for_whoever_is_busy_with_the_others(settings):
    settings.PERIODIC_JOBS = [BROKEN, JOB._replace(queue=Queue.URGENT)]
    Schedule(uuid.uuid4()).run_due(0)
    assert calls == []
    Schedule(uuid.uuid4(), urgent=True).run_due(0)
    assert calls == ["job"]


@pytest.mark.parametrize("declared", product.PERIODIC_JOBS, ids=lambda declared: declared.function)
def test_each_declared_job_exists_and_only_celery_tasks_are_queued(declared):
    function = import_string(declared.function)
    assert callable(function)
    assert hasattr(function, "apply_async") == (declared.queue == Queue.INDEXING)

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from agents.core import metering
from agents.models import Conversation, Run, Step
from hrassist.system.audit import chain
from hrassist.system.mail.models import Message
from policies import services

TOKEN = "for-prometheus-only"


@pytest.fixture
def scrape(client, settings, db):
    settings.METRICS_TOKEN = TOKEN

    def figures():
        text = client.get("/metrics", HTTP_AUTHORIZATION=f"Bearer {TOKEN}").text
        samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
        return {" ".join([each.name.removeprefix("hrassist_"), *each.labels.values()]): each.value for each in samples}

    return figures


def asked(person, seconds_ago, took=None, **fields):
    start = timezone.now() - timedelta(seconds=seconds_ago)
    if took is not None:
        fields = {"status": "done", "finished_at": start + timedelta(seconds=took), **fields}
    conversation = Conversation.objects.create(user=person.user)
    return Run.objects.create(conversation=conversation, text="Is there a gym?", created_at=start, **fields)


def test_metrics_are_off_until_there_is_a_token(client, db):
    assert client.get("/metrics", HTTP_AUTHORIZATION="Bearer ").status_code == 404


@pytest.mark.parametrize("header", ["", "Bearer wrong", "Bearer é", TOKEN])
@pytest.mark.parametrize("host", ["localhost", "pod-7.internal"])
def test_only_the_token_opens_them(client, scrape, header, host):
    assert client.get("/metrics", HTTP_AUTHORIZATION=header, HTTP_HOST=host).status_code == 401


def test_questions_are_counted_timed_and_metered(scrape, cast):
    for took in (1, 2, 9):
        asked(cast.employee, 60, took)
    asked(cast.employee, 900, 50)
    asked(cast.employee, 900, 800, status="failed")
    with_model = asked(cast.employee, 60, 2, reasoner="model")
    Step.objects.create(run=with_model, number=1, input_tokens=700, cached_tokens=200, output_tokens=30)
    metering.count(730, cast.employee.user_id)
    asked(cast.manager, 7200)
    asked(cast.manager, 5, status="running")

    found = scrape()

    assert (found["recent_runs done"], found["recent_runs failed"]) == (4, 1)
    assert (found["recent_runs_by_reasoner builtin"], found["recent_runs_by_reasoner model"]) == (4, 1)
    assert (found["recent_answer_seconds 50"], found["recent_answer_seconds 95"]) == (2, 9)
    assert [found[f"recent_tokens {kind}"] for kind in ("input", "cached", "output")] == [700, 200, 30]
    assert found["tokens_today"] == 730
    assert (found["runs_unfinished queued"], found["runs_unfinished running"]) == (1, 1)
    assert found["runs_oldest_seconds"] >= 7200


def test_background_work_that_is_waiting_shows(scrape, cast, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    services.add_version("gym.md", "gym.md", b"# Gym\nIt opens at six.", actor=None)
    for position, status in enumerate(["waiting", "waiting", "failed", "sent"]):
        Message.objects.create(position=position, status=status, created_at=timezone.now() - timedelta(hours=1))

    found = scrape()

    assert (found["indexing_queue"], found["mail waiting"], found["mail failed"]) == (1, 2, 1)
    assert found["mail_oldest_seconds"] >= 3600
    assert found["audit_unsealed"] > 0
    chain.seal()
    assert scrape()["audit_unsealed"] == 0


def test_what_is_stored_adds_no_label_and_no_query(scrape, cast):
    with CaptureQueriesContext(connection) as queries:
        before = scrape(), len(queries)
    for person in vars(cast).values():
        asked(person, 30, 1, outcome="escalated")
    with CaptureQueriesContext(connection) as queries:
        assert (scrape().keys(), len(queries)) == (before[0].keys(), before[1])

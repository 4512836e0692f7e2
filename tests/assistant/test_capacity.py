import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from agents import services, tasks
from agents.core.scratchpad import Scratchpad
from agents.loop import leases, runner
from agents.models import Conversation, Run
from hrassist import celery
from hrassist.access.logins.services import create_token
from tests.processes import REDIS_URL, sqlite_only
from tests.scripted_model import final


@pytest.fixture
def send(cast):
    return lambda: services.send_message(services.start_conversation(cast.employee.user), "what is my job title")


@pytest.fixture
def rung(monkeypatch):
    """Tasks are noted as (task, arguments, queue) and not run."""
    noted = []
    monkeypatch.setattr(runner.transaction, "on_commit", lambda ring, **options: ring())
    for task in (tasks.take_step, tasks.take_model_step):
        monkeypatch.setattr(task, "apply_async", lambda ids, queue, task=task, **_: noted.append((task, ids, queue)))
    return noted


def expire(*runs):
    for order, run in enumerate(runs):
        Run.objects.filter(pk=run.pk).update(lease_until=timezone.now() - timedelta(seconds=100 - order))


def test_only_the_step_that_calls_the_model_takes_a_model_thread(send, rung, model):
    model.script(final("You are a Designer."))
    run, taken = send(), []

    for task, ids, queue in rung:
        before = len(model.requests)
        task(*ids)
        taken.append((queue, len(model.requests) - before))

    run.refresh_from_db()
    assert taken == [("new", 0), ("model", 1)]
    assert (run.answer, run.steps.count()) == ("You are a Designer.", 4)


def test_passing_a_step_to_a_model_thread_uses_up_no_attempt(send, rung, model):
    run = send()
    for task, ids, queue in rung:
        if queue != "model":
            task(*ids)

    assert Run.objects.values_list("attempts", "lease_token").get(pk=run.pk) == (0, None)


def test_a_step_of_a_begun_run_is_fetched_before_a_first_step(settings):
    app, prefix, fetched = celery.create_app(), "order-of-", []
    with app.connection_for_read() as broker:
        queues = [broker.SimpleQueue(prefix + name, no_ack=True) for name in (celery.NEW_QUEUE, celery.CHAT_QUEUE)]
        for queue in queues * 2:
            queue.put(queue.queue.name.removeprefix(prefix))
        note = [lambda body, message: fetched.append(body)]
        with broker.Consumer([queue.queue for queue in queues], callbacks=note, no_ack=True):
            for _ in range(4):
                broker.drain_events(timeout=5)

    assert fetched == ["chat", "chat", "new", "new"]


@pytest.mark.skipif(bool(REDIS_URL), reason="for the in-memory broker")
def test_a_message_wakes_the_consumer_that_waits_for_it():
    app, fetched = celery.create_app(), []
    with app.connection_for_read() as reading, app.connection_for_write() as writing:
        reading.transport.polling_interval = None
        with writing.SimpleQueue("awaited") as queue:
            looks = []
            consumer = reading.Consumer([queue.queue], callbacks=[lambda body, _: fetched.append(body)], no_ack=True)
            get = consumer.channel._get
            consumer.channel._get = lambda name: looks.append(name) or get(name)
            with consumer:
                threading.Timer(0.05, queue.put, ["one"]).start()
                reading.drain_events(timeout=30)

    assert (fetched, looks) == (["one"], ["awaited"])


def test_waiting_tasks_are_counted():
    with celery.app.connection_for_write() as broker, broker.SimpleQueue("counted") as queue:
        queue.put("one")
        assert celery.waiting_in("counted", "never-used") == 1
        queue.clear()


def test_the_sweeper_rings_for_lost_runs_and_not_for_those_in_line(send, rung, monkeypatch):
    lost, *in_line = send(), send(), send()
    expire(lost, *in_line)
    monkeypatch.setattr(celery, "waiting_in", lambda *queues: 2 if celery.NEW_QUEUE in queues else 0)
    rung.clear()

    assert runner.requeue_stalled() == 1
    assert rung[0][1] == (str(lost.pk), 1)


def test_a_backlog_does_not_hide_a_dead_worker(send, rung, monkeypatch):
    run = send()
    monkeypatch.setattr(celery, "waiting_in", lambda *queues: 100)
    with leases.claim(run.pk, 1):
        expire(run)

    assert runner.requeue_stalled() == 1


def test_past_capacity_the_api_refuses_new_messages_and_then_recovers(cast, client, settings):
    settings.MAX_UNFINISHED_RUNS = 1
    path = f"/api/v1/conversations/{services.start_conversation(cast.employee.user).pk}/messages/"
    bearer = {"Authorization": f"Bearer {create_token(cast.employee.user, actor=None)}"}

    def post(key):
        return client.post(path, {"text": "Hello"}, "application/json", headers=bearer | {"Idempotency-Key": key})

    accepted, refused, repeated = post("a"), post("b"), post("a")

    assert (refused.status_code, refused["Retry-After"], Run.objects.count()) == (503, "15", 1)
    assert repeated.json()["id"] == accepted.json()["id"]
    Run.objects.update(status="done")
    assert post("b").status_code == 200


@pytest.mark.parametrize("accept", ["text/html", "application/json"])
def test_past_capacity_the_chat_says_so_and_stores_nothing(cast, client, send, settings, accept):
    settings.MAX_UNFINISHED_RUNS = 1
    send()
    client.force_login(cast.colleague.user)

    response = client.post("/", {"text": "Hello"}, headers={"Accept": accept})

    assert (response.status_code, response["Retry-After"], "too busy" in response.text) == (503, "15", True)
    assert (Conversation.objects.count(), Run.objects.count()) == (1, 1)


@sqlite_only
def test_earlier_turns_are_found_through_their_conversation_and_not_among_all_runs(send, django_assert_num_queries):
    pad = Scratchpad(send())
    with django_assert_num_queries(1) as asked:
        assert pad.earlier_runs == []

    plan = connection.cursor().execute(f"EXPLAIN QUERY PLAN {asked[0]['sql']}").fetchall()
    assert "conversation_id=?" in str(plan)

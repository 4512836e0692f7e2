"""Waits and streams, through Django's real ASGI handler."""

import asyncio
import json
import threading

import pytest
import redis
from django.conf import settings
from django.db import connections
from django.db.backends.signals import connection_created

from agents.channels.api import waiting
from agents.loop import notify
from agents.models import Run
from hrassist.asgi import application
from hrassist.system.running import gate

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def no_polling(monkeypatch):
    """Only a ring wakes a waiter, unless a test says otherwise."""
    monkeypatch.setattr(waiting, "POLL_SECONDS", 1000)


@pytest.fixture(autouse=True)
def own_places(monkeypatch):
    """A semaphore belongs to one event loop, and each test has its own."""
    monkeypatch.setattr(application, "_places", asyncio.Semaphore(gate.MAX_AT_WORK))


class Get:
    def __init__(self, path, token, query="", headers=()):
        self.body = ""
        self.incoming = asyncio.Queue()
        self.incoming.put_nowait({"type": "http.request"})
        headers = {"host": "localhost", "authorization": f"Bearer {token}", **dict(headers)}
        scope = {
            "type": "http",
            "method": "GET",
            "path": f"/api/v1/{path}",
            "query_string": query.encode(),
            "headers": [(name.encode(), value.encode()) for name, value in headers.items()],
        }
        self.task = asyncio.create_task(application(scope, self.incoming.get, self.send))

    async def send(self, message):
        self.body += message.get("body", b"").decode()

    async def json(self):
        await self.task
        return json.loads(self.body)

    def events(self):
        blocks = [dict(line.split(": ", 1) for line in block.splitlines()) for block in self.body.split("\n\n")]
        return [block for block in blocks if "event" in block]


def play(scenario):
    return asyncio.run(asyncio.wait_for(scenario(), 60))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


async def as_worker(run, *, step=None, finish=False, ring=True):
    def work():
        if step:
            run.steps.create(number=step, observation="Two\n\nlines")
        if finish:
            Run.objects.update(status="done", answer="Bay 4.")
        connections.close_all()
        if ring:
            notify.ring(run.pk)

    await asyncio.to_thread(work)


def waiters(run):
    return sum(len(notify._bells.get(f"{run.pk}{ending}", ())) for ending in ("", notify.END))


def test_a_wait_that_runs_out_returns_the_run_as_it_stands(run, token):
    async def scenario():
        return await Get(f"runs/{run.pk}/", token, "wait=0.05").json()

    assert play(scenario)["status"] == "queued"


def test_the_stream_sends_each_step_once_as_it_is_stored_then_the_answer(run, token):
    async def scenario():
        stream = Get(f"runs/{run.pk}/events/", token, headers={"accept": "text/event-stream"})
        for number in (1, 2):
            await as_worker(run, step=number)
            await until(lambda number=number: len(stream.events()) == number)
        await as_worker(run, step=3, finish=True)
        await stream.task
        return stream.events()

    *steps, answer = play(scenario)
    assert [(event["event"], event["id"]) for event in steps] == [("step", "1"), ("step", "2"), ("step", "3")]
    assert json.loads(steps[0]["data"])["observation"] == "Two\n\nlines"
    assert (answer["event"], json.loads(answer["data"])["answer"]) == ("answer", "Bay 4.")


def test_the_stream_resumes_after_the_last_event_seen(run, token):
    async def scenario():
        await as_worker(run, step=1)
        await as_worker(run, step=2, finish=True)
        stream = Get(f"runs/{run.pk}/events/", token, headers={"last-event-id": "1"})
        await stream.task
        return stream.events()

    assert [event.get("id", event["event"]) for event in play(scenario)] == ["2", "answer"]


def test_a_quiet_stream_sends_heartbeats_and_survives_a_lost_ring(run, token, monkeypatch):
    monkeypatch.setattr(waiting, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(waiting, "HEARTBEAT_SECONDS", 0.02)

    async def scenario():
        stream = Get(f"runs/{run.pk}/events/", token)
        await until(lambda: ": waiting\n\n" in stream.body)
        await as_worker(run, finish=True, ring=False)
        await stream.task
        return stream.events()

    assert [event["event"] for event in play(scenario)] == ["answer"]


@pytest.mark.parametrize("route", ["", "events/"])
def test_a_client_that_leaves_is_forgotten(run, token, route):
    async def scenario():
        request = Get(f"runs/{run.pk}/{route}", token, "wait=100")
        await until(lambda: waiters(run))
        request.incoming.put_nowait({"type": "http.disconnect"})
        await request.task
        await until(lambda: not waiters(run))

    play(scenario)
    assert str(run.pk) not in notify._bells


@pytest.mark.parametrize("route", ["", "events/"])
def test_fifty_waiters_hold_no_threads_or_connections_and_one_ring_wakes_them(run, token, route):
    opened = []

    def note(connection, **kwargs):
        opened.append(connection)

    async def scenario():
        before = threading.active_count()
        requests = [Get(f"runs/{run.pk}/{route}", token, "wait=100") for _ in range(50)]
        await until(lambda: waiters(run) == 50)
        await until(lambda: len({id(each) for each in opened if each.connection}) <= waiting.READERS)
        extra_threads = threading.active_count() - before
        await as_worker(run, finish=True)
        await asyncio.gather(*(request.task for request in requests))
        return extra_threads, [request.body for request in requests]

    connection_created.connect(note)
    extra_threads, bodies = play(scenario)
    assert len(opened) >= 50
    assert extra_threads < 15
    assert all("Bay 4." in body for body in bodies)


@pytest.mark.skipif(not settings.REDIS_URL, reason="needs REDIS_URL")
def test_a_ring_from_another_process_arrives_through_redis(run, token):
    other_process = redis.Redis.from_url(settings.REDIS_URL)

    async def scenario():
        stream = Get(f"runs/{run.pk}/events/", token)
        await as_worker(run, step=1)
        await until(lambda: stream.events() and other_process.pubsub_numsub(notify.CHANNEL)[0][1])
        await as_worker(run, finish=True, ring=False)
        other_process.publish(notify.CHANNEL, str(run.pk))
        await stream.task
        return stream.events()

    assert play(scenario)[-1]["event"] == "answer"


def test_ringing_survives_a_redis_outage(run, settings, monkeypatch, caplog):
    def refuse(*args):
        raise redis.ConnectionError("Connection refused")

    monkeypatch.setattr(redis.Redis, "publish", refuse)
    settings.REDIS_URL = settings.REDIS_URL or "redis://redis.invalid"
    notify.ring(run.pk)
    assert "Connection refused" in caplog.text

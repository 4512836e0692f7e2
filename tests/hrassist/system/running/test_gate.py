import asyncio
import uuid

import pytest
from django.core.asgi import get_asgi_application

from hrassist.system.running import gate


async def request(application, path="/", chunks=(b"",), **headers):
    """The response's status and headers."""
    incoming, sent = asyncio.Queue(), asyncio.Queue()
    for number, chunk in enumerate(chunks, 1):
        incoming.put_nowait({"type": "http.request", "body": chunk, "more_body": number < len(chunks)})
    named = [(name.replace("_", "-").encode(), str(value).encode()) for name, value in headers.items()]
    await application({"type": "http", "method": "POST", "path": path, "headers": named}, incoming.get, sent.put)
    start = sent.get_nowait()
    return start["status"], dict(start["headers"])


class Slow:
    def __init__(self, waits=False):
        self.inside, self.go, self.waits = 0, asyncio.Event(), waits

    async def __call__(self, scope, receive, send):
        if (await receive())["type"] == "http.request":
            self.inside += 1
            if self.waits:
                gate.step_aside()
            await self.go.wait()
            await send({"type": "http.response.start", "status": 200, "headers": []})


async def crowd(slow, count):
    """How many got in together, and every response."""
    guarded = gate.Gate(slow)
    requests = [asyncio.create_task(request(guarded)) for _ in range(count)]
    await asyncio.sleep(0)
    together = slow.inside
    slow.go.set()
    return together, await asyncio.gather(*requests)


@pytest.mark.parametrize(
    ("path", "kind", "length", "status"),
    [
        ("/", "text/plain", gate.MAX_BODY_BYTES, 200),
        ("/", "text/plain", gate.MAX_BODY_BYTES + 1, 413),
        ("/admin/", "multipart/form-data", gate.MAX_BODY_BYTES + 1, 200),
        ("/admin/", "multipart/form-data", gate.MAX_UPLOAD_BYTES + 1, 413),
        ("/api/v1/", "multipart/form-data", gate.MAX_BODY_BYTES + 1, 413),
    ],
)
def test_only_uploads_may_be_large(path, kind, length, status):
    slow = Slow()
    slow.go.set()

    assert asyncio.run(request(gate.Gate(slow), path, content_type=kind, content_length=length))[0] == status


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(monkeypatch):
    monkeypatch.setattr(gate, "MAX_BODY_BYTES", 10)

    assert asyncio.run(request(gate.Gate(get_asgi_application()), chunks=[b"123456"] * 3))[0] == 413


def test_a_crowd_takes_turns_and_past_the_line_is_told_when_to_come_back(monkeypatch):
    monkeypatch.setattr(gate, "MAX_IN_LINE", 5)

    together, responses = asyncio.run(crowd(Slow(), gate.MAX_AT_WORK + 6))

    assert together == gate.MAX_AT_WORK
    assert [status for status, _ in responses] == [200] * (gate.MAX_AT_WORK + 5) + [503]
    assert responses[-1][1][b"retry-after"] == b"15"


def test_requests_that_wait_for_an_answer_take_no_place():
    assert asyncio.run(crowd(Slow(waits=True), 200))[0] == 200


def test_after_one_message_finds_no_room_the_next_are_refused_at_the_gate_for_a_moment(
    cast, client, settings, monkeypatch
):
    monkeypatch.setattr(gate, "_closed", {})
    monkeypatch.setattr(gate, "TURN_AWAY_SECONDS", 600)
    settings.MAX_UNFINISHED_RUNS = 0
    client.force_login(cast.employee.user)
    own = client.post("/api/v1/conversations/", {}, "application/json").json()["id"]
    assert client.post(f"/api/v1/conversations/{own}/messages/", {"text": "Hi"}, "application/json").status_code == 503

    slow, another = Slow(), f"/api/v1/conversations/{uuid.uuid4()}/messages/"
    slow.go.set()
    statuses = [asyncio.run(request(gate.Gate(slow), path))[0] for path in (another, "/api/v1/cases/concerns/")]
    assert (statuses, slow.inside) == ([503, 200], 1)

    monkeypatch.setattr(gate, "TURN_AWAY_SECONDS", 0)
    gate.turn_away(another)
    assert asyncio.run(request(gate.Gate(slow), another))[0] == 200

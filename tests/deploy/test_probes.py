import shutil
import threading
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
from django.db import OperationalError, connection

from hrassist.errors import Refusal
from hrassist.system.running import probes, web
from tests.processes import closed_port, free_port


@pytest.fixture(autouse=True)
def fresh_process(monkeypatch):
    monkeypatch.setattr(probes, "_started", threading.Event())
    monkeypatch.setattr(probes, "_draining", threading.Event())


def statuses(port):
    """Of liveness and readiness."""
    found = []
    for path in ("/livez", "/readyz"):
        client = HTTPConnection("127.0.0.1", port, timeout=30)
        client.request("GET", path)
        found.append(client.getresponse().status)
        client.close()
    return found


def test_a_web_process_that_is_starting_is_alive_and_not_ready():
    with web.listen("127.0.0.1", 0) as listener, web.serving(listener):
        assert statuses(listener.getsockname()[1]) == [200, 503]


@pytest.mark.parametrize("host", ["localhost", "pod-7.internal"])
def test_a_web_process_that_is_draining_is_not_ready(client, db, host):
    with probes.ready():
        assert client.get("/readyz", HTTP_HOST=host).status_code == 200
    assert client.get("/readyz", HTTP_HOST=host).status_code == 503


def test_without_the_database_a_process_is_not_ready(client, db):
    def away(*statement):
        raise OperationalError

    with connection.execute_wrapper(away):
        assert client.get("/readyz").status_code == 503


def test_a_worker_is_ready_only_between_starting_and_draining_and_while_redis_answers(db, settings):
    with probes.answering("127.0.0.1", port := free_port()):
        assert statuses(port) == [200, 503]
        with probes.ready():
            assert statuses(port) == [200, 200]
            with closed_port() as silent:
                working, settings.REDIS_URL = settings.REDIS_URL, f"redis://127.0.0.1:{silent}"
                assert statuses(port) == [200, 503]
                settings.REDIS_URL = working
        assert statuses(port) == [200, 503]


def test_a_probe_port_in_use_is_refused_by_its_option():
    with web.listen("127.0.0.1", 0) as taken, pytest.raises(Refusal, match="another with --probe-port"):
        probes.answering("127.0.0.1", taken.getsockname()[1]).__enter__()


@pytest.mark.parametrize(("free", "reply"), [(4096, (503, "The disk is full.\n")), (10**9, (200, "ok\n"))])
def test_a_full_disk_is_unhealthy(client, db, settings, monkeypatch, free, reply):
    settings.REDIS_URL = ""
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=free))
    response = client.get("/healthz")
    assert (response.status_code, response.text) == reply

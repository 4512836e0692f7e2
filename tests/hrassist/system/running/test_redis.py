"""Redis as clouds offer it: behind TLS, or clustered."""

import time
from contextlib import contextmanager

import pytest
from kombu.exceptions import OperationalError
from redis import RedisError

from hrassist import celery
from hrassist.system.running import broker, failures
from tests.certificates import self_signed
from tests.faults import servers
from tests.processes import free_port

pytestmark = pytest.mark.skipif(not servers.ARE_INSTALLED, reason=servers.MISSING)


def pass_through_the_broker(text):
    with celery.create_app().connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        with connection.SimpleQueue("trial") as queue:
            queue.put(text)
            # Waiting is what reads several keys in one command.
            received = []
            with connection.Consumer(queue.queue, callbacks=[lambda body, message: received.append(body)]):
                connection.drain_events(timeout=20)
            return received


def test_the_brokers_certificate_is_verified(settings, tmp_path, monkeypatch):
    (certificate, key), port = self_signed(tmp_path), free_port()
    options = ["--tls-port", port, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    with servers.running(servers.Redis, *options):
        settings.REDIS_URL = f"rediss://127.0.0.1:{port}/0"
        with pytest.raises(OperationalError, match="CERTIFICATE_VERIFY_FAILED"):
            pass_through_the_broker("hello")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert pass_through_the_broker("hello") == ["hello"]


@contextmanager
def cluster_node():
    bus = free_port()
    with servers.running(servers.Redis, "--cluster-enabled", "yes", "--cluster-port", bus) as node:
        node.bus = bus
        yield node


def until_formed(node):
    deadline = time.monotonic() + 60
    while "cluster_state:ok" not in str(node.command("CLUSTER", "INFO")):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_cluster_takes_tasks_at_the_node_that_holds_our_keys_and_says_why_not_at_another(settings):
    with cluster_node() as holder, cluster_node() as other:
        holder.command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        other.command("CLUSTER", "MEET", "127.0.0.1", holder._port, holder.bus)
        until_formed(holder)
        until_formed(other)

        settings.REDIS_URL = holder.url
        broker.ping()
        assert pass_through_the_broker("hello") == ["hello"]

        settings.REDIS_URL = other.url
        with pytest.raises(RedisError) as failure:
            broker.ping()
        assert "REDIS_URL: it is a cluster" in failures.explain(failure.value)

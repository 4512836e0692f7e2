"""A small installation to break, and a client that behaves as the chat page does."""

import http.client
import itertools
import json
import sqlite3
import sys
import time
import uuid
from contextlib import ExitStack, closing, contextmanager
from datetime import date, timedelta
from pathlib import Path

import psycopg

from tests.faults import saboteur, servers
from tests.faults.model import holding_model, reference_in
from tests.processes import installation
from tests.scripted_model import KEY

RECOVERY_SECONDS = 60


class Rig:
    def __init__(self, site, model, postgresql, redis):
        self.site, self.model, self.postgresql, self.redis = site, model, postgresql, redis
        # What the checker holds the installation to: the status due for each accepted run, and the rows agreed to.
        self.accepted, self.agreed = {}, {"leave_leaverequest": 0, "meetings_meeting": 0}
        self._numbers = itertools.count(1)
        monday = date.today() + timedelta(days=14 - date.today().weekday())
        self._days = (monday + timedelta(weeks=week, days=day) for week in range(9) for day in range(5))

    @property
    def worker(self):
        """The process that takes steps."""
        return self.site.worker or self.site.server

    def start_missing(self):
        """What a supervisor does. Returns when all is ready, or has died again."""
        site = self.site
        if not is_running(site.server):
            site.server = site.start("serve", "--port", site.port)
            self.until(lambda: self._is_serving() or not is_running(site.server), 300)
        if self.redis and not is_running(site.worker):
            site.worker = site.start("worker")
            self.until(lambda: "worker is ready" in site.worker.output or not is_running(site.worker), 300)

    def _is_serving(self):
        try:
            return "ready at" in self.site.server.output and self.site.request("/readyz")[0] == 200
        except OSError:
            return False

    def until(self, condition, seconds=RECOVERY_SECONDS):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, f"Still waiting after {seconds} seconds.\n{self.logs()}"
            time.sleep(0.1)
        return result

    def logs(self):
        processes = filter(None, (self.site.server, self.site.worker))
        return "\n".join(f"--- {process.popen.args[3]}\n{process.output[-4000:]}" for process in processes)

    def switch(self, name):
        return self.site.folder / name

    def rows(self, query):
        if self.postgresql:
            connection = psycopg.connect(self.postgresql.url)
        else:
            connection = sqlite3.connect(self.site.data_dir / "hrassist.sqlite3", timeout=30)
        with closing(connection):
            return connection.execute(query).fetchall()

    def runs(self, column):
        return {str(uuid.UUID(str(key))): value for key, value in self.rows(f"SELECT id, {column} FROM agents_run")}

    @property
    def _headers(self):
        return {"Authorization": f"Bearer {json.loads(self.switch(saboteur.TOKENS).read_text())['F2']}"}

    def request(self, path, body=None, **headers):
        return self.site.request(f"/api/v1/{path}", body, self._headers | headers)

    def api(self, path, body=None, **headers):
        status, text = self.request(path, body, **headers)
        assert status < 300, f"{status} {text}\n{self.logs()}"
        return json.loads(text)

    def conversation(self):
        return self.api("conversations/", {})["id"]

    def question(self, words="Good morning"):
        return f"{words} (ref r{next(self._numbers)})"

    def send(self, text, conversation=None, key=None, due="done"):
        """Returns the run's id."""
        path = f"conversations/{conversation or self.conversation()}/messages/?wait=0"
        run = self.api(path, {"text": text}, **{"Idempotency-Key": key or uuid.uuid4().hex})
        self.accepted[run["id"]] = due
        return run["id"]

    def finished(self, run_id):
        self.until(lambda: self.runs("status")[run_id] in ("done", "failed"))
        return self.api(f"runs/{run_id}/")

    def send_and_hold(self, count=3):
        """Returns the runs once each is waiting for the model, which keeps them waiting until it is released."""
        self.model.hold()
        texts = [self.question() for _ in range(count)]
        runs = [self.send(text) for text in texts]
        self.until(lambda: all(self.model.calls[reference_in(text)] for text in texts))
        return runs

    def propose(self, table):
        """Returns a conversation in which a yes adds one row to the table. The caller must say it."""
        day = next(self._days)
        words = "Book {} off" if table == "leave_leaverequest" else "Meet Yuna on {} at 10am"
        conversation = self.conversation()
        run = self.finished(self.send(self.question(words.format(f"{day.day} {day:%B %Y}")), conversation))
        assert run["proposal"] and len(run["proposal"]["options"]) == 1, run["answer"]
        self.agreed[table] += 1
        return conversation

    @contextmanager
    def stream(self, run_id, after=0):
        """Yields the run's events as (kind, data). Leaving the block drops the connection."""
        with closing(http.client.HTTPConnection("127.0.0.1", self.site.port, timeout=RECOVERY_SECONDS)) as connection:
            headers = self._headers | {"Last-Event-ID": str(after)}
            connection.request("GET", f"/api/v1/runs/{run_id}/events/", headers=headers)
            with connection.getresponse() as response:
                assert response.status == 200
                yield _events(response)


def _events(lines):
    kind = None
    for line in lines:
        field, _, value = line.decode().strip().partition(": ")
        if field == "event":
            kind = value
        elif field == "data":
            yield kind, json.loads(value)


def is_running(process):
    return process is not None and process.popen.poll() is None


@contextmanager
def rigged(with_servers, **environment):
    """Running, on a PostgreSQL and a Redis of its own or else on the embedded default."""
    with ExitStack() as stack:
        postgresql = stack.enter_context(servers.running(servers.PostgreSQL)) if with_servers else None
        redis = stack.enter_context(servers.running(servers.Redis)) if with_servers else None
        model = stack.enter_context(holding_model())
        site = stack.enter_context(
            installation(
                [sys.executable, "-m", saboteur.__name__],
                PYTHONPATH=str(Path(__file__).resolve().parents[2]),
                DATABASE_URL=postgresql.url if postgresql else "",
                REDIS_URL=redis.url if redis else "",
                HRASSIST_MODEL="scripted",
                HRASSIST_MODEL_TOOLS="native",
                HRASSIST_MODEL_DRAFTS="false",
                HRASSIST_MODEL_TIMEOUT_SECONDS="300",
                OPENAI_BASE_URL=f"{model.url}/v1",
                OPENAI_API_KEY=KEY,
                no_proxy="127.0.0.1",
                **environment,
            )
        )
        stack.callback(model.release)
        rig = Rig(site, model, postgresql, redis)
        rig.start_missing()
        assert is_running(site.server) and is_running(rig.worker), rig.logs()
        yield rig

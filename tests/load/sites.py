"""Installations to put under load, and what their processes use. It reads /proc, so it needs Linux."""

import os
import re
import threading
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests import processes, scripted_model
from tests.load.generator import Person

MODEL_SECONDS = 2
TOKENS = """
from hrassist.access.logins.services import account_for, create_token
from hrassist.employees.models import Employee
for employee in Employee.objects.exclude(state="left").order_by("pk")[:30]:
    print(create_token(account_for(employee), actor=None))
"""


@contextmanager
def serving(command=processes.HRASSIST, **environment):
    """The demo company, unless a data folder is named. Its `people` are thirty employees."""
    with processes.installation(command, **environment) as site:
        site.serve(*([] if "HRASSIST_DATA_DIR" in environment else ["--demo"]))
        made = site.run("shell", "-c", TOKENS)
        site.people = [Person(site.port, token) for token in re.findall(r"hra_\S+", made.stdout)]
        if not site.people:
            raise SystemExit(made.stderr)
        yield site


def running(site):
    return [process for process in (site.server, site.worker) if process]


def total(site, field):
    """A line of /proc/PID/status, summed over the site's processes."""
    statuses = (Path(f"/proc/{process.popen.pid}/status").read_text() for process in running(site))
    return sum(int(re.search(rf"{field}:\s*(\d+)", status)[1]) for status in statuses)


def megabytes(site):
    return total(site, "VmRSS") * 1024 / 1e6


def cpu_seconds(process):
    fields = Path(f"/proc/{process.popen.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def peaks(site):
    """The most threads and PostgreSQL connections seen during the block, looking five times a second."""
    most, stop = Counter(), threading.Event()
    url = site.environment.get("DATABASE_URL")
    database = psycopg.connect(url, autocommit=True) if url else None

    def watch():
        while not stop.wait(0.2):
            most["threads"] = max(most["threads"], total(site, "Threads"))
            if database:
                others = "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()"
                most["connections"] = max(most["connections"], database.execute(others).fetchone()[0])

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield most
    finally:
        stop.set()
        watcher.join()
        if database:
            database.close()


class SlowModel(scripted_model.ScriptedModel):
    request_queue_size = 256


def _slow_answer(request):
    time.sleep(MODEL_SECONDS)
    shown = " ".join(str(message["content"]) for message in request.body["messages"] if message["role"] != "system")
    return scripted_model.final("This passage covers it [1]." if "[1]" in shown else "I have looked that up.")


@contextmanager
def slow_model():
    """Yields the variables that select it. It answers from the first observation, so most questions take one call."""
    with SlowModel() as server:
        server.script(*[_slow_answer] * 100_000)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield {
                "HRASSIST_MODEL": "scripted",
                "HRASSIST_MODEL_TOOLS": "native",
                "HRASSIST_MODEL_DRAFTS": "false",
                "OPENAI_BASE_URL": f"{server.url}/v1",
                "OPENAI_API_KEY": scripted_model.KEY,
                "no_proxy": "127.0.0.1",
            }
        finally:
            server.shutdown()

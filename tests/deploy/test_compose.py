"""compose.yaml without Docker: its commands, health checks and environment, as processes of this machine."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests
import yaml

from hrassist.system.running import web
from tests.processes import HRASSIST, Process, free_port, installation, needs_redis

ROOT = Path(__file__).resolve().parents[2]
SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
SECRETS = re.findall(r"^(\w+)=$", (ROOT / ".env.example").read_text(), re.MULTILINE)
DOT_ENV = {name: f"{name.lower()}-of-this-test" for name in SECRETS} | {
    "HRASSIST_METRICS_TOKEN": "for-prometheus",
    "HRASSIST_DRAIN_DELAY_SECONDS": "3",
}


def interpolated(text):
    """`${NAME:-default}`, `${NAME-default}` and `${NAME:?complaint}`, as Compose fills them from .env."""
    return re.sub(
        r"\$\{(\w+):?([-?])(.*?)\}", lambda m: DOT_ENV[m[1]] if m[2] == "?" else DOT_ENV.get(m[1], m[3]), text
    )


class Container:
    """Only places are translated: programs, addresses, ports and folders. A folder outside a volume is its own."""

    def __init__(self, name, site):
        self.name, self.service, self.site = name, SERVICES[name], site
        self.words = {"hrassist": HRASSIST, "python": [sys.executable], "0.0.0.0": ["127.0.0.1"]}
        self.words |= {"8000": [str(site.port)], "8001": [str(free_port())]}
        image = dict(re.findall(r"^ENV (HRASSIST_\w+)=(\S+)$", DOCKERFILE, re.MULTILINE))
        declared = image | DOT_ENV | {key: interpolated(value) for key, value in self.service["environment"].items()}
        # The models are this machine's, already downloaded.
        inherited = {key: value for key, value in site.environment.items() if not key.startswith("HRASSIST_")}
        self.environment = inherited | {key: self._place(key, value) for key, value in declared.items()}
        self.environment["PYTHONPATH"] = os.pathsep.join([str(ROOT), *filter(None, [inherited.get("PYTHONPATH")])])

    def _place(self, key, value):
        if server := re.search(r"@(\w+):\d+/", value):
            assert server[1] in self.service["depends_on"]
            return self.site.environment[key]
        if value.startswith("/"):
            volumes = {path: volume for volume, path in (each.split(":") for each in self.service["volumes"])}
            return str(self.site.folder / volumes.get(value, f"{self.name}-{value[1:]}"))
        return value

    def _native(self, command):
        return [word for each in command for word in self.words.get(each, [each])]

    def start(self, cleanup):
        log = self.site.folder / f"{self.name}.log"
        process = Process(self._native(self.service["command"]), self.environment, log)
        cleanup.callback(process.stop)
        return process

    def run(self, *command, **environment):
        command, environment = self._native(map(str, command)), self.environment | environment
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)

    def check_health(self):
        return self.run(*self.service["healthcheck"]["test"][1:])


def submit(browser, url, fields, files=None):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(url).text)[1]
    response = browser.post(url, {**fields, "csrfmiddlewaretoken": token}, files=files, allow_redirects=False)
    assert response.status_code == 302, response.text


@needs_redis
def test_a_policy_uploaded_through_web_is_answered_by_a_worker_with_another_data_folder():
    with installation() as site, ExitStack() as cleanup, requests.Session() as browser:
        browser.trust_env = False
        front, back = Container("web", site), Container("worker", site)
        assert back.check_health().returncode == 1
        server, worker = front.start(cleanup), back.start(cleanup)
        server.wait_until(lambda: "one-time link" in server.output and front.check_health().returncode == 0)
        worker.wait_until(lambda: "ready" in worker.output and back.check_health().returncode == 0)

        (staff := site.folder / "staff.csv").write_text("id,name\nR1,Ottilie Brandvold\n")
        stranger = back.run("hrassist", "import_employees", staff, HRASSIST_SECRET_KEY="another")
        assert (stranger.returncode, stranger.stderr.count("\n")) == (1, 1)
        assert "different secret key" in stranger.stderr
        assert front.run("hrassist", "import_employees", staff).returncode == 0

        passwords = dict.fromkeys(["new_password1", "new_password2"], "quince-and-medlar")
        account = {"name": "Ottilie Brandvold", "username": "ottilie", "employee_id": "R1", **passwords}
        submit(browser, re.search(r"one-time link:\n(\S+)", server.output)[1], account)
        policy = ("lockers.md", "# Lockers\n\nA lost locker key costs 14 euros to replace.\n")
        submit(browser, f"{site.url}/admin/policies/document/upload/", {}, {"documents": policy})

        def metrics():
            return site.request("/metrics", headers={"Authorization": "Bearer for-prometheus"})[1]

        def post(path, body):
            headers = {"X-CSRFToken": browser.cookies["csrftoken"]}
            return browser.post(f"{site.url}/api/v1/{path}", json=body, headers=headers).json()

        worker.wait_until(lambda: "hrassist_indexing_queue 0.0" in metrics())
        question = {"text": "How much does a lost locker key cost to replace?"}
        run = post(f"conversations/{post('conversations/', {})['id']}/messages/?wait=60", question)
        assert "14 euros" in run["answer"]
        assert 'hrassist_recent_runs{status="done"} 1.0' in metrics()
        assert "hrassist_workers 1.0" in metrics()

        server.popen.terminate()
        server.wait_until(lambda: site.request("/readyz") == (503, "This process is stopping.\n"))
        assert [site.request(path)[0] for path in ("/livez", "/sign-in/")] == [200, 200]
        assert (worker.stop(), server.popen.wait(60)) == (0, 0)

        entries = [json.loads(line) for line in worker.output.splitlines() if line.startswith("{")]
        assert [entry.get("run_id") for entry in entries].count(run["id"]) >= len(run["steps"]) > 0
        assert not re.search("Ottilie|locker", server.output + worker.output, re.IGNORECASE)
        assert [path.stat().st_mode & 0o777 for path in (site.folder / "files" / "policies").iterdir()] == [0o600]
        assert {path.name for path in site.folder.glob("*-data/*")} <= {"cache"}


@pytest.mark.parametrize("name", ["web", "worker"])
def test_a_container_is_given_time_to_stop_by_itself(name, settings):
    assert int(SERVICES[name]["stop_grace_period"].removesuffix("s")) > web.DRAIN_SECONDS + settings.SHUTDOWN_SECONDS


def test_the_example_names_every_secret_that_compose_requires():
    assert set(re.findall(r"\$\{(\w+):\?", (ROOT / "compose.yaml").read_text())) == set(SECRETS)

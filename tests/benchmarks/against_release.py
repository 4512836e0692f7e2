"""What a question costs here and in another checkout: `python -m tests.benchmarks.against_release OTHER_CHECKOUT`.

Each serves its demo, and is asked policy and record questions over HTTP: half singly, half four at once. Linux only.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx2

from tests.benchmarks.scratch import print_table
from tests.processes import free_port

HERE = Path(__file__).parents[2]
# Runs manage.py, and keeps the CPU seconds spent in the encoders in a file.
TIMED = """
import os, runpy, sys, time
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
from onnxruntime import InferenceSession
run, log = InferenceSession.run, os.open(os.environ["ENCODER_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
def timed(*arguments):
    start = time.thread_time()
    result = run(*arguments)
    os.write(log, b"%f " % (time.thread_time() - start))
    return result
InferenceSession.run, sys.argv[0] = timed, "manage.py"
runpy.run_path("manage.py", run_name="__main__")
"""


def questions():
    cases = map(json.loads, (HERE / "tests/quality/demo_cases.jsonl").read_text("utf-8").splitlines())
    policy = [case["turns"][0] for case in cases if case["kind"] == "policy"][:44]
    fields = ["job title", "start date", "salary", "annual leave balance", "sick leave balance", "grade", "location"]
    forms = ["What is my {}?", "Show my {}", "Tell me my {}", "my {} please", "Can you look up my {}?", "Check my {}"]
    records = [form.format(field) for form in forms for field in fields] + ["Who is my manager?", "Who am I?"]
    return [text for pair in zip(policy, records, strict=True) for text in pair]


def measure(checkout, folder):
    port, log = free_port(), Path(folder) / "encoders"
    environment = os.environ | {"HRASSIST_DATA_DIR": f"{folder}/data", "ENCODER_LOG": str(log), "DATABASE_URL": ""}
    environment |= {"REDIS_URL": "", "HRASSIST_MESSAGES_PER_MINUTE": "0", "HRASSIST_DEMO_QUESTIONS": "false"}
    where = {"cwd": checkout, "env": environment}
    command = [sys.executable, "-c", TIMED, "serve", "--demo", "--port", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, **where)
    try:
        client = httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False)
        while server.poll() is None:
            with suppress(httpx2.TransportError):
                if client.get("/healthz").status_code == 200:
                    break
            time.sleep(1)
        token = subprocess.check_output([sys.executable, "manage.py", "token", "L1014"], text=True, **where).split()[1]
        client.headers["Authorization"] = f"Bearer {token}"

        def ask(text):
            conversation, start = client.post("/api/v1/conversations/", json={}).json()["id"], time.perf_counter()
            run = client.post(f"/api/v1/conversations/{conversation}/messages/?wait=60", json={"text": text}).json()
            assert run["status"] == "done"
            return time.perf_counter() - start

        def spent():
            ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
            return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), sum(map(float, log.read_text().split()))

        process, texts = Path(f"/proc/{server.pid}"), questions()
        for text in texts[:8]:
            ask(text)
        before = spent()
        alone = [ask(text) for text in texts[8:48]]
        in_all, in_encoders = ((end - start) * 1000 / len(alone) for start, end in zip(before, spent(), strict=True))
        start = time.perf_counter()
        with ThreadPoolExecutor(4) as pool:
            rate = len(list(pool.map(ask, texts[48:]))) / (time.perf_counter() - start)
        peak_kilobytes = int((process / "status").read_text().partition("VmHWM:")[2].split()[0])
        figures = (in_encoders, in_all - in_encoders, 1000 * statistics.median(alone), peak_kilobytes / 1000)
        return [*(f"{figure:.0f}" for figure in figures), f"{rate:.1f}"]
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    rows = []
    for name, checkout in (("Other", Path(sys.argv[1])), ("This", HERE)):
        with tempfile.TemporaryDirectory() as folder:
            rows.append([name, *measure(checkout, folder)])
    print_table(["Checkout", "Encoders, ms", "Other CPU, ms", "p50, ms", "Peak MB", "Answers a second"], rows)

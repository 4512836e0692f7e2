"""What a chat platform adds to an answer's time, beside the HTTP API of the same server.

Each question goes to the API and to each channel in turn, in a rotating order, and each keeps one conversation.
A channel's time runs from sending the event until its stand-in, on loopback, has the answer.
To add a channel, give `CHANNELS` a context manager that yields arguments for `served` and a function like `ask` below.
"""

import argparse
import csv
import io
import statistics
import tempfile
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests import slack_stand_in
from tests.benchmarks.scratch import print_table
from tests.processes import served
from tests.teams import microsoft as teams_stand_in

TARGET = 0.2
EMPLOYEE_ID = "L1014"
QUESTIONS = [
    "How many days of annual leave can I carry over?",
    "How much annual leave do I have left?",
    "Who is my manager?",
    "What is the hotel limit on a business trip?",
    "When do I need a doctor's note?",
]
# So that what follows one answer is not counted in the next.
PAUSE_SECONDS = 0.15
_without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextmanager
def slack():
    with slack_stand_in.workspace() as workspace:

        def ask(site, employee, text):
            """Returns the answer's words once they have arrived. `employee` is a row of `export_employees`."""
            user_id = next(iter(workspace.users), None) or workspace.member(employee["email"])
            body, kind = slack_stand_in.as_request(workspace.message(user_id, text))
            headers = {"Content-Type": kind, **slack_stand_in.signed(body)}
            _without_proxy.open(urllib.request.Request(f"{site.url}/channels/slack/", body.encode(), headers)).close()
            said = ""
            while "Not helpful" not in said:
                said += slack_stand_in.words(workspace.replies.get(timeout=60))
            return said

        variables = {"SLACK_BOT_TOKEN": slack_stand_in.BOT_TOKEN, "SLACK_SIGNING_SECRET": slack_stand_in.SECRET}
        yield variables | {"HRASSIST_SLACK_API_URL": f"{workspace.url}/api/"}, ask


@contextmanager
def teams():
    with tempfile.TemporaryDirectory() as folder, teams_stand_in.running(Path(folder)) as microsoft:
        # Teams, too, uses one token for many requests.
        signed = microsoft.authorization()

        def ask(site, employee, text):
            person = next(iter(microsoft.members), None) or microsoft.add(employee["email"])
            assert site.request("/channels/teams/", microsoft.activity(person, text=text), signed)[0] == 200
            said = ""
            while "Not helpful" not in said:
                said += str(microsoft.arrivals.get(timeout=60))
            return said

        yield microsoft.environment | {"command": microsoft.command}, ask


CHANNELS = {"Slack": slack, "Teams": teams}


def api(site):
    path = f"conversations/{site.api(EMPLOYEE_ID, 'conversations/', {})['id']}/messages/?wait=60"
    return lambda site, employee, text: site.api(EMPLOYEE_ID, path, {"text": text})["answer"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="how often each question is asked, after a warm-up")
    rounds = parser.parse_args().rounds
    with ExitStack() as stack:
        channels = {name: stack.enter_context(channel()) for name, channel in CHANNELS.items()}
        variables = {name: value for environment, _ask in channels.values() for name, value in environment.items()}
        site = stack.enter_context(served(**variables))
        records = csv.DictReader(io.StringIO(site.run("export_employees").stdout))
        employee = next(row for row in records if row["employee_id"] == EMPLOYEE_ID)
        ways = [("HTTP API", api(site)), *((name, ask) for name, (_environment, ask) in channels.items())]
        times = {name: [] for name, _ask in ways}
        for question in QUESTIONS * (rounds + 1):
            for name, ask in (ways := ways[1:] + ways[:1]):
                started = time.perf_counter()
                assert ask(site, employee, question)
                times[name].append((time.perf_counter() - started) * 1000)
                time.sleep(PAUSE_SECONDS)
    times = {name: taken[len(QUESTIONS) :] for name, taken in times.items()}
    baseline, rows = times["HTTP API"], []
    for name, taken in times.items():
        added = statistics.median(ours - theirs for ours, theirs in zip(taken, baseline, strict=True))
        share = added / statistics.median(baseline)
        verdict = f"{added:+.0f} ms, {share:+.0%} ({'met' if share <= TARGET else 'missed'})"
        p50, p95 = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
        rows.append([name, len(taken), f"{p50:.0f}", f"{p95:.0f}", "" if taken is baseline else verdict])
    print_table(["Way in", "Answers", "p50 ms", "p95 ms", f"Median added (target {TARGET:.0%})"], rows)


if __name__ == "__main__":
    main()
